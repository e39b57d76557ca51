"""index.html: the verdicts of several configs, with links to their reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from reportgen.formatting import visible

FILE = "index.html"


@dataclass(frozen=True)
class Entry:
    verdict: str
    title: str
    detail: str
    config: str  # the name of its file
    folder: str  # the path from the index to its outputs
    report: str  # the file in that folder to link to, if one was written
    amber: int = 0  # how many criteria are


def render(entries: Sequence[Entry]) -> bytes:
    from jinja2 import Environment  # most runs have no index

    source = (files("reportgen.templates") / "index.html.j2").read_text("utf-8")
    template = Environment(autoescape=True, finalize=visible, trim_blocks=True).from_string(source)
    return template.render(entries=entries).encode()
