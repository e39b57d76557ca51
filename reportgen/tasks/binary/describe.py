"""Makes a binary model's details: its curves, its tables, and what its use cases come to."""

from collections.abc import Mapping

import numpy as np

from reportgen.config import Config, UseCase
from reportgen.dataset.rows import ModelFacts
from reportgen.evaluation.reliability import reliability_curves
from reportgen.evaluation.resampled import Resampled
from reportgen.metrics import Registry, search
from reportgen.metrics.stakes import total_cost, value_found
from reportgen.record.estimates import Key
from reportgen.summaries.scores import ScoreTable
from reportgen.tasks.binary import curves
from reportgen.tasks.binary.choices import with_outcome
from reportgen.tasks.binary.details import BinaryDetail, Cheapest, Explorer
from reportgen.tasks.binary.stakes import ByUseCase
from reportgen.tasks.binary.thresholds import ModelThresholds

_NEARLY = 1.005  # times the least cost


def describe_labels(labels: ScoreTable, model: ModelFacts, thresholds: ModelThresholds) -> BinaryDetail:
    """A model that has only a prediction column."""
    return BinaryDetail(
        facts=model,
        curves=(),
        outputs=labels.distribution(),
        outputs_are="predicted classes",
        headline=(Key("accuracy"), Key("recall"), Key("precision"), Key("mcc")),
        watched=(Key("accuracy"), Key("recall"), Key("false_positive_rate")),
        beside_watched=(Key("precision"),),
        points=thresholds.shown,
    )


def describe_scores(
    table: Resampled[ScoreTable],
    model: ModelFacts,
    thresholds: ModelThresholds,
    config: Config,
    metrics: Registry,
    *,
    use_cases: ByUseCase,
    costs: Mapping[str, ScoreTable],
) -> BinaryDetail:
    level = config.intervals.level
    choices = [
        with_outcome(choice, case, use_cases[case.name], model, metrics)
        for choice, case in zip(thresholds.choices, config.use_cases, strict=True)
    ]
    explorer, swept = curves.threshold_sweep(table, model, thresholds, config.use_cases, metrics, costs)
    advised, slider = thresholds.with_advised(), explorer
    if advised.every != thresholds.every:
        slider, _ = curves.threshold_sweep(table, model, advised, config.use_cases, metrics, costs)
    drawn = [
        *curves.ranking_curves(table.coarse, model),
        *curves.roc_band(table, level),
        *curves.score_histograms(table, thresholds, model),
        *swept,
    ]
    lead = None
    if model.probability:
        by_model, flagging_everybody = curves.decision_curves(table.exact, model)
        drawn += [*reliability_curves(table, level), by_model, flagging_everybody]
        lead = curves.net_benefit_lead(by_model, flagging_everybody)
    outputs = table.exact.distribution() if config.history or config.samples else table.coarse.distribution()
    recall, precision = Key("recall", thresholds.headline), Key("precision", thresholds.headline)
    at_stake = _at_stake(config.use_cases[0]) if config.use_cases else []
    overall = Key("brier" if model.probability else "average_precision")
    return BinaryDetail(
        facts=model,
        curves=tuple(drawn),
        outputs=outputs if model.sign > 0 else outputs.mirrored(),
        outputs_are="scores",
        headline=(Key("roc_auc"), recall, precision, at_stake[0] if at_stake else overall),
        watched=(Key("roc_auc"), recall, Key("false_positive_rate", thresholds.headline)),
        beside_watched=(precision, *at_stake[:1]),
        points=thresholds.shown,
        suggested=thresholds.suggested,
        choices=tuple(choices),
        deciles=tuple(curves.deciles(table.exact, model)),
        explorer=slider,
        net_benefit_lead=lead,
        cheapest={
            case.name: _cheapest(explorer, case.name)
            for choice, case in zip(choices, config.use_cases, strict=True)
            if case.name in explorer.costs and not (choice.searched and search.is_decided_by_cost(case))
        },
    )


def _at_stake(case: UseCase) -> list[Key]:
    """The sums of money that a use case takes from the data's own columns."""
    named = [(value_found, case.value), (total_cost, search.has_row_costs(case))]
    return [Key(metric.name, case.name) for metric, is_named in named if is_named]


def _cheapest(explorer: Explorer, use_case: str) -> Cheapest:
    """The curve is flat there, so a threshold that is short to write is taken over one a shade cheaper."""
    costs = explorer.costs[use_case]
    nearly_least = np.flatnonzero(costs <= _NEARLY * costs.min()).tolist()
    position = min(nearly_least, key=lambda at: (len(explorer.thresholds[at]), costs[at]))
    return Cheapest(text=explorer.thresholds[position], cost=float(costs[position]))
