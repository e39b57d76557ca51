"""How wide a table's columns are. Word and LibreOffice would each fit them in a way of their own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reportgen.report.blocks import Table
from reportgen.report.page_room import width_in_ems

USUAL_SIZE = 8  # that of the style "Table Text"
_SMALLEST_SIZE = 4.5
_PADDING, _TIGHT_PADDING = 7, 3  # a cell's two margins, and a point to spare
_LONGEST_WHOLE = 24  # characters of a word or a number. A longer one may be broken
_BOLD = 1.08
_ARIAL = 0.93  # of the widths of DejaVu Sans, with a little to spare


@dataclass(frozen=True, kw_only=True)
class Columns:
    widths: Sequence[Sequence[float]]  # two for a column whose intervals stand beside their values
    size: float | None = None  # of the type, where the table fits only in a smaller one
    is_crowded: bool = False  # then its cells have narrow margins


def gap_before(table: Table, position: int) -> float:
    """Words that follow a column of numbers would all but touch them."""
    follows_numbers = position > 0 and table.is_numeric(position - 1)
    return USUAL_SIZE if follows_numbers and not table.is_numeric(position) else 0


def fit_columns(table: Table, room: float) -> Columns:
    """Intervals go beside their values where there is room for that, and else beneath them."""
    positions = range(len(table.columns))
    for beside in (True, False):
        needs = [_needs(table, position, beside=beside) for position in positions]
        parts = [part for column in needs for part in column]
        ems = (room - _PADDING * len(parts)) / USUAL_SIZE
        if sum(part.comfortable for part in parts) <= ems:
            break
    least = sum(part.least for part in parts)
    is_crowded = least > ems
    padding = _TIGHT_PADDING if is_crowded else _PADDING
    ems = (room - padding * len(parts)) / USUAL_SIZE
    widths = iter(padding + USUAL_SIZE * share for share in _shared(ems, parts))
    return Columns(
        widths=[[next(widths) for _ in column] for column in needs],
        size=None if least <= ems else max(_SMALLEST_SIZE, USUAL_SIZE * ems / least),
        is_crowded=is_crowded,
    )


@dataclass(frozen=True, kw_only=True)
class _Need:
    """The width of a column, in ems."""

    least: float  # at which no word or number is broken
    most: float  # at which nothing wraps

    @property
    def comfortable(self) -> float:
        return max(self.least, min(self.most, 16))


def _needs(table: Table, position: int, *, beside: bool) -> list[_Need]:
    heading, cells = table.columns[position], [row[position] for row in table.rows]
    texts = [cell.text for cell in cells]
    heading_word = _BOLD * _widest(_words(heading))
    if not table.is_numeric(position):
        texts += [cell.detail for cell in cells]
        least = max(heading_word, _BOLD * _widest(word for text in texts for word in _words(text)))
        most, gap = (
            max(least, _BOLD * _widest([heading]), _widest(texts)),
            gap_before(table, position) / USUAL_SIZE,
        )
        return [_Need(least=least + gap, most=most + gap)]

    intervals = _unbroken(f"({cell.detail})" for cell in cells if cell.detail)
    values = _BOLD * _unbroken(texts)
    if beside and intervals:
        values = max(values, heading_word - intervals)
        return [
            _Need(least=values, most=max(values, _BOLD * _widest([heading]) - intervals)),
            _Need(least=intervals, most=intervals),
        ]
    least = max(heading_word, values, intervals)
    return [_Need(least=least, most=max(least, _BOLD * _widest([heading]), _widest(texts)))]


def _shared(room: float, needs: Sequence[_Need]) -> list[float]:
    """All get their least, then what makes them comfortable, then their most, as far as the room goes."""
    widths = [0.0] * len(needs)
    for wanted in ([n.least for n in needs], [n.comfortable for n in needs], [n.most for n in needs]):
        lacking = sum(wanted) - sum(widths)
        if lacking > 0:
            granted = min(1, (room - sum(widths)) / lacking)
            widths = [width + granted * (want - width) for width, want in zip(widths, wanted, strict=True)]
    spare = (room - sum(widths)) / len(needs)
    return [width + spare for width in widths]


def _unbroken(texts: Iterable[str]) -> float:
    """The width at which short texts stay on one line, and long ones break between words."""
    return _widest(
        piece for text in texts for piece in ([text] if len(text) <= _LONGEST_WHOLE else _words(text))
    )


def _words(text: str) -> list[str]:
    # Chinese and Japanese may be broken anywhere.
    return [word[:_LONGEST_WHOLE] for word in re.split(r"\s|(?<=[\u2e80-\u9fff]{4})", text)] or [""]


def _widest(texts: Iterable[str]) -> float:
    return max((_ARIAL * sum(map(width_in_ems, text)) for text in texts), default=0)
