"""From the texts of one column to the names of its groups: as they are, as bands, or as periods."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.arrays import Ints
from reportgen.config.settings import Time
from reportgen.dataset.chunks import Chunk, Coded
from reportgen.dataset.groups.bands import Histogram
from reportgen.dataset.groups.periods import days_of, period_of, read_day, settle_order
from reportgen.dataset.labels import plain
from reportgen.dataset.numerals import numbers_of, open_question, readings, style_among
from reportgen.dataset.rows import MISSING
from reportgen.dataset.texts import MISSING_WORDS, natural
from reportgen.messages import quote
from reportgen.sources.buffers import strings_of

MOST_UNBANDED = 20
QUARTILES = 4


@dataclass(frozen=True)
class NumberSurvey:
    """A column's numbers, under each style of writing them that fits all its rows so far."""

    histograms: Mapping[str, Histogram]

    @property
    def distinct(self) -> int:
        return max((len(histogram.cells) for histogram in self.histograms.values()), default=0)

    def __add__(self, other: "NumberSurvey") -> "NumberSurvey":
        both = [style for style in self.histograms if style in other.histograms]
        if "point" in both:
            return NumberSurvey(dict.fromkeys(both, self.histograms["point"] + other.histograms["point"]))
        return NumberSurvey({style: self.histograms[style] + other.histograms[style] for style in both})


def measure(texts: pa.StringArray, cases: Ints | None) -> NumberSurvey:
    numbers = readings(texts)
    if "point" in numbers:
        return NumberSurvey(dict.fromkeys(numbers, Histogram.of(numbers["point"], cases)))
    return NumberSurvey({style: Histogram.of(column, cases) for style, column in numbers.items()})


def raw_texts(chunk: Chunk, column: str, time: Time | None) -> Coded:
    """What the first pass counts."""
    if time is None:
        return Coded.of_texts(chunk.texts[column])
    days = days_of(chunk.texts[column], time)
    unread = next((text for text in days.texts if not _is_blank(text) and not read_day(text, time)), None)
    if unread is not None:
        row = days.apply(unread.__eq__, bool).argmax()
        value = quote(chunk.texts[column][row].as_py())
        if time.format:
            raise chunk.fault(
                row, column, f"{value} does not fit {quote(time.format)}. Correct it, or `time.format`."
            )
        raise chunk.fault(
            row,
            column,
            f'{value} is not a date. Write it as 2026-03-25, or set `time.format`, as in "%d/%m/%Y".',
        )
    return days


class ByText:
    """Keeps the texts as they are. The other rules differ from it in a step or two."""

    def name(self, text: str) -> str:
        return unicodedata.normalize("NFC", text) or MISSING

    def rank(self, name: str) -> Any:
        return natural(name)

    def name_rows(self, texts: pa.StringArray) -> Coded:
        return self._renamed(Coded.of_texts(texts))

    def name_texts(self, texts: Sequence[str]) -> Coded:
        return self.name_rows(strings_of(*texts))

    def _renamed(self, column: Coded) -> Coded:
        return Coded([self.name(text) for text in column.texts], column.codes, column.sizes)


@dataclass(frozen=True)
class ByNumber(ByText):
    style: str

    def name(self, text: str) -> str:
        written = text.replace(",", "." if self.style == "comma" else "")
        return MISSING if _is_blank(text) else plain(written)


@dataclass(frozen=True)
class ByBand(ByText):
    style: str
    cuts: list[float]
    names: list[str]

    def rank(self, name: str) -> Any:
        return self.names.index(name)

    def name_rows(self, texts: pa.StringArray) -> Coded:
        numbers = numbers_of(texts, self.style)
        codes = np.where(np.isnan(numbers), len(self.names), np.searchsorted(self.cuts, numbers, "right"))
        return Coded.of([*self.names, MISSING], codes)


@dataclass(frozen=True)
class ByPeriod(ByText):
    time: Time
    order: str

    def name(self, text: str) -> str:
        return (
            MISSING if _is_blank(text) else period_of(read_day(text, self.time)[self.order], self.time.every)
        )

    def rank(self, name: str) -> Any:
        return name

    def name_rows(self, texts: pa.StringArray) -> Coded:
        return self._renamed(days_of(texts, self.time))


def rule_for(
    column: str,
    measures: NumberSurvey,
    texts: Sequence[str],
    bands: int | None,
    time: Time | None,
    decimal: str | None,
    kept_cuts: Mapping[str, Sequence[float]] | None,
) -> ByText:
    """A ValueError says why the column cannot be grouped as asked."""
    if time is not None:
        return ByPeriod(time, settle_order((text for text in texts if not _is_blank(text)), time))
    style = style_among(measures.histograms, decimal)
    if kept_cuts is not None:
        bands = len(kept_cuts[column]) + 1 if column in kept_cuts and measures.histograms else 0
    elif bands is None:
        bands = QUARTILES if measures.distinct > MOST_UNBANDED else 0
    if bands and not measures.histograms:
        example = next(
            (f", such as {quote(text)}" for text in sorted(texts) if not readings(strings_of(text))), ""
        )
        raise ValueError(
            f"`bands` needs numbers, but column {quote(column)} holds text{example}. Remove `bands`."
        )
    if bands and style is None:
        raise ValueError(open_question(column))
    if style is None or not measures.distinct:
        return ByText()
    if not bands:
        return ByNumber(style)
    histogram = measures.histograms[style]
    cuts = histogram.cuts(bands) if kept_cuts is None else [float(cut) for cut in kept_cuts[column]]
    return ByBand(style, cuts, histogram.band_names(cuts))


def _is_blank(text: str) -> bool:
    return not text or text.lower() in MISSING_WORDS
