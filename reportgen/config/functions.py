"""A Python function in a config, and the text that stands for it in the results."""

import dis
import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from hashlib import sha256
from itertools import islice
from types import CodeType, FunctionType, MethodType
from typing import Self

_INSTALLED = ("site-packages", "dist-packages")
_MOST_DEPTH = 10  # functions may call each other in a circle
_MOST_TRAITS = 10_000


class PythonFunction(str):
    """The text that identifies a function, which also carries the function while the run lasts."""

    call: Callable[..., object]
    name: str

    @classmethod
    def of(cls, function: Callable[..., object]) -> Self:
        """Its name, and a digest of its code and of the values that it uses."""
        bare = inspect.unwrap(function.func if isinstance(function, partial) else function)
        name = getattr(bare, "__name__", type(bare).__name__).strip("<>")
        traits = list(islice(_traits(function, _MOST_DEPTH), _MOST_TRAITS))
        digest = sha256(repr(traits).encode()).hexdigest()[:12]
        text = cls(f"{name} #{digest}")
        text.call, text.name = function, name
        return text

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        """Only the text is pickled, since a lambda cannot be."""
        return str, (str(self),)


def _traits(value: object, depth: int) -> Iterator[str]:
    """What tells one function from another, the same in every session of one version of Python."""
    if isinstance(value, str | bytes | int | float | None):
        yield repr(value)
    elif depth and (parts := _parts(value)) is not None:
        for part in parts:
            yield from _traits(part, depth - 1)
    else:
        yield getattr(value, "__qualname__", type(value).__qualname__)


def _parts(value: object) -> Iterable[object] | None:
    """What a value is made of, or None where its name must do."""
    if isinstance(value, tuple | list):
        return value
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, dict):
        return value.items()
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__func__, getattr(value.__self__, "__dict__", None)]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, FunctionType):
        return _parts_of_function(inspect.unwrap(value))
    if callable(value) and isinstance(value.__call__, MethodType):
        return [value.__call__]
    as_list = getattr(type(value), "tolist", None)  # an array, such as a matrix of costs
    return [as_list(value)] if as_list else None


def _parts_of_function(function: FunctionType) -> list[object] | None:
    """A library's function goes by its name alone, so that an upgrade does not make it another metric."""
    code = getattr(function, "__code__", None)
    if code is None or any(folder in code.co_filename for folder in _INSTALLED):
        return None
    used = [function.__globals__.get(name) for name in _global_names(code)]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    return [code, function.__defaults__, function.__kwdefaults__, *used, *enclosed]


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _global_names(instruction.argval)
