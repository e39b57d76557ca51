"""What each column of a source holds. Every row is seen, since a file may be sorted by class."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from reportgen.config import Origin, Source, limits
from reportgen.config.origin import Place
from reportgen.dataset.labels import label_key, plain
from reportgen.dataset.scores import ROUNDING
from reportgen.dataset.texts import MISSING_WORDS
from reportgen.sources import Batch, Need, open_source, peek
from reportgen.sources.numbers import BadValueError, as_numbers, shown_mark

_ORIGIN = Origin(places={(): Place("init", Path())})
_KEY = ("data",)


@dataclass(eq=False)
class Column:
    """What is known of one column, added to a batch at a time."""

    name: str
    spellings: dict[str, str] = field(default_factory=dict)  # by label key; empty once there are too many
    counts: Counter[str] = field(default_factory=Counter)
    has_many_values: bool = False
    has_text: bool = False
    has_fractions: bool = False
    lowest: float = math.inf
    highest: float = -math.inf
    total: float = 0
    number_count: int = 0

    @property
    def labels(self) -> dict[str, str]:
        return {key: label for key, label in self.spellings.items() if key not in MISSING_WORDS}

    @property
    def is_numeric(self) -> bool:
        return self.number_count > 0 and not self.has_text

    @property
    def is_continuous(self) -> bool:
        return self.is_numeric and (self.has_fractions or self.has_many_values)

    @property
    def is_share(self) -> bool:
        return self.is_numeric and self.lowest >= -ROUNDING and self.highest <= 1 + ROUNDING

    @property
    def mean(self) -> float:
        return self.total / self.number_count

    def add(self, texts: pa.StringArray) -> None:
        if not self.has_many_values:
            self._add_labels(texts.drop_null().value_counts())
        if not self.has_text:
            self._add_numbers(texts)

    def _add_labels(self, counted: pa.StructArray) -> None:
        has_too_many = len(counted) > 2 * limits.CLASSES  # even allowing for other spellings
        if not has_too_many:
            for entry in counted.to_pylist():
                key = label_key(entry["values"])
                self.spellings.setdefault(key, plain(entry["values"]))
                self.counts[key] += entry["counts"]
        if has_too_many or len(self.labels) > limits.CLASSES:
            self.has_many_values, self.spellings = True, {}

    def _add_numbers(self, texts: pa.StringArray) -> None:
        try:
            numbers = as_numbers(texts, lambda: shown_mark(texts) or ".", "decimal")
        except BadValueError:
            self.has_text = True
            return
        numbers = numbers[~np.isnan(numbers)]
        self.has_fractions |= bool((numbers != np.floor(numbers)).any())
        self.lowest = float(numbers.min(initial=self.lowest))
        self.highest = float(numbers.max(initial=self.highest))
        self.total += float(numbers.sum())
        self.number_count += len(numbers)


def survey(source: Source) -> list[Column]:
    """The columns that hold anything."""
    columns = [Column(name) for name in peek(source, _ORIGIN, _KEY, rows=1)]
    for batch in _batches(source, [Need(column.name, "text", asked_by="") for column in columns]):
        for column in columns:
            column.add(batch.texts[column.name])
    return [column for column in columns if column.labels or column.has_many_values]


def mean_by_label(source: Source, labels: Column, numbers: Column) -> dict[str, float]:
    """The mean of one column for each label key of another."""
    totals: defaultdict[str, float] = defaultdict(float)
    counts: Counter[str] = Counter()
    for batch in _batches(source, [Need(labels.name, "label", "init"), Need(numbers.name, "number", "init")]):
        coded, values = batch.labels[labels.name], batch.numbers[numbers.name]
        codes = coded.indices.fill_null(-1).to_numpy()
        for code, label in enumerate(coded.dictionary.to_pylist()):
            own = values[(codes == code) & ~np.isnan(values)]
            totals[label_key(label)] += float(own.sum())
            counts[label_key(label)] += len(own)
    return {key: totals[key] / count for key, count in counts.items() if count}


def _batches(source: Source, needs: list[Need]) -> Iterator[Batch]:
    with open_source(source, needs, _ORIGIN, _KEY) as opened:
        for part in opened.parts:
            yield from part.batches()
