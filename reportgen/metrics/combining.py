"""Intervals for ratios and sums of independent estimates, from each one's own interval.

This is the method of variance estimates recovery (Donner and Zou, 2012). It keeps their lopsidedness,
and whatever they allow for, such as weights and clusters.
"""

import math
from typing import NamedTuple


class Span(NamedTuple):
    """A value with its interval. What is not known is NaN."""

    value: float
    lower: float
    upper: float

    @classmethod
    def of(cls, value: float | None, lower: float | None, upper: float | None) -> "Span":
        return cls(*(math.nan if number is None else number for number in (value, lower, upper)))

    def complement(self) -> "Span":
        return Span(1 - self.value, 1 - self.upper, 1 - self.lower)

    def times(self, factor: float) -> "Span":
        """`factor` is positive."""
        return Span(factor * self.value, factor * self.lower, factor * self.upper)


def total(first: Span, second: Span) -> Span:
    value = first.value + second.value
    below = math.hypot(first.value - first.lower, second.value - second.lower)
    above = math.hypot(first.upper - first.value, second.upper - second.value)
    return Span(value, value - below, value + above)


def ratio(top: Span, bottom: Span) -> Span:
    """Of two estimates that cannot be negative. It is infinite where the bottom one may be 0."""
    return Span(
        value=_divided(top.value, bottom.value),
        lower=_least_ratio(top, bottom),
        upper=_divided(1, _least_ratio(bottom, top)),
    )


def _least_ratio(top: Span, bottom: Span) -> float:
    product = top.value * bottom.value
    of_top = top.lower * (2 * top.value - top.lower)
    of_bottom = bottom.upper * (2 * bottom.value - bottom.upper)
    if of_top == 0:
        return 0.0
    root = math.sqrt(max(product**2 - of_top * of_bottom, 0))
    return _divided(of_top, product + root)


def _divided(top: float, bottom: float) -> float:
    if bottom == 0:
        return math.inf if top > 0 else math.nan
    return top / bottom
