"""A metric read from a summary, with what its interval and its comparisons need."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from reportgen.arrays import Floats
from reportgen.metrics import Metric, intervals, significance
from reportgen.metrics.metric import evaluated
from reportgen.record.estimates import Estimate, Key, Scope, known

Summary = TypeVar("Summary")
Derived = TypeVar("Derived")


@dataclass(frozen=True)
class Resampled(Generic[Summary]):
    """One summary, in the forms that intervals need."""

    exact: Summary
    coarse: Summary  # what the replicates were drawn from
    own: Summary | None  # replicates, along a leading axis
    paired: Summary | None  # replicates that share their draws with the other models'
    squares: Summary | None = None  # with squared weights; None where no formula applies, as for clusters
    auc_variance: float | None = None  # DeLong's, for a score table

    def map(self, derive: Callable[[Summary], Derived]) -> "Resampled[Derived]":
        forms = (self.exact, self.coarse, self.own, self.paired, self.squares)
        distinct = {id(form): form for form in forms if form is not None}
        derived: dict[int, Any] = {identity: derive(form) for identity, form in distinct.items()}
        return Resampled(*(derived.get(id(form)) for form in forms))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Measurement:
    metric: Metric
    value: float
    draws: Floats | None = None
    paired: Floats | None = None
    size: float | None = None  # a proportion's effective denominator
    variance: float | None = None  # DeLong's
    parts: tuple[float, float] | None = None
    baseline: float | None = None
    p_value: float | None = None
    error_bound: float | None = None

    def interval(self, level: float) -> tuple[float | None, float | None, str | None]:
        if self.metric.style == "count" or math.isnan(self.value):
            return None, None, None
        if self.size is not None:
            return bounded(intervals.wilson(self.value, self.size, level), "Wilson", self.metric.range)
        if self.variance is not None:
            return bounded(intervals.normal(self.value, self.variance, level), "DeLong", self.metric.range)
        if self.draws is None:
            return None, None, None
        return bounded(intervals.percentile(self.draws, level), "bootstrap", self.metric.range)

    def estimate(self, model: str | None, key: Key, scope: Scope, level: float) -> Estimate:
        lower, upper, method = self.interval(level)
        numerator, denominator = self.parts or (None, None)
        return Estimate(
            model,
            *key,
            *scope,
            value=known(self.value),
            lower=lower,
            upper=upper,
            undefined=self.metric.undefined if math.isnan(self.value) else None,
            method=method,
            numerator=numerator,
            denominator=denominator,
            baseline=known(self.baseline),
            p_value=known(self.p_value),
            error_bound=known(self.error_bound),
        )


def bounded(
    ends: tuple[float, float], method: str, limits: tuple[float, float] = (-math.inf, math.inf)
) -> tuple[float | None, float | None, str]:
    lower, upper = max(ends[0], limits[0]), min(ends[1], limits[1])
    if not upper - lower > 1e-12 * max(abs(lower), abs(upper)):
        return None, None, "not estimable"
    return lower + 0.0, upper + 0.0, method


def read(metric: Metric, view: Resampled[Any], *, draws_too: bool = False) -> Measurement:
    """Replicates are left alone where a formula gives the interval, unless `draws_too`."""
    value = float(np.clip(metric(view.exact), *metric.range))
    reading = Measurement(metric, value)
    if math.isnan(value):
        return reading
    if metric.baseline:
        reading = replace(reading, baseline=float(evaluated(metric.baseline, view.exact)))
    if metric.error_bound and view.exact.edges is not None:
        reading = replace(reading, error_bound=float(evaluated(metric.error_bound, view.exact)) or None)
    if metric.parts:
        part, whole = map(float, metric.parts(view.exact))
        reading = replace(reading, parts=(part, whole))
        if view.squares is not None:
            part_squares, whole_squares = map(float, metric.parts(view.squares))
            size = intervals.proportion_size((part, whole), (part_squares, whole_squares))
            reading = replace(reading, size=size)
    elif metric.per_auc and view.auc_variance is not None:
        reading = replace(reading, variance=metric.per_auc**2 * view.auc_variance)
    by_formula = reading.size is not None or reading.variance is not None or metric.style == "count"
    own = None if by_formula and not draws_too else view.own
    if own is not None or view.paired is not None:
        # Merging cells moves a metric a little; its replicates are moved back.
        shift = 0 if view.coarse is view.exact else value - metric(view.coarse)
        draws = None if own is None else metric(own) + shift
        paired = draws if view.paired is own else None if view.paired is None else metric(view.paired) + shift
        reading = replace(reading, draws=draws, paired=paired)
    return replace(reading, p_value=_against_baseline(reading, view)) if metric.tested else reading


def _against_baseline(reading: Measurement, view: Resampled[Any]) -> float:
    metric = reading.metric
    assert metric.baseline and reading.baseline is not None
    if reading.size is not None:
        return significance.binomial_tail(reading.value * reading.size, reading.size, reading.baseline)
    if reading.variance is not None:
        error = math.sqrt(reading.variance)
    elif reading.draws is not None:
        error = significance.standard_error(reading.draws - evaluated(metric.baseline, view.own))
    else:
        return math.nan
    gain = (reading.value - reading.baseline) * (1 if metric.better == "higher" else -1)
    half = significance.two_sided(gain, error) / 2
    return half if gain > 0 else 1 - half


def averaged(readings: Sequence[Measurement], support: Resampled[Floats], equally: bool) -> Measurement:
    """The mean over the classes that occur in the truth, equally or by their mass."""
    metric = readings[0].metric
    # Leaving out a class that is never predicted would flatter the model, so its precision counts as 0.
    fill = 0 if metric.name in ("precision", "npv") else np.nan

    def mean(values: Sequence[Floats | float | None], mass: Floats | None) -> Any:
        if mass is None:
            return None
        shape = mass.shape[:-1]
        stack = np.stack([np.full(shape, np.nan) if value is None else value for value in values], -1)
        weight = np.sign(mass) if equally else mass
        terms = np.where(weight > 0, np.nan_to_num(stack, nan=fill) * weight, 0)
        return evaluated(lambda total: terms.sum(-1) / total, weight.sum(-1))

    return Measurement(
        metric,
        float(mean([r.value for r in readings], support.exact)),
        draws=mean([r.draws for r in readings], support.own),
        paired=mean([r.paired for r in readings], support.paired),
        baseline=mean([r.baseline for r in readings], support.exact) if metric.baseline else None,
        error_bound=float(mean([r.error_bound or 0.0 for r in readings], support.exact)) or None,
    )
