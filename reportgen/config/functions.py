"""A Python function in a config, and the text that stands for it in the results."""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from hashlib import sha256
from types import CodeType, FunctionType
from typing import Self

_INSTALLED = ("site-packages", "dist-packages")
_MOST_DEPTH = 5  # of functions within functions, which may call each other


class PythonFunction(str):
    """The text that identifies a function, which also carries the function while the run lasts."""

    call: Callable[..., object]

    @classmethod
    def of(cls, function: Callable[..., object]) -> Self:
        """Its name and, unless that says it all, a digest of its code and the constants that it uses."""
        bare = inspect.unwrap(function.func if isinstance(function, partial) else function)
        name = getattr(bare, "__name__", type(bare).__name__).strip("<>")
        traits = list(_traits(function, _MOST_DEPTH))
        if len(traits) == 1:
            text = cls(traits[0])
        else:
            text = cls(f"{name} #{sha256(repr(traits).encode()).hexdigest()[:12]}")
        text.call = function
        return text

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        """Only the text is pickled, since a lambda cannot be."""
        return str, (str(self),)


def _traits(value: object, depth: int) -> Iterator[str]:
    """What tells one function from another, the same in every session of one version of Python."""
    if isinstance(value, str | bytes | int | float | None):
        yield repr(value)
    elif isinstance(value, frozenset | set):
        yield from sorted(trait for item in value for trait in _traits(item, depth - 1))
    elif depth > 0 and (parts := _parts(value)) is not None:
        for part in parts:
            yield from _traits(part, depth - 1 if callable(part) else depth)
    else:
        named = value if hasattr(value, "__qualname__") else type(value)
        yield f"{getattr(named, '__module__', '')}.{getattr(named, '__qualname__', '')}"


def _parts(value: object) -> list[object] | None:
    """What a value is made of, or None where its name must do.

    A library's function goes by its name, so that an upgrade does not make it another metric. Lists and
    dicts may change while it runs, so they are not followed.
    """
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, partial):
        return [value.func, value.args, *sorted(value.keywords.items())]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    function = inspect.unwrap(value) if callable(value) else None
    if not isinstance(function, FunctionType):
        return None
    if any(folder in function.__code__.co_filename for folder in _INSTALLED):
        return None
    outer = inspect.getclosurevars(function)
    used = {**outer.globals, **outer.nonlocals, **(function.__kwdefaults__ or {})}
    return [function.__code__, function.__defaults__, *(used[name] for name in sorted(used))]
