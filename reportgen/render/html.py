"""report.html: one file that fetches nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count
from typing import TYPE_CHECKING

from markupsafe import Markup

from reportgen.charts.fonts import font_stack
from reportgen.formatting import shortened, visible
from reportgen.render.images import SVG, data_url

if TYPE_CHECKING:
    from reportgen.render.document import Document


def render(document: "Document") -> dict[str, bytes]:
    return {"report.html": page(document).encode()}


def page(document: "Document", *, printed: bool = False) -> str:
    """The printed page leaves out what only a screen can use."""
    counters: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(1))
    values = {
        "printed": printed,
        "fonts": font_stack(document.report.theme.font),
        "next_number": lambda kind: next(counters[kind]),
    }
    filters: dict[str, Callable[..., object]] = {
        "svg_url": lambda chart: Markup(data_url(document.svg(chart).encode(), SVG)),
        "shortened": shortened,
        "longest_word": lambda text: max(map(len, text.split()), default=0),
    }
    return document.fill("page.html.j2", values, filters=filters, autoescape=True, finalize=_visible)


def _visible(value: object) -> object:
    is_plain_text = isinstance(value, str) and not isinstance(value, Markup)
    return visible(str(value)) if is_plain_text else value
