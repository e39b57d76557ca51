"""report.pdf: the printed page, with the results and the config attached."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import yaml

from reportgen.render import html, json, workers
from reportgen.render.printing import print_pdf

if TYPE_CHECKING:
    from reportgen.charts.chart import Chart
    from reportgen.render.document import Document

# WeasyPrint fetches an image within an SVG only when it paints the page.
_PLACE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
    'viewBox="0 0 {width} {height}"><image href="{url}" width="{width}" height="{height}"/></svg>'
)


def render(document: "Document") -> dict[str, Callable[[], bytes]]:
    config = yaml.safe_dump(document.results["provenance"]["config"], sort_keys=False, allow_unicode=True)
    attachments = {**json.render(document), "config.yaml": config.encode()}
    urls = {name: f"chart:{number}" for number, name in enumerate(document.charts)}

    def place_for(chart: "Chart") -> str:
        """The pages are laid out around these while the charts are still being drawn."""
        return _PLACE.format(width=chart.width, height=document.height(chart), url=urls[chart.name])

    printing = workers.PRINTERS.submit_early(
        partial(
            print_pdf,
            html.page(document, printed=True, svg=place_for),
            attachments,
            created=document.report.created,
        ),
        last_argument=lambda: {urls[name]: document.svg(chart) for name, chart in document.charts.items()},
    )

    def wait() -> bytes:
        printed = printing.result()
        document.warnings += printed.warnings
        return printed.pdf

    return {"report.pdf": wait}
