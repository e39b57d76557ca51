"""The thresholds at which a binary model is judged."""

from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, ROUND_HALF_EVEN, Context

import numpy as np

from reportgen import formatting
from reportgen.arrays import Floats
from reportgen.config import Config, UseCase
from reportgen.dataset.rows import ModelFacts
from reportgen.evaluation.measurements import Resampled
from reportgen.metrics import family, search
from reportgen.metrics.metric import Formula
from reportgen.record.estimates import Choice, known
from reportgen.summaries.counts import Confusion
from reportgen.summaries.scores import ScoreTable

DEFAULT_THRESHOLDS = (0.2, 0.5, 0.8)


def cuts(thresholds: Floats | list[float] | float, model: ModelFacts) -> Floats:
    """Thresholds in the scores' own precision, so that a float32 score of 0.7 meets 0.7."""
    with np.errstate(over="ignore"):
        return np.asarray(thresholds, np.float32 if model.single_precision else float).astype(float)


def _listed(config: Config, index: int, model: ModelFacts) -> tuple[float, ...]:
    return config.models[index].thresholds or config.thresholds or DEFAULT_THRESHOLDS * model.probability


def fixed_thresholds(config: Config, index: int, model: ModelFacts) -> list[float]:
    """Those known before any score is seen."""
    named = [*(case.threshold for case in config.use_cases), *(gate.threshold for gate in config.gates)]
    return [*_listed(config, index, model), *(threshold for threshold in named if threshold is not None)]


def is_priced(case: UseCase) -> bool:
    return "net_benefit" in (case.maximize, *case.at_least, *case.at_most)


def printable(table: ScoreTable, cell: int, model: ModelFacts) -> float:
    """The threshold of fewest digits, from three, that flags this cell and not the one below."""
    score, below = float(table.scores[cell]), table.highest[cell - 1] if cell else -np.inf
    for digits in range(3, 17):
        for rounding in (ROUND_HALF_EVEN, ROUND_FLOOR):
            short = float(Context(digits, rounding).create_decimal_from_float(score))
            if below < cuts(short, model) <= score:
                return short
    return score


@dataclass(frozen=True)
class ModelThresholds:
    """None stands for the prediction column."""

    shown: dict[float | None, str]
    listed: tuple[float | None, ...]
    every: tuple[float | None, ...]  # also those that only a gate names
    headline: float | None
    choices: tuple[Choice, ...]

    @property
    def thresholds(self) -> list[float]:
        return [threshold for threshold in self.every if threshold is not None]


def find_points(config: Config, index: int, model: ModelFacts, table: ScoreTable | None) -> ModelThresholds:
    if table is None:
        return ModelThresholds({None: "prediction"}, (None,), (None,), None, ())
    texts: dict[float, str] = {}

    def observed(cell: int) -> float:
        score = float(table.scores[cell])
        threshold = float(str(np.float32(score))) if model.single_precision else score + 0.0
        texts[threshold] = formatting.exact(printable(table, cell, model))
        return threshold

    def choose(case: UseCase) -> Choice:
        if case.threshold is not None:
            return Choice(case.name, model.name, case.threshold, case.threshold, False, {})
        cell, met = search.choose(search.sweep(table, model.probability and is_priced(case)), case)
        threshold = observed(int(cell))
        return Choice(case.name, model.name, threshold if met else None, threshold, True, {})

    listed = _listed(config, index, model)
    if not listed:
        quartiles = table.distribution().quantiles(np.array([0.25, 0.5, 0.75]))
        listed = tuple(observed(cell) for cell in np.unique(np.searchsorted(table.scores, quartiles)))
    choices = tuple(map(choose, config.use_cases))
    chosen = [choice.nearest for choice in choices if choice.nearest is not None]
    fixed = fixed_thresholds(config, index, model)
    texts |= {threshold: formatting.exact(threshold) for threshold in fixed}
    shown: dict[float | None, str] = {threshold: texts[threshold] for threshold in sorted({*listed, *chosen})}
    if model.has_prediction:
        shown[None] = "prediction"
    headline = chosen[0] if chosen else 0.5 if 0.5 in listed else listed[0]
    return ModelThresholds(shown, listed, tuple(dict.fromkeys([*shown, *fixed])), headline, choices)


def confusion_at(table: ScoreTable, thresholds: Floats | float, model: ModelFacts) -> Confusion:
    confusion = table.at(cuts(thresholds, model))
    return replace(confusion, odds=search.odds(thresholds)) if model.probability else confusion


def appraised(choice: Choice, case: UseCase, view: Resampled[ScoreTable], model: ModelFacts) -> Choice:
    """With its costs and, where the threshold was searched for, its figures corrected for optimism."""
    assert choice.nearest is not None
    confusion, costs = confusion_at(view.exact, choice.nearest, model), case.costs
    formulas: list[Formula] = [
        *family(Confusion),
        lambda c: search.cost(c, costs) if costs else c.tp * np.nan,
    ]
    if costs:
        nobody, everybody = search.cost(view.exact.at(np.array([np.inf, -np.inf])), costs)
        cost = known(search.cost(confusion, costs))
        choice = replace(
            choice, cost=cost, cost_flagging_nobody=known(nobody), cost_flagging_everybody=known(everybody)
        )
    if not choice.searched or view.own is None:
        return choice
    original, replicates = (search.sweep(table, model.probability) for table in (view.coarse, view.own))
    *excesses, cost_excess = search.optimism(original, replicates, case, formulas)
    corrected = {
        metric.name: known(np.clip(metric(confusion) - excess, *metric.range))
        for metric, excess in zip(family(Confusion), excesses, strict=True)
    }
    cost_corrected = None if choice.cost is None else known(max(choice.cost - cost_excess, 0))
    return replace(choice, corrected=corrected, cost_corrected=cost_corrected)
