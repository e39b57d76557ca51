"""The threshold that a use case asks for, and how much choosing it flatters its estimates."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.config import Costs, UseCase
from reportgen.metrics.metric import Formula, Metric, evaluated
from reportgen.metrics.registry import Registry
from reportgen.summaries.counts import Confusion
from reportgen.summaries.scores import ScoreTable

SLACK = 1e-12  # relative: rounding must not break a tie, nor fail a limit that is met exactly


def cost(confusion: Confusion, costs: Costs) -> Floats:
    """The cost of the errors, per row."""
    return (costs.fp * confusion.fp + costs.fn * confusion.fn) / confusion.total


def odds(thresholds: Floats | float) -> Floats:
    return evaluated(lambda t: np.where(t < 1, t / (1 - t), np.nan), np.asarray(thresholds, float))


def sweep(table: ScoreTable, *, with_odds: bool) -> Confusion:
    """The counts with each observed score as the threshold."""
    confusion = table.confusion(slice(0, len(table)))
    return replace(confusion, odds=odds(table.scores)) if with_odds else confusion


def choose(confusion: Confusion, use_case: UseCase, metrics: Registry) -> tuple[Ints, Bools]:
    """The best cell along the last axis, and whether it meets the goal. Where none does, the nearest."""
    objective, *tie_breakers = _criteria(confusion, use_case, metrics)
    candidates, least = _least(objective, np.ones(confusion.tp.shape, bool))
    for criterion in tie_breakers:
        candidates, _ = _least(criterion, candidates)
    highest = candidates.shape[-1] - 1 - candidates[..., ::-1].argmax(-1)
    has_limits = use_case.at_least or use_case.at_most
    return highest, least == 0 if has_limits else np.isfinite(least)


def _criteria(confusion: Confusion, use_case: UseCase, metrics: Registry) -> list[Floats]:
    """What to make least, and then what breaks its ties."""
    if use_case.costs:
        return [cost(confusion, use_case.costs)]
    if use_case.maximize:
        return [-metrics[use_case.maximize](confusion)]
    shortfall = _shortfall(confusion, use_case, metrics)
    if all(metrics[name].limits_misses for name in (*use_case.at_least, *use_case.at_most)):
        return [shortfall, confusion.fp, confusion.fn]
    return [shortfall, confusion.fn, confusion.fp]


def _least(criterion: Floats, candidates: Bools) -> tuple[Bools, Floats]:
    """The candidates at which a criterion is least, and that least value. Undefined counts as infinite."""
    values = np.where(candidates & ~np.isnan(criterion), criterion, np.inf)
    least = values.min(-1, keepdims=True)
    return candidates & (values <= least + SLACK * np.abs(least)), least[..., 0]


def _shortfall(confusion: Confusion, use_case: UseCase, metrics: Registry) -> Floats:
    """How far the limits are missed in all. A limit above 1, which is a count, is missed by a share of it."""
    total = np.zeros(confusion.tp.shape)
    for limits, sign in ((use_case.at_least, 1), (use_case.at_most, -1)):
        for name, limit in limits.items():
            missed_by = sign * (limit - metrics[name](confusion))
            met = missed_by <= _rounding_error(metrics[name], limit)
            total += np.where(met, 0, missed_by / max(1, abs(limit)))
    return total


def _rounding_error(metric: Metric, limit: float) -> float:
    """How far rounding alone can put a metric of the confusion matrix from a limit that it meets exactly."""
    lowest, _ = metric.range
    # A metric that can be negative is a difference of shares, whose rounding does not shrink near 0.
    scale = max(abs(limit), 1) if lowest < 0 else abs(limit)
    return SLACK * scale


def optimism(
    original: Confusion,
    replicates: Confusion,
    use_case: UseCase,
    metrics: Registry,
    formulas: Sequence[Formula],
) -> list[float]:
    """How much higher each formula is in the replicate that chose a threshold than in the data.

    This is the bootstrap estimate of optimism (Efron, 1983).
    """
    prices = np.broadcast_to(original.odds, original.tp.shape)

    def excess(cells: Ints) -> Floats:
        """(formulas, replicates), with each replicate at its own cell."""
        each = np.arange(len(cells))
        apparent = replace(replicates.each(lambda counts: counts[each, cells]), odds=prices[cells])
        tested = replace(original.each(lambda counts: counts[cells]), odds=prices[cells])
        return np.array([evaluated(formula, apparent) - evaluated(formula, tested) for formula in formulas])

    chosen, _ = choose(replicates, use_case, metrics)
    chosen_on_data, _ = choose(original, use_case, metrics)
    # The excess at one threshold for all replicates is simulation noise, not optimism.
    gains = excess(chosen) - excess(np.full_like(chosen, chosen_on_data))
    defined = np.count_nonzero(~np.isnan(gains), 1)
    return list(np.nansum(gains, 1) / np.maximum(1, defined))
