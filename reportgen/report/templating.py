"""Our templates, or the user's in their place, in a sandbox."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import (
    BaseLoader,
    BytecodeCache,
    Environment,
    FunctionLoader,
    StrictUndefined,
    TemplateError,
    TemplateSyntaxError,
)
from jinja2.bccache import Bucket
from jinja2.sandbox import ImmutableSandboxedEnvironment

from reportgen.errors import ReportgenError

if TYPE_CHECKING:
    from reportgen.config import Config

WORDING_FILE = "wording.toml"

_KEY = ("output", "templates")
# What a mistake in a template raises, in Jinja or in a filter that is given the wrong thing.
_MISTAKES = (
    TemplateError,
    ArithmeticError,
    AttributeError,
    FileNotFoundError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)


def fault(config: "Config", message: str) -> ReportgenError:
    """The config error for something wrong with the user's templates."""
    return config.origin.fault(_KEY, message)


def own_text(name: str) -> str:
    return (files("reportgen.templates") / name).read_text("utf-8")


def user_text(config: "Config", name: str) -> str | None:
    """The file of that name in `output.templates`, if there is one."""
    if config.output.templates is None:
        return None
    folder = config.origin.path(_KEY, config.output.templates)
    if not folder.is_dir():
        raise fault(config, f'there is no folder "{config.output.templates}". Create it, or remove this key.')
    leaves_the_folder = Path(name).name != name
    if leaves_the_folder or not (folder / name).is_file():
        return None
    try:
        return (folder / name).read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise fault(config, f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise fault(config, f"cannot read {name} ({error.strerror}).") from None


def sandbox(loader: BaseLoader, filters: Mapping[str, Callable[..., object]], **options: Any) -> Environment:
    """A Jinja environment whose templates can change nothing, and fail on a name that they are not given."""
    jinja = ImmutableSandboxedEnvironment(
        optimized=False,  # most are filled in once or twice, so folding constants costs more than it saves
        loader=loader,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        **options,
    )
    jinja.filters.update(filters)
    return jinja


class _Compiled(BytecodeCache):
    """Templates that this process has compiled. Jinja uses one again only if its text is the same."""

    def __init__(self) -> None:
        self._by_name: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        if bucket.key in self._by_name:
            bucket.bytecode_from_string(self._by_name[bucket.key])

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._by_name[bucket.key] = bucket.bytecode_to_string()


@cache
def _compiled_with(**options: object) -> _Compiled:
    """Options such as escaping are compiled in, so each set of them has its own templates."""
    return _Compiled()


def environment(
    config: "Config", filters: Mapping[str, Callable[..., object]], **options: Any
) -> Environment:
    """A sandbox for the pages, in which a user's file stands in for ours of the same name."""

    def source(name: str) -> str:
        text = user_text(config, name)
        return own_text(Path(name).name) if text is None else text

    return sandbox(FunctionLoader(source), filters, bytecode_cache=_compiled_with(**options), **options)


@contextmanager
def user_faults(config: "Config | None", place: str = "") -> Iterator[None]:
    """Where the user has templates of their own, a template's failure is theirs to mend."""
    try:
        yield
    except _MISTAKES as error:
        if config is None or config.output.templates is None:
            raise
        if isinstance(error, TemplateSyntaxError):
            place = f"{error.name}:{error.lineno}"
        problem = f"{place}: {error}" if place else str(error)
        raise fault(config, f"a template failed: {problem}") from error
