"""The threshold that a use case asks for, and how much choosing it flatters its figures."""

from dataclasses import replace

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.config import Costs, UseCase
from reportgen.metrics import METRICS
from reportgen.metrics.metric import Formula, evaluated
from reportgen.summaries.counts import Confusion
from reportgen.summaries.scores import ScoreTable

_LIMITS_ON_MISSES = {"recall", "fn", "npv"}
SLACK = 1e-12  # rounding must not break a tie, nor fail a limit that is met exactly


def cost(confusion: Confusion, costs: Costs) -> Floats:
    """Per row."""
    return (costs.fp * confusion.fp + costs.fn * confusion.fn) / confusion.total


def odds(thresholds: Floats | float) -> Floats:
    return evaluated(lambda t: np.where(t < 1, t / (1 - t), np.nan), np.asarray(thresholds, float))


def sweep(table: ScoreTable, probability: bool) -> Confusion:
    """The counts with each observed score as the threshold."""
    confusion = table.confusion(slice(0, len(table)))
    return replace(confusion, odds=odds(table.scores)) if probability else confusion


def choose(confusion: Confusion, use_case: UseCase) -> tuple[Ints, Bools]:
    """The best cell along the last axis, and whether it meets the goal. Where none does, the nearest."""
    if use_case.costs:
        ranks = [cost(confusion, use_case.costs)]
    elif use_case.maximize:
        ranks = [-METRICS[use_case.maximize](confusion)]
    else:
        fewest_alarms_first = {*use_case.at_least, *use_case.at_most} <= _LIMITS_ON_MISSES
        errors = [confusion.fp, confusion.fn]
        ranks = [_shortfall(confusion, use_case), *(errors if fewest_alarms_first else errors[::-1])]
    candidates: Bools = np.ones(confusion.tp.shape, bool)
    leasts = []
    for rank in ranks:
        rank = np.where(candidates & ~np.isnan(rank), rank, np.inf)
        leasts.append(rank.min(-1, keepdims=True))
        candidates &= rank <= leasts[-1] + SLACK * np.abs(leasts[-1])
    highest = confusion.tp.shape[-1] - 1 - candidates[..., ::-1].argmax(-1)
    best = leasts[0][..., 0]
    return highest, (best == 0 if use_case.at_least or use_case.at_most else np.isfinite(best))


def _shortfall(confusion: Confusion, use_case: UseCase) -> Floats:
    total = np.zeros(confusion.tp.shape)
    for limits, sign in ((use_case.at_least, 1), (use_case.at_most, -1)):
        for name, limit in limits.items():
            short = sign * (limit - METRICS[name](confusion)) / max(1, abs(limit))
            total += np.where(short <= SLACK, 0, short)
    return total


def optimism(
    original: Confusion, replicates: Confusion, use_case: UseCase, formulas: list[Formula]
) -> list[float]:
    """Efron's: how much better each figure is in the replicate that chose a threshold than in the data."""
    prices = np.broadcast_to(original.odds, original.tp.shape)

    def gaps(cells: Ints) -> Floats:
        rows = np.arange(len(cells))
        apparent = replace(replicates.each(lambda counts: counts[rows, cells]), odds=prices[cells])
        tested = replace(original.each(lambda counts: counts[cells]), odds=prices[cells])
        return np.array([evaluated(formula, apparent) - evaluated(formula, tested) for formula in formulas])

    chosen, _ = choose(replicates, use_case)
    # The gap at one threshold for all replicates is simulation noise, not optimism.
    flattery = gaps(chosen) - gaps(np.full_like(chosen, choose(original, use_case)[0]))
    return list(np.nansum(flattery, 1) / np.maximum(1, np.count_nonzero(~np.isnan(flattery), 1)))
