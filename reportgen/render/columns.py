"""The widths of a table's columns on paper.

WeasyPrint's own table layout measures every word, which is a quarter of a PDF's time, and cuts off a table
that is too wide.
"""

from dataclasses import dataclass

from reportgen.charts.canvas import FULL, HALF, text_width
from reportgen.report.blocks import Table

_GAP = 8
_BOLD = 1.08
_NARROWEST_TEXT = 90


@dataclass(frozen=True)
class Columns:
    beside: list[bool]  # whether each column's details get a column next to it, or go under its values
    percentages: list[float]  # counting those further columns


def fit_columns(table: Table, narrow: bool) -> Columns:
    room = HALF if narrow else FULL
    for side_by_side in (True, False):
        beside, least, wanted = _needs(table, side_by_side)
        if sum(least) <= room:
            break
    spare = min(1, max(0, room - sum(least)) / (sum(wanted) - sum(least) or 1))
    widths = [low + spare * (high - low) for low, high in zip(least, wanted, strict=True)]
    return Columns(beside, [round(100 * width / sum(widths), 1) for width in widths])


def _needs(table: Table, side_by_side: bool) -> tuple[list[bool], list[float], list[float]]:
    """For each column: the width below which a number would wrap, and that at which nothing does."""
    beside, least, wanted = [], [], []
    for index, (heading, cells) in enumerate(zip(table.columns, zip(*table.rows, strict=True), strict=True)):
        value = _GAP + max(text_width(cell.text) * (_BOLD if cell.style else 1) for cell in cells)
        detail = _GAP + max(text_width(cell.detail) for cell in cells)
        title, word = (
            _GAP + _BOLD * max(map(text_width, texts)) for texts in ([heading], heading.split(" "))
        )
        numeric = index >= table.text_columns
        beside.append(side_by_side and numeric and detail > _GAP)
        if beside[-1]:
            least += [value + 4, detail]
            wanted += [max(value + 4, title - detail), detail]
        else:
            content = max(value, detail)
            least.append(max(word, content if numeric else min(content, _NARROWEST_TEXT)))
            wanted.append(max(least[-1], title, min(content, FULL / 1.6)))
    return beside, least, wanted
