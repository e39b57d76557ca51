"""report.pdf: the printed page, with the results and the config attached."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import yaml

from reportgen.render import html, json, workers
from reportgen.render.printing import print_pdf

if TYPE_CHECKING:
    from reportgen.render.document import Document


def render(document: "Document") -> dict[str, Callable[[], bytes]]:
    config = yaml.safe_dump(document.results["provenance"]["config"], sort_keys=False, allow_unicode=True)
    attachments = {**json.render(document), "config.yaml": config.encode()}
    page = html.page(document, printed=True)
    printing = workers.PRINTERS.submit(print_pdf, page, attachments, created=document.report.created)

    def wait() -> bytes:
        printed = printing.result()
        document.warnings += printed.warnings
        return printed.pdf

    return {"report.pdf": wait}
