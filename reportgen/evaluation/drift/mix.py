"""The models' figures on today's rows, weighted so that their features have the earlier shares.

This is direct standardisation. It splits any metric, since the metric itself is computed again.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.arrays import Floats, Ints, Summary
from reportgen.dataset.rows import AnyRows, Dataset, Facts
from reportgen.evaluation import thin_data
from reportgen.evaluation.drift.shifts import FeatureShift
from reportgen.evaluation.evaluation import Evaluation
from reportgen.evaluation.evaluator import AnyEvaluator
from reportgen.evaluation.groups import FEWEST_ROWS
from reportgen.evaluation.segments.sampling import sampled
from reportgen.evaluation.wanted import Wanted
from reportgen.record.estimates import WHOLE
from reportgen.record.lookup import Estimates
from reportgen.summaries.weights import effective_size, weighted

_LARGEST_FACTOR = 20  # a bin that has shrunk more than this cannot stand for what it was
_MOST_UNMATCHED = 0.03  # of the earlier rows
_NO_WEIGHT = 1e-9  # for a kind of row that is new, since a weight must be over 0
_ROUNDS = 100
_CLOSE, _CLOSE_ENOUGH = 1e-4, 0.02  # the share of the mass that is in the wrong bin


def can_be_matched(shift: FeatureShift) -> bool:
    """Whether nearly every kind of row that there was is still there."""
    return float(np.sum(shift.before.shares - _within_reach(shift))) <= _MOST_UNMATCHED


def _within_reach(shift: FeatureShift) -> Floats:
    shares: Floats = np.minimum(shift.before.shares, _LARGEST_FACTOR * np.array(shift.now.shares))
    return shares


@dataclass(frozen=True)
class Reweighted:
    """The rows, without their groups, each weighted by the factors of its bins."""

    facts: Facts
    dataset: Dataset[AnyRows]
    factors: dict[int, Floats]  # by the feature's position

    def aggregate(self, summarize: Callable[[AnyRows], Summary]) -> Summary:
        return self.dataset.aggregate(partial(_summarize_reweighted, summarize, self.factors))


def _summarize_reweighted(
    summarize: Callable[[AnyRows], Summary], factors: dict[int, Floats], rows: AnyRows
) -> Summary:
    factor = np.ones(len(rows))
    for position, by_bin in factors.items():
        factor *= by_bin[rows.features[position]]
    weight = weighted(np.maximum(factor, _NO_WEIGHT), rows.weight)
    return summarize(replace(rows, weight=weight, groups=()))


def in_earlier_mix(
    evaluation: Evaluation, dataset: Dataset[AnyRows], shifts: Sequence[FeatureShift]
) -> Reweighted | None:
    """The rows, weighted to the earlier shares of these features, or of the first few if not all can be."""
    if not shifts:
        return None
    features = [shift.feature for shift in shifts]
    rows = sampled(dataset, evaluation.sizes[WHOLE], features, evaluation.config.seed)
    mass = weighted(np.ones(len(rows)), rows.weight)
    fewest = max(FEWEST_ROWS, _effective_rows(mass) / _LARGEST_FACTOR)
    count = len(shifts)
    while count:
        codes = rows.features[:count]
        if factors := rake(codes, mass, targets=[_within_reach(shift) for shift in shifts[:count]]):
            factor = np.prod([by_bin[own] for by_bin, own in zip(factors, codes, strict=True)], axis=0)
            if _effective_rows(mass * factor) >= fewest:
                by_position = dict(zip(map(dataset.facts.features.index, features), factors, strict=False))
                return Reweighted(replace(dataset.facts, groupings=()), dataset, by_position)
        count //= 2
    return None


def _effective_rows(weights: Floats) -> float:
    return float(effective_size(weights.sum(-1), (weights**2).sum(-1)))


def rake(codes: Sequence[Ints], mass: Floats, *, targets: Sequence[Floats]) -> list[Floats] | None:
    """A factor for each bin of each feature, whose products give every feature its target shares.

    This is iterative proportional fitting (Deming and Stephan, 1940).
    """
    factors: list[Floats] = [np.ones(len(target)) for target in targets]
    weights = mass / mass.sum()
    for _ in range(_ROUNDS):
        misplaced = 0.0
        for own, target, by_bin in zip(codes, targets, factors, strict=True):
            wanted, shares = target / target.sum(), np.bincount(own, weights, len(target))
            step = np.divide(wanted, shares, out=np.ones(len(target)), where=shares > 0)
            misplaced = max(misplaced, np.abs(wanted - shares).sum() / 2)
            by_bin *= step
            weights = weights * step[own]
        if misplaced < _CLOSE:
            break
    return factors if misplaced < _CLOSE_ENOUGH else None


def measured_again(
    evaluation: Evaluation, dataset: Dataset[AnyRows], evaluator: type[AnyEvaluator]
) -> Estimates:
    """The models' estimates on the reweighted rows, at the thresholds that they have on the real ones."""
    config, models = evaluation.config, evaluation.models
    wanted = Wanted(metrics=evaluation.metrics, model_count=len(models), requests=(), compare=False)
    kept = [replace(one, searched=True) for one in evaluation.choices if one.searched or one.chosen_on]
    whole = next(evaluator(config, wanted, dataset, kept).measure())
    size = replace(whole.size, clusters=evaluation.clusters)
    measured = thin_data.prepared(whole, size, config.intervals, dataset.facts.block_days)
    # A queue has as many places for light rows as for heavy ones, so weights cannot show another mix in it.
    queues = {case.name for case in config.use_cases if case.top}
    return Estimates(
        measurement.estimate(model.name, key, WHOLE, evaluation.level)
        for model, measurements in zip(models, measured.models, strict=True)
        for key, measurement in measurements.items()
        if key.threshold not in queues
    )
