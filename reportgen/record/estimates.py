"""The figures of an evaluation, as results.json stores them."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, TypeAlias

from pydantic import Field, FiniteFloat

Number: TypeAlias = FiniteFloat | None
Label: TypeAlias = Annotated[str | None, Field(alias="class")]


def known(value: Any) -> float | None:
    return None if value is None or not math.isfinite(value) else float(value) + 0.0


class Key(NamedTuple):
    """Which of a model's figures."""

    metric: str
    threshold: float | None = None
    label: str | None = None
    average: str | None = None


class Scope(NamedTuple):
    """Which rows: all of them, or one group."""

    slice: str | None = None
    group: str | None = None


WHOLE = Scope()


@dataclass(frozen=True)
class Addressed:
    model: str | None
    metric: str
    threshold: Number
    label: Label
    average: str | None
    slice: str | None
    group: str | None

    @property
    def key(self) -> Key:
        return Key(self.metric, self.threshold, self.label, self.average)

    @property
    def scope(self) -> Scope:
        return Scope(self.slice, self.group)


@dataclass(frozen=True)
class Estimate(Addressed):
    value: Number
    lower: Number = None
    upper: Number = None
    undefined: str | None = None  # why there is no value
    method: str | None = None  # of the interval
    numerator: Number = None
    denominator: Number = None
    baseline: Number = None
    p_value: Number = None  # one-sided, for beating the baseline
    corrected: Number = None  # for the optimism of a threshold picked on this data
    error_bound: Number = None  # from bounded summaries
    caution: str | None = None  # why the interval may not hold its level


@dataclass(frozen=True)
class Comparison(Addressed):
    """The model minus `versus`, on the same rows."""

    versus: str
    versus_threshold: Number
    use_case: str | None
    difference: Number
    lower: Number
    upper: Number
    method: str | None
    p_value: Number
    p_adjusted: Number = None


@dataclass(frozen=True)
class Agreement:
    """Rows by which of two models is right; in regression, by which is closer."""

    model: str
    versus: str
    threshold: Number
    versus_threshold: Number
    both: FiniteFloat
    only_model: FiniteFloat
    only_versus: FiniteFloat
    neither: FiniteFloat


@dataclass(frozen=True)
class Choice:
    """The threshold that a use case comes to for one model."""

    name: str
    model: str
    threshold: Number  # null where nothing meets the requirement
    nearest: Number  # the threshold, or else the nearest to the requirement
    searched: bool
    corrected: dict[str, Number]  # by metric, for a searched threshold
    cost: Number = None  # per row
    cost_corrected: Number = None
    cost_flagging_nobody: Number = None
    cost_flagging_everybody: Number = None


@dataclass(frozen=True)
class FoldMean(Addressed):
    mean: Number
    std_err: Number
    folds: int


@dataclass(frozen=True)
class GroupTest(Addressed):
    value: FiniteFloat
    others: FiniteFloat  # the mean of the other groups, by size
    p_value: Number
    p_adjusted: Number = None


@dataclass(frozen=True)
class Gaps:
    """Between the extremes of the groups that are large enough to judge."""

    model: str
    slice: str
    threshold: Number
    recall_gap: Number
    false_positive_rate_gap: Number
    flagged_rate_ratio: Number


@dataclass(frozen=True)
class Profile:
    """What a later run needs to know of a model."""

    name: str
    headline_threshold: Number
    profiled: str  # what the shares are of
    edges: list[FiniteFloat]
    shares: list[FiniteFloat]
    effective_rows: FiniteFloat
