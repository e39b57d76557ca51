"""What is found across groups and folds, as results.json stores it."""

from dataclasses import dataclass

from pydantic import FiniteFloat

from reportgen.record.estimates import Addressed, Number, StoredThreshold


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
    threshold: StoredThreshold
    recall_gap: Number
    false_positive_rate_gap: Number
    flagged_rate_ratio: Number
    use_case: str | None = None  # a queue, which has no threshold
