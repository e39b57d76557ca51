"""Slices, folds and periods: which groups there are, and the group of each row.

The first pass counts the rows of each combination of texts, and those counts usually settle the groups.
A numeric column with very many values is only measured then, and its bands are counted in a second pass.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from reportgen.arrays import Ints, add
from reportgen.config.origin import Key, Origin
from reportgen.config.settings import Config, Time
from reportgen.dataset.chunks import Chunk, Coded, code_type
from reportgen.dataset.groups.rules import ByBand, ByText, NumberSurvey, measure, raw_texts, rule_for
from reportgen.dataset.rows import MISSING, OTHER, Grouping
from reportgen.errors import ReportgenError

MAX_GROUPS = {"slice": 1000, "folds": 1000, "time": 5000}
MAX_RAW_VALUES = 100_000
MANY_NUMBERS = 2000  # beyond this, a second pass costs less than counting each number's rows

Group: TypeAlias = tuple[str, ...]  # a text for each column
KeptCuts: TypeAlias = Mapping[str, Mapping[str, Sequence[float]]]  # slice -> banded column -> its cuts


@dataclass(frozen=True)
class GroupingSpec:
    """A grouping as the config asks for it."""

    kind: Literal["slice", "folds", "time"]
    columns: tuple[str, ...]
    bands: int | None
    time: Time | None
    min_group: int
    decimal: str | None
    origin: Origin
    key: Key
    kept_cuts: Mapping[str, Sequence[float]] | None = None

    @property
    def name(self) -> str:
        return " × ".join(self.columns)

    def survey(self, chunk: Chunk, cases: Ints | None) -> "GroupSurvey":
        measures = tuple(
            NumberSurvey({}) if self.time else measure(chunk.texts[c], cases) for c in self.columns
        )
        survey = GroupSurvey(self, measures, None)
        if survey.may_band and any(column.distinct > MANY_NUMBERS for column in measures):
            return survey
        columns = [raw_texts(chunk, column, self.time) for column in self.columns]
        return replace(survey, tally=self.tally(columns, cases)).checked()

    def tally(self, columns: Sequence[Coded], cases: Ints | None) -> dict[Group, int]:
        groups, codes = self.combine(columns)
        tally: Counter[Group] = Counter()
        for group, size in zip(groups, np.bincount(codes, cases).tolist(), strict=True):
            tally[group] += int(size)
        return dict(tally)

    def combine(self, columns: Sequence[Coded]) -> tuple[list[Group], Ints]:
        """The combinations that occur, and each row's position among them."""
        self.check_raw(max(len(column.texts) for column in columns))
        groups: list[Group] = [(text,) for text in columns[0].texts]
        codes = columns[0].codes
        for column in columns[1:]:
            width = len(column.texts)
            pairs = codes.astype(np.int64) * width + column.codes
            if len(groups) * width <= len(pairs):
                occurs = np.bincount(pairs) > 0
                found, codes = np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[pairs]
            else:
                found, codes = np.unique(pairs, return_inverse=True)
            self.check_raw(len(found))
            groups = [(*groups[pair // width], column.texts[pair % width]) for pair in found.tolist()]
        return groups, codes

    def check_raw(self, values: int) -> None:
        if values > MAX_RAW_VALUES:
            raise self.fault(
                f"has over {MAX_RAW_VALUES:,} different values, which is the limit. Use a coarser column."
            )

    def check_groups(self, groups: int) -> None:
        if groups > MAX_GROUPS[self.kind]:
            fix = (
                "Choose a longer period in `time.every`"
                if self.time
                else "Use a coarser column or a larger `min_group`"
            )
            raise self.fault(f"has over {MAX_GROUPS[self.kind]:,} groups, which is the limit. {fix}.")

    def fault(self, problem: str) -> ReportgenError:
        return self.origin.fault(self.key, f'"{self.name}" {problem}')


@dataclass(frozen=True)
class GroupSurvey:
    spec: GroupingSpec
    measures: tuple[NumberSurvey, ...]
    tally: dict[Group, int] | None  # None: the numbers are too many to count one by one

    @property
    def may_band(self) -> bool:
        return (self.spec.bands != 0 or bool(self.spec.kept_cuts)) and any(
            column.histograms for column in self.measures
        )

    def __add__(self, other: "GroupSurvey") -> "GroupSurvey":
        tally = None if self.tally is None or other.tally is None else add(self.tally, other.tally)
        return GroupSurvey(self.spec, add(self.measures, other.measures), tally).checked()

    def checked(self) -> "GroupSurvey":
        """Refuses as soon as the counts show that the end of the pass would."""
        if self.tally is not None and self.may_band:
            return replace(self, tally=None) if len(self.tally) > 5 * MANY_NUMBERS else self
        self.spec.check_raw(len(self.tally or ()))
        if self.tally and not self.spec.time and not any(column.histograms for column in self.measures):
            large = sum(size >= self.spec.min_group for size in self.tally.values())
            self.spec.check_groups(large // 2)  # with room for spellings that will prove to be one group
        return self

    def draft(self) -> "UnpooledGroups":
        spec, tally = self.spec, self.tally
        texts = [list(column) for column in zip(*tally, strict=True)] if tally else [[]] * len(self.measures)
        try:
            rules = tuple(
                rule_for(column, measures, found, spec.bands, spec.time, spec.decimal, spec.kept_cuts)
                for column, measures, found in zip(spec.columns, self.measures, texts, strict=True)
            )
        except ValueError as problem:
            raise spec.origin.fault(spec.key, str(problem)) from None
        if tally is None:
            return UnpooledGroups(spec, rules, None)
        columns = [rule.name_texts(found) for rule, found in zip(rules, texts, strict=True)]
        return UnpooledGroups(spec, rules, spec.tally(columns, np.array(list(tally.values()))))


@dataclass(frozen=True)
class UnpooledGroups:
    """Each column's groups have their names, but the small groups are not yet pooled."""

    spec: GroupingSpec
    rules: tuple[ByText, ...]
    tally: Mapping[Group, int] | None

    def named(self, chunk: Chunk) -> list[Coded]:
        return [n.name_rows(chunk.texts[c]) for n, c in zip(self.rules, self.spec.columns, strict=True)]

    def counted(self, chunk: Chunk, cases: Ints | None) -> "UnpooledGroups":
        return replace(self, tally=self.spec.tally(self.named(chunk), cases))

    def __add__(self, other: "UnpooledGroups") -> "UnpooledGroups":
        tally = add(self.tally, other.tally)
        self.spec.check_raw(len(tally or ()))
        return replace(self, tally=tally)

    def pooled(self) -> "PooledGroups":
        assert self.tally is not None
        spec = self.spec

        def display_order(group: Group) -> list[object]:
            return [
                (1,) if name == MISSING else (0, n.rank(name))
                for n, name in zip(self.rules, group, strict=True)
            ]

        large = [group for group, size in self.tally.items() if size >= spec.min_group and group != (OTHER,)]
        spec.check_groups(len(large))
        positions = {group: n for n, group in enumerate(sorted(large, key=display_order))}
        names = [" × ".join(group) for group in positions] + [OTHER] * (len(large) < len(self.tally))
        rules = zip(spec.columns, self.rules, strict=True)
        grouping = Grouping(
            kind=spec.kind,
            name=spec.name,
            groups=tuple(names),
            columns=spec.columns,
            cuts={column: tuple(rule.cuts) for column, rule in rules if isinstance(rule, ByBand)},
        )
        return PooledGroups(grouping, replace(self, tally=None), positions)


@dataclass(frozen=True)
class PooledGroups:
    grouping: Grouping
    draft: UnpooledGroups
    positions: Mapping[Group, int]  # of the groups that are not pooled

    def codes(self, chunk: Chunk) -> Ints:
        groups, codes = self.draft.spec.combine(self.draft.named(chunk))
        last = len(self.grouping.groups) - 1
        return np.array([self.positions.get(group, last) for group in groups], code_type(last + 1)).take(
            codes
        )


def grouping_specs(config: Config, kept_cuts: KeptCuts) -> tuple[GroupingSpec, ...]:
    """The slices (a loaded config lists the gates' among them), then folds, then time."""
    decimal = config.data.decimal if config.data else None

    def spec(
        kind: Literal["slice", "folds", "time"], columns: tuple[str, ...], bands: int | None, *key: str | int
    ) -> GroupingSpec:
        time = config.time if kind == "time" else None
        return GroupingSpec(kind, columns, bands, time, config.min_group, decimal, config.origin, key)

    slices = [spec("slice", s.columns, s.bands, "slices", n) for n, s in enumerate(config.slices)]
    slices = [replace(one, kept_cuts=kept_cuts.get(one.name)) for one in slices]
    last = [spec("folds", config.folds.columns, config.folds.bands or 0, "folds")] if config.folds else []
    last += [spec("time", (config.time.column,), 0, "time", "column")] if config.time else []
    return (*slices, *last)
