"""Confidence intervals. Each gives (NaN, NaN) where it cannot be had."""

import math
from statistics import NormalDist

import numpy as np

from reportgen.arrays import Floats

NONE = (math.nan, math.nan)
_MOST_UNDEFINED = 0.1  # past this share of replicates, the rest no longer stand for them all


def critical_value(level: float) -> float:
    return NormalDist().inv_cdf((1 + level) / 2)


def wilson(share: float, size: float, level: float) -> tuple[float, float]:
    if not size > 0:
        return NONE
    z2 = critical_value(level) ** 2 / size
    centre, half = (share + z2 / 2) / (1 + z2), math.sqrt(z2 * (share * (1 - share) + z2 / 4)) / (1 + z2)
    return 0.0 if share == 0 else centre - half, 1.0 if share == 1 else centre + half


def normal(value: float, variance: float, level: float) -> tuple[float, float]:
    half = critical_value(level) * math.sqrt(variance)
    return value - half, value + half


def percentile(draws: Floats | None, level: float) -> tuple[float, float]:
    if draws is None:
        return NONE
    defined = np.sort(draws[~np.isnan(draws)])
    if len(defined) < max(2, (1 - _MOST_UNDEFINED) * len(draws)):
        return NONE
    # The k-th of n replicates has k / (n + 1) below it on average, so few replicates do not narrow it.
    ranks = (len(defined) + 1) * np.array([1 - level, 1 + level]) / 2
    lower, upper = np.interp(ranks, np.arange(1, len(defined) + 1), defined)
    return float(lower), float(upper)


def band(draws: Floats, level: float) -> tuple[Floats, Floats]:
    """Pointwise, from replicates of a curve in rows."""
    lower, upper = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0)
    return lower, upper
