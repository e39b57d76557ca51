"""report.html: one file that fetches nothing."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from reportgen.charts.fonts import font_stack
from reportgen.formatting import shortened, visible
from reportgen.render.images import SVG, data_url

if TYPE_CHECKING:
    from reportgen.charts.chart import Chart
    from reportgen.render.document import Document

_LONG_WORD = re.compile(r"\S{20,}")


def render(document: "Document") -> dict[str, bytes]:
    return {"report.html": page(document).encode()}


def frame(document: "Document") -> str:
    """The page for a notebook: in a frame, so that its styles and the notebook's keep apart."""
    # A frame takes its host's address as its base, so a link to a section would load the notebook.
    framed = page(document).replace("<head>", '<head><base href="about:srcdoc">', 1)
    style = "width:100%;height:48rem;border:0"
    return f'<iframe srcdoc="{escape(framed)}" title="{escape(document.title)}" style="{style}"></iframe>'


def page(document: "Document", *, printed: bool = False, svg: Callable[["Chart"], str] | None = None) -> str:
    """The printed page leaves out what only a screen can use. `svg` stands in for the drawn charts."""
    svg = svg or document.svg
    counters: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(1))
    values = {
        "printed": printed,
        "fonts": font_stack(document.report.theme.font),
        "next_number": lambda kind: next(counters[kind]),
    }
    filters: dict[str, Callable[..., object]] = {
        "svg_url": lambda chart: Markup(data_url(svg(chart).encode(), SVG)),
        "shortened": shortened,
        "longest_word": lambda text: max(map(len, re.split(r"\s|(?<=_)", text))),
        "breakable": _breakable,
    }
    return document.fill("page.html.j2", values, filters=filters, autoescape=True, finalize=_visible)


def _breakable(text: str) -> Markup:
    """Text in which a long snake_case name may break after any of its underscores."""
    escaped = str(escape(visible(text)))
    return Markup(_LONG_WORD.sub(lambda word: word[0].replace("_", "_<wbr>"), escaped))


def _visible(value: object) -> object:
    is_plain_text = isinstance(value, str) and not isinstance(value, Markup)
    return visible(str(value)) if is_plain_text else value
