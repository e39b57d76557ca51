"""Decides from the rows which columns are features, of what kind, and with which bins."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Ints
from reportgen.concurrency import in_parallel
from reportgen.config.settings import Config
from reportgen.dataset.features.bins import MISSING_KEYS, Binning, Feature, category_keys
from reportgen.dataset.features.columns import FeatureColumns
from reportgen.dataset.features.numbers import FEW_VALUES, OrderedNumbers
from reportgen.dataset.features.sample import SampledRows
from reportgen.dataset.groups.spec import MAX_RAW_VALUES
from reportgen.dataset.labels import commonest_first
from reportgen.dataset.rows import OTHER, NotFeature
from reportgen.dataset.texts import natural
from reportgen.messages import quote
from reportgen.sources.number_grammar import PROBE, matches
from reportgen.sources.texts import bytes_of, from_numpy, from_texts, to_numpy
from reportgen.sources.values import Values, Words, has_leading_zero

CATEGORIES = 30  # of the first sample
_NEW_CATEGORIES = 10  # of each later sample
_MOST_WORDS = 10  # different ones, among the numbers of a numeric column
_STRAY_WORDS = 0.01  # of its cells: so few may all be different
_LONGEST_CATEGORY = 80  # bytes, on average
_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid|guid|key))|.*[a-z](Id|ID)")
_DATE = (
    r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d\d?[- ]\pL{3}[- ](\d\d){1,2})([T ].*)?$"
)
_REFUSALS: dict[NotFeature, str] = {
    "nested": "holds lists, objects or bytes. Name a value inside it, as in `column.field`, or remove it",
    "decimal_mark": "has values such as 1,234, which may hold a decimal comma or a thousands separator. "
    'Set `data.decimal` to "," or "."',
    "dates": f"holds over {CATEGORIES} dates. Name it in `time`, or list a column of months or ages instead",
    "free_text": "holds ids or free text: most of its values are different, or they are over "
    f"{MAX_RAW_VALUES:,}, which is the limit. Remove it, or use a coarser column",
}


@dataclass(frozen=True, kw_only=True)
class _Grain:
    """How finely a column is binned. Its bins must number under 256."""

    ranges: int
    leeway: float  # of a range's rows: how far a cut may move to reach a rounder number
    tails: tuple[float, ...]  # further shares to cut off at either end
    categories: int


_COARSE = _Grain(ranges=10, leeway=0.35, tails=(), categories=CATEGORIES)
_FINE = _Grain(ranges=40, leeway=0.5, tails=(0.01,), categories=100)


@dataclass(frozen=True)
class _WordTally:
    """The words of some rows, without the blank."""

    texts: pa.StringArray
    lines: Ints
    cases: Ints

    @staticmethod
    def of(words: Words, cases: Ints | None) -> "_WordTally":
        lines = np.bincount(words.codes, minlength=len(words.texts))
        counted = lines if cases is None else np.bincount(words.codes, cases, len(lines)).astype(np.int64)
        used = np.flatnonzero((lines > 0) & (to_numpy(pc.binary_length(words.texts)) > 0))
        return _WordTally(words.texts.take(from_numpy(used)), lines[used], counted[used])

    def without_missing(self) -> "_WordTally":
        found = pc.index_in(pc.ascii_lower(self.texts), from_texts(MISSING_KEYS))
        kept = np.flatnonzero(to_numpy(found, null=-1) < 0)
        return _WordTally(self.texts.take(from_numpy(kept)), self.lines[kept], self.cases[kept])

    def categories(self, fewest: int) -> dict[str, str]:
        """By key, the commonest spelling of each category that has enough cases. The largest comes first."""
        spelt = dict(zip(self.texts.to_pylist(), self.cases.tolist(), strict=True))
        key_of = dict(zip(spelt, category_keys(self.texts).to_pylist(), strict=True))
        sizes, spellings = Counter[str](), dict[str, str]()
        for text in commonest_first(spelt):
            sizes[key_of[text]] += spelt[text]
            spellings.setdefault(key_of[text], text)
        return {key: spellings[key] for key in commonest_first(sizes) if sizes[key] >= fewest}


@dataclass(frozen=True)
class _Column:
    """One column in each of the samples."""

    name: str
    samples: Sequence[SampledRows]
    values: Sequence[Values]

    @cached_property
    def numbers(self) -> list[OrderedNumbers]:
        """Of the samples that have any."""
        pairs = zip(self.values, self.samples, strict=True)
        every = (OrderedNumbers.of(own.numbers, rows.cases) for own, rows in pairs if own.numbers is not None)
        return [ordered for ordered in every if ordered.mass]

    @cached_property
    def numeric(self) -> bool:
        """Numbers alone, or many numbers beside a few words such as "unknown". Not codes such as 007."""
        if not self.numbers:
            return False
        words = self._words(numerals=False).without_missing()
        if not len(words.texts):
            return True
        numbers = sum(len(ordered.numbers) for ordered in self.numbers)
        are_few = len(words.texts) <= _MOST_WORDS or words.lines.sum() <= _STRAY_WORDS * numbers
        are_many = max(ordered.distinct for ordered in self.numbers) > FEW_VALUES
        return bool(are_many and are_few and not has_leading_zero(words.texts).any())

    @cached_property
    def words(self) -> _WordTally:
        """Of all the samples together: those that may be categories."""
        return self._words(numerals=not self.numeric).without_missing()

    @cached_property
    def tallies(self) -> list[_WordTally]:
        """Each sample's words, with those that say that a value is missing."""
        pairs = zip(self._cells(numerals=not self.numeric), self.samples, strict=True)
        return [_WordTally.of(words, rows.cases) for words, rows in pairs]

    def _words(self, *, numerals: bool) -> _WordTally:
        if not numerals and not any(own.words for own in self.values):
            return _WordTally.of(Words.none(1), None)
        return _WordTally.of(Words.joined(self._cells(numerals=numerals)), None)

    def _cells(self, *, numerals: bool) -> list[Words]:
        return [own.as_words if numerals else own.words or Words.none(own.size) for own in self.values]


