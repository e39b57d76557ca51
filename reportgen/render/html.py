"""The composed report as HTML and separate figures."""

from itertools import count
from typing import Any

from markupsafe import Markup

from reportgen.charts.drawing import to_svg
from reportgen.formatting import shortened, visible
from reportgen.render.columns import fit_columns
from reportgen.render.document import Document
from reportgen.render.images import data_url
from reportgen.report.blocks import charts_of


def _as_typed(value: object) -> object:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def html(document: Document, printed: bool = False) -> str:
    """The printed page leaves out what only a screen can use."""
    numbers = {"figure": count(1), "table": count(1)}
    filters: dict[str, Any] = {
        "svg_url": lambda chart: Markup(
            data_url(to_svg(chart, document.report.theme).encode(), "image/svg+xml")
        ),
        "shortened": shortened,
        "fit_columns": fit_columns,
    }
    values = {"printed": printed, "next_number": lambda kind: next(numbers[kind])}
    return document.fill("page.html.j2", values, filters=filters, autoescape=True, finalize=_as_typed)


def figures(document: Document) -> dict[str, bytes]:
    theme = document.report.theme
    charts = charts_of(document.sections)
    return {f"figures/{name}.svg": to_svg(chart, theme).encode() for name, chart in charts.items()}
