"""Confidence intervals. Each gives (NaN, NaN) where it cannot be had."""

import math
from statistics import NormalDist

import numpy as np

from reportgen.arrays import Floats

NONE = (math.nan, math.nan)
FEWEST_REPLICATES = 2
FEWEST_CLUSTERS = 10  # with fewer, an interval rests on the clusters' means being normal
_MOST_UNDEFINED = 0.1  # past this share of replicates, the rest no longer stand for them all
_KISH_HOLDS_FROM = 0.75  # the variance that it implies, as a share of the actual one


def critical_value(level: float) -> float:
    """The normal quantile of a two-sided interval: 1.96 at 0.95."""
    return NormalDist().inv_cdf((1 + level) / 2)


def proportion_size(parts: tuple[float, float], squares: tuple[float, float]) -> float:
    """The effective denominator, from the numerator and denominator in weights and in squared weights.

    It is Kish's, which takes the weights to be unrelated to the outcome. Where the rarer outcome carries the
    heavy weights, as the false alarms do once negatives were undersampled, that is far too large, and the
    size that gives the proportion's actual variance takes its place (Korn and Graubard, 1998).
    """
    (part, whole), (part_squares, whole_squares) = parts, squares
    if not whole > 0 or not whole_squares > 0:
        return 0.0
    share, kish = part / whole, whole * (whole / whole_squares)
    scatter = part_squares * (1 - share) ** 2 + (whole_squares - part_squares) * share**2
    assumed = whole_squares * share * (1 - share)
    if 0 < assumed < _KISH_HOLDS_FROM * scatter:
        return kish * assumed / scatter
    return kish


def wilson(share: float, size: float, level: float) -> tuple[float, float]:
    """The score interval of a proportion (Wilson, 1927)."""
    if not size > 0:
        return NONE
    z2 = critical_value(level) ** 2 / size
    centre = (share + z2 / 2) / (1 + z2)
    half = math.sqrt(z2 * (share * (1 - share) + z2 / 4)) / (1 + z2)
    lower = 0.0 if share == 0 else centre - half
    upper = 1.0 if share == 1 else centre + half
    return lower, upper


def normal(value: float, variance: float, level: float) -> tuple[float, float]:
    half = critical_value(level) * math.sqrt(variance)
    return value - half, value + half


def percentile(replicates: Floats | None, level: float) -> tuple[float, float]:
    """The bootstrap's percentile interval (Efron and Tibshirani, 1993), from the defined replicates."""
    if replicates is None:
        return NONE
    defined = np.sort(replicates[~np.isnan(replicates)])
    if len(defined) < max(FEWEST_REPLICATES, (1 - _MOST_UNDEFINED) * len(replicates)):
        return NONE
    # The k-th of n replicates has k / (n + 1) below it on average, so few replicates do not narrow it.
    ranks = (len(defined) + 1) * np.array([1 - level, 1 + level]) / 2
    lower, upper = np.interp(ranks, np.arange(1, len(defined) + 1), defined)
    return float(lower), float(upper)


def band(replicates: Floats, level: float) -> tuple[Floats, Floats]:
    """The pointwise percentile band of a curve, from its replicates in rows."""
    lower, upper = np.quantile(replicates, [(1 - level) / 2, (1 + level) / 2], axis=0)
    return lower, upper
