"""report.pdf: the printed page, with the results and the config attached."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import quote

import yaml

from reportgen.render import html, json, workers
from reportgen.render.images import SVG
from reportgen.render.printing import LATER, Part, print_pdf

if TYPE_CHECKING:
    from reportgen.charts.chart import Chart
    from reportgen.render.document import Document

# WeasyPrint fetches an image within an SVG only when it paints the page.
_PLACE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
    'viewBox="0 0 {width} {height}"><image href="{url}" width="{width}" height="{height}"/></svg>'
)
_RESULTS, _CONFIG = "results.json", "config.yaml"


def render(document: "Document") -> dict[str, Callable[[], bytes]]:
    def place_for(chart: "Chart") -> str:
        """The pages are laid out around these while the charts are still being drawn."""
        return _PLACE.format(
            width=chart.width, height=document.height(chart), url=f"{LATER}:{_part_name(chart)}"
        )

    page = html.page(document, printed=True, svg=place_for)
    printing = workers.PRINTERS.submit_early(
        partial(print_pdf, page, attached=(_RESULTS, _CONFIG), created=document.report.created),
        later=_parts(document),
    )

    def wait() -> bytes:
        printed = printing.result()
        document.warnings += printed.warnings
        return printed.pdf

    return {"report.pdf": wait}


def _part_name(chart: "Chart") -> str:
    return quote(chart.name)  # as it stands in a URL


def _parts(document: "Document") -> Iterator[Part]:
    """In the order in which the printer needs them."""
    for chart in document.charts.values():
        yield Part(name=_part_name(chart), media_type=SVG, content=document.svg(chart).encode())
    yield Part(name=_RESULTS, media_type="application/json", content=json.render(document)[_RESULTS])
    config = yaml.safe_dump(document.results["provenance"]["config"], sort_keys=False, allow_unicode=True)
    yield Part(name=_CONFIG, media_type="application/yaml", content=config.encode())
