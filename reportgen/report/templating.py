"""Our templates, or the user's in their place, in a sandbox."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined, TemplateError, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from reportgen.config import Config

_KEY = ("output", "templates")


def own_text(name: str) -> str:
    return (files("reportgen.templates") / name).read_text("utf-8")


def _folder(config: Config) -> Path | None:
    if config.output.templates is None:
        return None
    folder = config.origin.path(_KEY, config.output.templates)
    if not folder.is_dir():
        raise config.origin.fault(
            _KEY, f'there is no folder "{config.output.templates}". Create it, or remove this key.'
        )
    return folder


def user_text(config: Config, name: str) -> str | None:
    folder = _folder(config)
    if folder is None or Path(name).name != name or not (folder / name).is_file():
        return None
    return (folder / name).read_text("utf-8-sig")


def environment(
    config: Config, filters: Mapping[str, Callable[..., Any]], **options: Any
) -> ImmutableSandboxedEnvironment:
    def source(name: str) -> str:
        text = user_text(config, name)
        return own_text(Path(name).name) if text is None else text

    jinja = ImmutableSandboxedEnvironment(
        loader=FunctionLoader(source),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        **options,
    )
    jinja.filters.update(filters)
    return jinja


@contextmanager
def user_faults(config: Config) -> Iterator[None]:
    """Where the user has templates of their own, a template's failure is theirs to mend."""
    try:
        yield
    except (TemplateError, ValueError, TypeError, FileNotFoundError) as error:
        if config.output.templates is None:
            raise
        place = f"{error.name}:{error.lineno}: " if isinstance(error, TemplateSyntaxError) else ""
        raise config.origin.fault(_KEY, f"a template failed: {place}{error}") from error
