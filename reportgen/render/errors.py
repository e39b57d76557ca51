"""errors.csv: the one output that lists rows."""

from typing import TYPE_CHECKING

from reportgen.render import csv

if TYPE_CHECKING:
    from reportgen.render.document import Document

FORMAT = "errors"
FILE = "errors.csv"


def render(document: "Document") -> dict[str, bytes]:
    errors = document.report.errors
    assert errors is not None
    placed = errors.with_places()
    return {FILE: csv.table(placed.names(), zip(*placed.columns.values(), strict=True))}
