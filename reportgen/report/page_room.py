"""How much of page one a text takes on paper, in points.

The widths are those of DejaVu Sans, the widest font that a report is set in, so that what page one holds
does not depend on the machine. The sizes follow templates/report.css and print.css.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from unicodedata import east_asian_width

from reportgen.report.blocks import Cell, Remark, Tile

PAGE_HEIGHT = {"A4": 743, "Letter": 694}  # within the margins
HEADING = 27
SMALL_LINE = 14  # for a note on what is left out

_PAGE_WIDTH = 492
_BESIDE_LOGO = 378
_CHART = 176  # the tallest, with its caption
_BESIDE_CHART = 284
_GRAVE_FINDING, _NOTE = 406, 378  # between the severity and the way to the evidence
_TABLE_HEAD = 24
_USUAL_COLUMNS, _FURTHER_COLUMN = 5, 40
_TILE_VALUE = 34  # with the tile's padding


@dataclass(frozen=True, kw_only=True)
class Setting:
    """A size of type in a column of some width."""

    size: float
    width: float = _PAGE_WIDTH
    leading: float = 1.38
    margin: float = 0
    bold: bool = False

    def height(self, text: str) -> float:
        if not text:
            return 0
        ems = sum(map(width_in_ems, text)) * (1.14 if self.bold else 1)
        ragged_edge = min(2.5, self.width / self.size / 8)
        lines = math.ceil(ems / (self.width / self.size - ragged_edge))
        return lines * self.size * self.leading + self.margin


def width_in_ems(character: str) -> float:
    if east_asian_width(character) in "WF" or character in "mwMW%":
        return 1
    if character in " .,:;'ijlftrI()":
        return 0.34
    return 0.7 if character.isupper() else 0.62


FAILURE = Setting(size=9, width=472, margin=1.5)
VERDICT = Setting(size=10.8, margin=6)
SMALL = Setting(size=8, margin=6)
BANNER = 38  # without its failures

_ACTION = Setting(size=8.5, width=176, leading=1.3, margin=7)
_ROW_NAME = Setting(size=8, width=170, leading=1.25)


def header(title: str, subtitle: Sequence[str], *, has_logo: bool) -> float:
    width = _BESIDE_LOGO if has_logo else _PAGE_WIDTH
    title_height = Setting(size=19.8, width=width, leading=1.15, bold=True).height(title)
    return title_height + sum(map(Setting(size=9, width=width).height, subtitle)) + 21


def headline(tiles: Sequence[Tile], note: str, *, with_chart: bool) -> float:
    """The tiles and their note, beside the chart or across the page."""
    width, in_a_row = (_BESIDE_CHART, 2) if with_chart else (_PAGE_WIDTH, 4)
    text = Setting(size=8, width=width / in_a_row - 11)
    label = replace(text, bold=True)
    texts = [label.height(t.label) + text.height(t.interval) + text.height(t.context) for t in tiles]
    tile_height = max(texts, default=0) + _TILE_VALUE
    height = math.ceil(len(tiles) / in_a_row) * tile_height + replace(SMALL, width=width).height(note)
    return max(height, _CHART if with_chart else 0)


def finding(remark: Remark) -> float:
    width = _GRAVE_FINDING if remark.is_grave else _NOTE
    if not remark.action:
        return replace(_ACTION, width=width).height(remark.text)
    beside_action = replace(_ACTION, width=width - _ACTION.width - 8)
    return max(beside_action.height(remark.text), _ACTION.height(f"What to do: {remark.action}"))


def table_head(columns: Sequence[str]) -> float:
    is_crowded = len(columns) > _USUAL_COLUMNS  # its headings then wrap
    return _TABLE_HEAD + (_ROW_NAME.height("a line") if is_crowded else 0)


def table_row(row: Sequence[Cell]) -> float:
    """Each further column narrows the name, and puts the other cells' details on a second line."""
    further = max(0, len(row) - _USUAL_COLUMNS)
    name = replace(_ROW_NAME, width=max(_ROW_NAME.width - further * _FURTHER_COLUMN, _FURTHER_COLUMN))
    least = name.height("a line") * (2 if further else 1)
    return max(name.height(row[0].text) + name.height(row[0].detail), least) + 5
