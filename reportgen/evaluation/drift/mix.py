"""The models' figures on today's rows, weighted so that their features have the earlier shares.

This is direct standardisation. It splits any metric, since the metric itself is computed again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.dataset.rows import AlteredDataset, AnyRows, Dataset
from reportgen.evaluation import thin_data
from reportgen.evaluation.drift.shifts import FeatureShift
from reportgen.evaluation.evaluation import Evaluation
from reportgen.evaluation.evaluator import AnyEvaluator
from reportgen.evaluation.groups import FEWEST_ROWS
from reportgen.evaluation.subsample import drawing, gathered
from reportgen.evaluation.wanted import Wanted
from reportgen.record.estimates import WHOLE
from reportgen.record.lookup import Estimates
from reportgen.summaries.weights import effective_size, weighted

_LARGEST_FACTOR = 20  # a bin that has shrunk more than this cannot stand for what it was
_MOST_UNMATCHED = 0.03  # of the earlier rows
_NO_WEIGHT = 1e-9  # for a kind of row that is new, since a weight must be over 0
_ROUNDS = 100
_CONVERGED = 1e-4  # of the mass, in the wrong bin
_MOST_MISPLACED = 0.02  # likewise, after the last round


def can_be_matched(shift: FeatureShift) -> bool:
    """Whether nearly every kind of row that there was is still there."""
    return float(np.sum(shift.before.shares - _within_reach(shift))) <= _MOST_UNMATCHED


def _within_reach(shift: FeatureShift) -> Floats:
    shares: Floats = np.minimum(shift.before.shares, _LARGEST_FACTOR * np.array(shift.now.shares))
    return shares


def matching_factors(
    evaluation: Evaluation, dataset: Dataset[AnyRows], shifts: Sequence[FeatureShift]
) -> dict[int, Floats]:
    """A weight for each bin, by the feature's position, that brings back these features' earlier shares.

    Where not all can be matched together, the first half are tried, and so on.
    """
    if not shifts:
        return {}
    features = [shift.feature for shift in shifts]
    positions = [dataset.facts.features.index(feature) for feature in features]
    targets = [_within_reach(shift) for shift in shifts]
    draw = drawing(dataset.facts, evaluation.sizes[WHOLE], features, evaluation.config.seed)
    rows = gathered(dataset.aggregate(draw))
    mass = weighted(np.ones(len(rows)), rows.weight)
    fewest = max(FEWEST_ROWS, _effective_rows(mass) / _LARGEST_FACTOR)
    tried = len(shifts)
    while tried:
        codes = rows.features[:tried]
        factors = rake(codes, mass, targets=targets[:tried])
        if factors is not None:
            by_row = np.prod([by_bin[own] for by_bin, own in zip(factors, codes, strict=True)], axis=0)
            if _effective_rows(mass * by_row) >= fewest:
                return dict(zip(positions[:tried], factors, strict=True))
        tried //= 2
    return {}


def reweighted(dataset: Dataset[AnyRows], factors: Mapping[int, Floats]) -> Dataset[AnyRows]:
    """The rows, without their groups, each weighted by the factors of its bins."""
    return AlteredDataset(replace(dataset.facts, groupings=()), dataset, partial(_reweighted, factors))


def _reweighted(factors: Mapping[int, Floats], rows: AnyRows) -> AnyRows:
    by_row = np.ones(len(rows))
    for position, by_bin in factors.items():
        by_row *= by_bin[rows.features[position]]
    return replace(rows, weight=weighted(np.maximum(by_row, _NO_WEIGHT), rows.weight), groups=())


def _effective_rows(weights: Floats) -> float:
    return float(effective_size(weights.sum(-1), (weights**2).sum(-1)))


def rake(codes: Sequence[Ints], mass: Floats, *, targets: Sequence[Floats]) -> list[Floats] | None:
    """A factor for each bin of each feature, whose products give every feature its target shares.

    This is iterative proportional fitting (Deming and Stephan, 1940). None where no factors come close.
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
        if misplaced < _CONVERGED:
            break
    return factors if misplaced < _MOST_MISPLACED else None


def measured_again(
    evaluation: Evaluation, dataset: Dataset[AnyRows], evaluator: type[AnyEvaluator]
) -> Estimates:
    """The models' estimates on the reweighted rows, at the thresholds that they have on the real ones."""
    config, models = evaluation.config, evaluation.models
    wanted = Wanted(metrics=evaluation.metrics, model_count=len(models), requests=(), compare=False)
    # Only a searched choice is frozen, so one that came from another sample must pass for one.
    frozen = [replace(one, searched=True) for one in evaluation.choices if one.searched or one.chosen_on]
    whole = next(evaluator(config, wanted, dataset, frozen).measure())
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
