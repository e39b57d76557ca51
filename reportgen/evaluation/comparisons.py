"""Paired differences between models."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Additive, Bools, Floats
from reportgen.evaluation.measurements import Interval, Measurement, Measurements
from reportgen.metrics import intervals, significance
from reportgen.record.estimates import Agreement, Comparison, Scope, known
from reportgen.summaries.weights import Weights


class Pairing(NamedTuple):
    """Two models, by position, and the thresholds at which they are compared."""

    model: int
    versus: int
    threshold: float | None = None
    versus_threshold: float | None = None

    @property
    def models(self) -> tuple[int, int]:
        return self.model, self.versus


@dataclass(frozen=True)
class WhoIsRight(Additive):
    """Rows by which of two models is right: neither, only the second, only the first, and both."""

    mass: Floats
    squares: Floats

    @classmethod
    def of(cls, first: Bools, second: Bools, weights: Weights) -> "WhoIsRight":
        mass, squares = weights.totals(2 * first.view(np.int8) + second, 4)
        return cls(mass, squares)

    def mcnemar(self) -> float:
        """The p-value, from the rows on which the two differ, at their effective number."""
        mass, squares = self.mass[1:3], self.squares[1:3]
        only_second, only_first = mass * mass.sum() / (squares.sum() or 1)
        return significance.mcnemar(only_first, only_second)


@dataclass(frozen=True, kw_only=True)
class Contrasts:
    """The comparisons to make in one scope, and what they need beyond each model's measurements."""

    who_is_right: Mapping[Pairing, WhoIsRight]
    use_cases: Mapping[Pairing, str | None] = field(default_factory=dict)  # where a pairing is for one
    auc_variances: Mapping[tuple[int, int], float] = field(default_factory=dict)  # of differences


def compare(
    models: Sequence[Measurements],
    contrasts: Contrasts,
    *,
    names: Sequence[str],
    scope: Scope,
    level: float,
    independent: bool,
) -> Iterator[Comparison]:
    """Each pairing's differences. A metric that needs no threshold is compared once for two models."""
    compared = set()
    for pairing, who_is_right in contrasts.who_is_right.items():
        auc_variance = contrasts.auc_variances.get(pairing.models)
        for key, ours in models[pairing.model].items():
            metric = ours.metric
            if metric.needs_threshold and key.threshold == pairing.threshold:
                their_threshold, use_case = pairing.versus_threshold, contrasts.use_cases.get(pairing)
            elif not metric.needs_threshold and pairing.models not in compared:
                their_threshold = use_case = None
            else:
                continue
            theirs = models[pairing.versus].get(key._replace(threshold=their_threshold))
            if theirs is None:
                continue
            difference = float(_difference(ours.value, theirs.value))
            if metric.per_auc and auc_variance is not None:
                interval, p_value = _by_delong(difference, metric.per_auc**2 * auc_variance, level)
            elif metric.mcnemar and independent:
                interval, _ = _by_bootstrap(difference, ours, theirs, level, "bootstrap, McNemar")
                p_value = who_is_right.mcnemar()
            else:
                interval, p_value = _by_bootstrap(difference, ours, theirs, level, "bootstrap")
            yield Comparison(
                names[pairing.model],
                *key,
                *scope,
                versus=names[pairing.versus],
                versus_threshold=their_threshold,
                use_case=use_case,
                difference=known(difference),
                lower=interval.lower,
                upper=interval.upper,
                method=interval.method,
                p_value=known(p_value),
            )
        compared.add(pairing.models)


def _difference(ours: Floats | float, theirs: Floats | float) -> Floats:
    """The same weights summed in another order differ by rounding, which a test would take for evidence."""
    difference = np.subtract(ours, theirs)
    return np.where(np.abs(difference) <= 1e-12 * np.abs(ours), 0.0, difference)


def _by_delong(difference: float, variance: float, level: float) -> tuple[Interval, float]:
    interval = Interval.of(intervals.normal(difference, variance, level), "DeLong")
    return interval, significance.two_sided(difference, math.sqrt(variance))


def _by_bootstrap(
    difference: float, ours: Measurement, theirs: Measurement, level: float, method: str
) -> tuple[Interval, float]:
    replicates = None
    if ours.paired is not None and theirs.paired is not None:
        replicates = _difference(ours.paired, theirs.paired)
    interval = Interval.of(intervals.percentile(replicates, level), method)
    return interval, significance.two_sided(difference, significance.standard_error(replicates))


def adjusted(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """With Holm's adjustment, over the rival models and the groups of a slice."""
    families = defaultdict(list)
    for position, comparison in enumerate(comparisons):
        families[comparison.model, comparison.key, comparison.slice].append(position)
    result = list(comparisons)
    for members in families.values():
        p_values = [comparisons[position].p_value for position in members]
        for position, p_adjusted in zip(members, significance.holm(p_values), strict=True):
            result[position] = replace(comparisons[position], p_adjusted=known(p_adjusted))
    return result


def agreements(contrasts: Contrasts, names: Sequence[str]) -> Iterator[Agreement]:
    for pairing, who_is_right in contrasts.who_is_right.items():
        neither, only_versus, only_model, both = who_is_right.mass.tolist()
        yield Agreement(
            model=names[pairing.model],
            versus=names[pairing.versus],
            threshold=pairing.threshold,
            versus_threshold=pairing.versus_threshold,
            both=both,
            only_model=only_model,
            only_versus=only_versus,
            neither=neither,
        )
