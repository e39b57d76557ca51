"""The samples, as results.json stores them."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import FiniteFloat

from reportgen.record.estimates import Addressed, Number
from reportgen.record.use_cases import Choice


@dataclass(frozen=True, kw_only=True)
class RowTotals:
    read: int
    used: int
    excluded: int
    training: int
    filtered: int
    reasons: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class SampleResult:
    """One sample. Its estimates are in `metrics`."""

    name: str
    rows: RowTotals
    clusters: int | None
    use_cases: Sequence[Choice]


@dataclass(frozen=True, kw_only=True)
class SampleGap(Addressed):
    """The judged sample minus the sample `versus`. A total, such as a cost, is for every 100 rows."""

    versus: str
    difference: Number
    lower: Number
    upper: Number
    p_value: Number


@dataclass(frozen=True, kw_only=True)
class SampleShift:
    """How far a model's outputs on the judged sample lie from those on the sample `versus`."""

    model: str
    versus: str
    of: str
    psi: FiniteFloat
    noise: FiniteFloat