def settle_features(
    config: Config, samples: Sequence[SampledRows], sources: Sequence[Sequence[str]]
) -> tuple[tuple[Feature, ...], dict[str, NotFeature]]:
    """The features that all these samples share, and why `all` leaves out each other column.

    `sources` holds the names of each sample's columns.
    """
    asked = FeatureColumns(config)
    left_out: dict[str, NotFeature] = {}
    for columns in sources:
        if asked.listed:
            asked.check(columns)
        else:
            left_out |= asked.left_out(columns)
    names = list(dict.fromkeys(name for rows in samples for name in rows.chunks[0].features))
    settle = partial(_settle, asked, samples)
    settled = in_parallel(settle, names, worthwhile=samples[0].lines > 50_000)
    left_out |= {name: one for name, one in zip(names, settled, strict=True) if isinstance(one, str)}
    return tuple(one for one in settled if isinstance(one, Feature)), left_out


def _settle(asked: FeatureColumns, samples: Sequence[SampledRows], name: str) -> Feature | NotFeature:
    if not all(name in rows.chunks[0].features for rows in samples):
        return "not_in_every_sample"
    config = asked.config
    column = _Column(name, samples, [rows.values(name) for rows in samples])
    obstacle = _obstacle(column, counted=bool(config.count))
    if asked.listed and obstacle:
        raise config.origin.fault(asked.key_of(name), f"the column {quote(name)} {_REFUSALS[obstacle]}.")
    if reason := obstacle or (None if asked.listed else _reason_to_leave_out(column)):
        return reason
    finer = Feature.of(name, _binning(column, _FINE, config.min_group))
    feature = Feature.of(name, _binning(column, _COARSE, config.min_group), finer)
    if not (asked.listed or feature.numeric or feature.binning.categories):
        return "rare_values"
    return feature


def _obstacle(column: _Column, *, counted: bool) -> NotFeature | None:
    """Why a column cannot be a feature, even if it is listed."""
    if unreadable := next((values.unreadable for values in column.values if values.unreadable), None):
        return unreadable
    words = column.words
    if column.numeric or len(words.texts) <= CATEGORIES:
        return None
    if _are_dates(words):
        return "dates"
    rows = sum(tally.cases.sum() for tally in column.tallies) if counted else words.lines.sum()
    return "free_text" if len(words.texts) > min(rows / 2, MAX_RAW_VALUES) else None


