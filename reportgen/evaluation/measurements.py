"""A metric's value in one summary, with what its interval and its comparisons need."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np

from reportgen.arrays import Floats, Summary
from reportgen.metrics import Metric, intervals, significance
from reportgen.metrics.metric import evaluated
from reportgen.record.estimates import Estimate, Key, Scope, known
from reportgen.summaries.scores import ScoreTable

Derived = TypeVar("Derived")


@dataclass(frozen=True, kw_only=True)
class Resampled(Generic[Summary]):
    """A summary with its bootstrap replicates, which lie along a leading axis."""

    exact: Summary
    coarse: Summary  # what the replicates were drawn from
    replicates: Summary | None  # for its own interval
    paired: Summary | None  # replicates that share their draws with the other models'
    squares: Summary | None = None  # with squared weights; None where no formula applies, as for clusters
    auc_variance: float | None = None  # DeLong's, for a score table

    def map(self, derive: Callable[[Summary], Derived]) -> "Resampled[Derived]":
        """Another summary, derived from each form of this one. Forms that are one object stay so."""
        derived: dict[int, Derived] = {}

        def once(form: Summary) -> Derived:
            if id(form) not in derived:
                derived[id(form)] = derive(form)
            return derived[id(form)]

        return Resampled(
            exact=once(self.exact),
            coarse=once(self.coarse),
            replicates=None if self.replicates is None else once(self.replicates),
            paired=None if self.paired is None else once(self.paired),
            squares=None if self.squares is None else once(self.squares),
        )


class Interval(NamedTuple):
    lower: float | None = None
    upper: float | None = None
    method: str | None = None

    @classmethod
    def of(
        cls, ends: tuple[float, float], method: str, within: tuple[float, float] = (-math.inf, math.inf)
    ) -> "Interval":
        """Cut to a range. One that has no width would claim certainty, so it is not estimable."""
        lower, upper = max(ends[0], within[0]), min(ends[1], within[1])
        if not upper - lower > 1e-12 * max(abs(lower), abs(upper)):
            return cls(method="not estimable")
        return cls(lower + 0.0, upper + 0.0, method)  # adding 0 turns -0.0 into 0.0


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """An estimate before it is given its interval and its address."""

    metric: Metric
    value: float  # NaN where undefined
    replicates: Floats | None = None
    paired: Floats | None = None
    size: float | None = None  # a proportion's effective denominator
    variance: float | None = None  # DeLong's
    numerator: float | None = None
    denominator: float | None = None
    baseline: float | None = None
    p_value: float | None = None
    error_bound: float | None = None

    def interval(self, level: float) -> Interval:
        metric = self.metric
        if metric.is_count or math.isnan(self.value):
            return Interval()
        if self.size is not None:
            return Interval.of(intervals.wilson(self.value, self.size, level), "Wilson", metric.range)
        if self.variance is not None:
            return Interval.of(intervals.normal(self.value, self.variance, level), "DeLong", metric.range)
        if self.replicates is not None:
            return Interval.of(intervals.percentile(self.replicates, level), "bootstrap", metric.range)
        return Interval()

    def estimate(self, model: str | None, key: Key, scope: Scope, level: float) -> Estimate:
        interval = self.interval(level)
        return Estimate(
            model,
            *key,
            *scope,
            value=known(self.value),
            lower=interval.lower,
            upper=interval.upper,
            undefined=self.metric.undefined if math.isnan(self.value) else None,
            method=interval.method,
            numerator=self.numerator,
            denominator=self.denominator,
            baseline=known(self.baseline),
            p_value=known(self.p_value),
            error_bound=known(self.error_bound),
        )


Measurements: TypeAlias = dict[Key, Measurement]


def measure(metric: Metric, summary: Resampled[Summary], *, for_average: bool = False) -> Measurement:
    """Apply a metric. Where a formula gives its interval, it keeps replicates only `for_average`."""
    exact = summary.exact
    found = Measurement(metric=metric, value=float(np.clip(metric(exact), *metric.range)))
    if math.isnan(found.value):
        return found
    if metric.baseline:
        found = replace(found, baseline=float(evaluated(metric.baseline, exact)))
    if metric.error_bound and isinstance(exact, ScoreTable) and exact.edges is not None:
        found = replace(found, error_bound=float(evaluated(metric.error_bound, exact)) or None)
    found = _with_formula_terms(found, summary)
    by_formula = found.size is not None or found.variance is not None or metric.is_count
    found = _with_replicates(found, summary, own=for_average or not by_formula)
    if metric.tested:
        found = replace(found, p_value=_test_against_baseline(found, summary))
    return found


def _with_formula_terms(found: Measurement, summary: Resampled[Summary]) -> Measurement:
    """What Wilson's or DeLong's interval needs, where one of them applies."""
    metric = found.metric
    if metric.parts:
        part, whole = map(float, metric.parts(summary.exact))
        size = None
        if summary.squares is not None:
            part_squares, whole_squares = map(float, metric.parts(summary.squares))
            size = intervals.proportion_size((part, whole), (part_squares, whole_squares))
        return replace(found, numerator=part, denominator=whole, size=size)
    if metric.per_auc and summary.auc_variance is not None:
        return replace(found, variance=metric.per_auc**2 * summary.auc_variance)
    return found


def _with_replicates(found: Measurement, summary: Resampled[Summary], *, own: bool) -> Measurement:
    metric = found.metric
    drawn = summary.replicates if own else None
    if drawn is None and summary.paired is None:
        return found
    # Merging cells moves a metric a little; its replicates are moved back.
    shift = 0 if summary.coarse is summary.exact else found.value - metric(summary.coarse)
    replicates = paired = None
    if drawn is not None:
        replicates = metric(drawn) + shift
    if summary.paired is drawn:
        paired = replicates
    elif summary.paired is not None:
        paired = metric(summary.paired) + shift
    return replace(found, replicates=replicates, paired=paired)


def _test_against_baseline(found: Measurement, summary: Resampled[Summary]) -> float:
    """The one-sided p-value for beating the baseline."""
    metric = found.metric
    assert metric.baseline and found.baseline is not None
    if found.size is not None:
        return significance.binomial_tail(found.value * found.size, found.size, found.baseline)
    if found.variance is not None:
        error = math.sqrt(found.variance)
    elif found.replicates is not None:
        error = significance.standard_error(found.replicates - evaluated(metric.baseline, summary.replicates))
    else:
        return math.nan
    gain = found.value - found.baseline if metric.better == "higher" else found.baseline - found.value
    one_tail = significance.two_sided(gain, error) / 2
    return one_tail if gain > 0 else 1 - one_tail


def averaged(by_class: Sequence[Measurement], support: Resampled[Floats], *, equally: bool) -> Measurement:
    """The mean over the classes that occur in the truth, equally or by their mass."""
    metric = by_class[0].metric
    if_undefined = 0 if metric.zero_when_undefined else np.nan

    def mean(values: Sequence[Floats | float | None], mass: Floats) -> Floats:
        undefined = np.full(mass.shape[:-1], np.nan)
        stacked = np.stack([undefined if value is None else value for value in values], -1)
        weight = np.sign(mass) if equally else mass
        terms = np.where(weight > 0, np.nan_to_num(stacked, nan=if_undefined) * weight, 0)
        return evaluated(lambda total: terms.sum(-1) / total, weight.sum(-1))

    replicates = paired = baseline = None
    if support.replicates is not None:
        replicates = mean([one.replicates for one in by_class], support.replicates)
    if support.paired is not None:
        paired = mean([one.paired for one in by_class], support.paired)
    if metric.baseline:
        baseline = float(mean([one.baseline for one in by_class], support.exact))
    return Measurement(
        metric=metric,
        value=float(mean([one.value for one in by_class], support.exact)),
        replicates=replicates,
        paired=paired,
        baseline=baseline,
        error_bound=float(mean([one.error_bound or 0.0 for one in by_class], support.exact)) or None,
    )
