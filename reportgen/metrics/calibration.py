"""Whether probabilities can be taken at face value."""

import math

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.metrics.metric import metric
from reportgen.summaries.probabilities import Forecasts

_ANY = (-math.inf, math.inf)


@metric(
    "Calibration intercept",
    "a in logit(risk) = a + logit(probability)",
    better=None,
    range=_ANY,
    undefined="only one class has probabilities between 0 and 1",
    by_group="on request",
)
def calibration_intercept(forecasts: Forecasts) -> Floats:
    """Ideally 0. Below 0, the probabilities are too high overall."""
    return _recalibration(forecasts, free_slope=False)[..., 0]


@metric(
    "Calibration slope",
    "b in logit(risk) = a + b × logit(probability)",
    better=None,
    range=_ANY,
    undefined="the classes' probabilities do not overlap, or do not vary",
    by_group="on request",
)
def calibration_slope(forecasts: Forecasts) -> Floats:
    """Ideally 1. Below 1, the probabilities are too extreme; above, too timid."""
    return _recalibration(forecasts, free_slope=True)[..., 1]


@metric(
    "Observed / expected",
    "positive rows / Σ probability",
    better=None,
    range=(0, math.inf),
    undefined="every probability is 0",
)
def observed_over_expected(forecasts: Forecasts) -> Floats:
    """Ideally 1. Below 1, the model expects more cases than there are."""
    ratio: Floats = forecasts.mass[..., 1, :].sum(-1) / np.tensordot(forecasts.mass, forecasts.probability, 2)
    return ratio


def _recalibration(forecasts: Forecasts, free_slope: bool) -> Floats:
    """(..., 2): the intercept and slope of a logistic regression of the truth on the logit."""
    leading = forecasts.mass.shape[:-2]
    mass = forecasts.mass.reshape(math.prod(leading), *forecasts.logit.shape)
    kept = np.isfinite(forecasts.logit) & (mass > 0).any(0)
    outcome, logit, mass = np.nonzero(kept)[0].astype(float), forecasts.logit[kept], mass[:, kept]
    fits = np.full((len(mass), 2), np.nan)
    solvable = _solvable(mass > 0, logit, outcome > 0, free_slope)
    if solvable.any():
        mass = mass[solvable]
        start = np.array([[0.0, 0.0 if free_slope else 1.0]])
        if len(mass) > 1:  # replicates lie near the fit to their sum
            pooled = _newton(mass.sum(0, keepdims=True), logit, outcome, start, free_slope)
            start = pooled.repeat(len(mass), 0)
        fits[solvable] = _newton(mass, logit, outcome, start, free_slope)
    return fits.reshape(*leading, 2)


def _solvable(present: Bools, logit: Floats, positive: Bools, free_slope: bool) -> Bools:
    """A maximum exists when both classes are there and, for a slope, their scores overlap."""
    (low0, high0), (low1, high1) = (
        (
            np.where(present[:, side], logit[side], np.inf).min(1, initial=np.inf),
            np.where(present[:, side], logit[side], -np.inf).max(1, initial=-np.inf),
        )
        for side in (~positive, positive)
    )
    solvable: Bools = (
        (high0 > low1 + 1e-12) & (high1 > low0 + 1e-12) if free_slope else np.isfinite(low0 + low1)
    )
    return solvable


def _newton(mass: Floats, logit: Floats, outcome: Floats, fits: Floats, free_slope: bool) -> Floats:
    powers = np.array([np.ones_like(logit), logit, logit**2]).T
    observed = (mass * outcome) @ powers[:, :2]
    active = np.arange(len(fits))
    for _ in range(500):
        risk = 1 / (1 + np.exp(-fits[active] @ powers[:, :2].T))
        expected = mass * risk
        g0, g1 = (observed[active] - expected @ powers[:, :2]).T
        h0, h1, h2 = ((expected * (1 - risk)) @ powers).T
        if free_slope:
            step = np.array([h2 * g0 - h1 * g1, h0 * g1 - h1 * g0]).T / (h0 * h2 - h1 * h1)[:, None]
        else:
            step = np.array([g0 / h0, np.zeros_like(g0)]).T
        # Damped by the largest change in any logit, each step is sure to raise the likelihood.
        reach = np.abs(step @ [[1, 1], [logit.min(), logit.max()]]).max(1) + 1e-300
        fits[active] += step * (np.log1p(reach) / reach)[:, None]
        moving = reach > 1e-5
        if not moving.any():
            return fits
        active, mass = active[moving], mass[moving]
    fits[active] = np.nan
    return fits


def reliability(mass: Floats) -> Floats:
    """The isotonic share of positives (the CORP curve), as (rows, cells), from (rows, 2, cells) masses.

    Pools adjacent violators in all rows at once. An empty cell takes the value of the cell before it.
    """
    totals = mass.sum(1)
    filled = np.flatnonzero(totals)
    size, positives, first = totals.ravel()[filled], mass[:, 1].ravel()[filled], filled
    while True:
        rate, row = positives / size, first // totals.shape[1]
        starts = np.flatnonzero(np.append(True, (rate[1:] > rate[:-1]) | (row[1:] != row[:-1])))
        if len(starts) == len(size):
            break
        size, positives, first = (
            np.add.reduceat(size, starts),
            np.add.reduceat(positives, starts),
            first[starts],
        )
    opens_row = np.append(True, row[1:] != row[:-1])
    first = np.where(opens_row, row * totals.shape[1], first)
    fitted: Floats = rate[np.searchsorted(first, np.arange(totals.size), "right") - 1].reshape(totals.shape)
    return fitted