def _reason_to_leave_out(column: _Column) -> NotFeature | None:
    """Why `all` passes over a column that could be listed."""
    words, numbers = column.words, column.numbers if column.numeric else []
    filled = words.lines.sum() + sum(len(ordered.numbers) for ordered in numbers)
    extremes = {ordered.at(end) for ordered in numbers for end in (0, 1)}
    if not filled:
        return "blank"
    if len(words.texts) + len(extremes) == 1 and filled == sum(rows.lines for rows in column.samples):
        return "constant"
    if column.numeric:
        return "id" if _are_ids(column) else None
    if _are_dates(words):
        return "dates"
    if len(words.texts) > CATEGORIES and _ID_NAME.fullmatch(column.name):
        return "id"
    return "free_text" if len(bytes_of(words.texts)) > _LONGEST_CATEGORY * len(words.texts) else None


def _are_dates(words: _WordTally) -> bool:
    return bool(matches(words.texts[:PROBE], _DATE).mean() > 0.5)


def _are_ids(column: _Column) -> bool:
    """Many whole numbers under an id's name, or all different and either in order or without wide gaps."""
    largest = max(column.numbers, key=lambda ordered: ordered.distinct)
    if largest.distinct <= CATEGORIES:
        return False
    if _ID_NAME.fullmatch(column.name):
        return bool((largest.numbers == np.floor(largest.numbers)).all())
    if not all(ordered.distinct == len(ordered.numbers) and ordered.whole for ordered in column.numbers):
        return False
    lines = sum(rows.lines if rows.chances is None else (1 / rows.chances).sum() for rows in column.samples)
    are_in_order = all((np.diff(values.numbers_or_nan()) > 0).all() for values in column.values)
    # So many numbers in so narrow a span would not all be different by chance.
    span = largest.at(1) - largest.at(0)
    return are_in_order or span < 2 * lines or 20 * span < largest.distinct**2 / 2


def _binning(column: _Column, grain: _Grain, fewest: int) -> Binning:
    categories = _categories(column, grain, fewest)
    if not column.numeric:
        return Binning(numeric=False, categories=categories)
    first = column.numbers[0]
    values = first.common_values(grain.ranges, fewest)
    ranges = int(min(grain.ranges, first.mass // (2 * fewest)))
    places = [(step / ranges, grain.leeway / ranges) for step in range(1, ranges)]
    tails = [tail for tail in grain.tails if tail * first.mass >= 2 * fewest]
    places += [(share, tail / 4) for tail in tails for share in (tail, 1 - tail)]
    found = (first.cut_near(share, leeway, avoid=values) for share, leeway in places)
    cuts = {cut for cut in found if cut is not None}
    if all(ordered.whole for ordered in column.numbers):
        starts = {float(math.ceil(cut)) for cut in [*cuts, *values, *(value + 1 for value in values)]}
        return Binning(numeric=True, whole=True, cuts=tuple(sorted(starts)), categories=categories)
    return Binning(numeric=True, cuts=tuple(sorted(cuts)), values=tuple(values), categories=categories)


def _categories(column: _Column, grain: _Grain, fewest: int) -> tuple[str, ...]:
    """The first sample's commonest, and then those that a later sample brings."""
    if not len(column.words.texts):
        return ()
    unnamed = {OTHER, *MISSING_KEYS}
    named: dict[str, str] = {}
    for position, tally in enumerate(column.tallies):
        common = tally.categories(fewest)
        if _is_code(common.get("na"), among=common):
            unnamed.discard("na")
        commonest = [key for key in common if key not in unnamed][: grain.categories]
        new = [key for key in commonest if key not in named]
        named |= {key: common[key] for key in (new[:_NEW_CATEGORIES] if position else new)}
    most = _MOST_WORDS if column.numeric else grain.categories + 3 * _NEW_CATEGORIES
    return tuple(sorted(list(named.values())[:most], key=natural))


def _is_code(word: str | None, *, among: Mapping[str, str]) -> bool:
    """Whether NA is a place, as it is beside EU and APAC, and not a missing value."""
    codes = [text for text in among.values() if re.fullmatch("[A-Z]{2,5}", text)]
    return word == "NA" and len(codes) == len(among) > 2 and "YES" not in codes
