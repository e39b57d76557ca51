"""Differences between models, as results.json stores them."""

from dataclasses import dataclass

from pydantic import FiniteFloat

from reportgen.record.estimates import Addressed, Number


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
