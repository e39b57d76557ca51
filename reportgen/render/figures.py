"""figures/*.svg: each chart as a file of its own."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reportgen.render.document import Document


def render(document: "Document") -> dict[str, bytes]:
    return {f"figures/{name}.svg": document.svg(chart).encode() for name, chart in document.charts.items()}
