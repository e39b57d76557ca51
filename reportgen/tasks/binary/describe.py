"""Makes a binary model's details: its curves, its tables, and what its use cases come to."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.config import Config, UseCase
from reportgen.dataset.rows import ModelFacts
from reportgen.evaluation.reliability import reliability_curves
from reportgen.evaluation.resampled import Resampled
from reportgen.metrics import Registry, search
from reportgen.metrics.metric import Formula
from reportgen.record.estimates import Key, known
from reportgen.record.use_cases import Choice
from reportgen.summaries.counts import Confusion
from reportgen.summaries.scores import ScoreTable
from reportgen.tasks.binary import curves
from reportgen.tasks.binary.details import BinaryDetail
from reportgen.tasks.binary.thresholds import ModelThresholds, confusion_at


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
) -> BinaryDetail:
    level = config.intervals.level
    choices = []
    for choice, case in zip(thresholds.choices, config.use_cases, strict=True):
        choice = _with_costs(choice, case, table.exact, model)
        if choice.searched:
            choice = _corrected(choice, case, table, model, metrics)
        choices.append(choice)
    explorer, swept = curves.threshold_sweep(table, model, thresholds, config.use_cases, metrics)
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
    return BinaryDetail(
        facts=model,
        curves=tuple(drawn),
        outputs=outputs if model.sign > 0 else outputs.mirrored(),
        outputs_are="scores",
        headline=(
            Key("roc_auc"),
            recall,
            precision,
            Key("brier" if model.probability else "average_precision"),
        ),
        watched=(Key("roc_auc"), recall, Key("false_positive_rate", thresholds.headline)),
        beside_watched=(precision,),
        points=thresholds.shown,
        suggested=thresholds.suggested,
        choices=tuple(choices),
        deciles=tuple(curves.deciles(table.exact, model)),
        explorer=explorer,
        net_benefit_lead=lead,
    )


def _with_costs(choice: Choice, case: UseCase, table: ScoreTable, model: ModelFacts) -> Choice:
    if not case.costs or choice.nearest is None:
        return choice
    nobody, everybody = search.cost(table.at(np.array([np.inf, -np.inf])), case.costs)
    return replace(
        choice,
        cost=known(search.cost(confusion_at(table, choice.nearest, model), case.costs)),
        cost_flagging_nobody=known(nobody),
        cost_flagging_everybody=known(everybody),
    )


def _corrected(
    choice: Choice, case: UseCase, table: Resampled[ScoreTable], model: ModelFacts, metrics: Registry
) -> Choice:
    """With its metrics and its cost corrected for the optimism of the search."""
    if table.replicates is None or choice.nearest is None:
        return choice
    family = metrics.family(Confusion)
    formulas: list[Formula] = [*family]
    if case.costs:
        formulas.append(partial(search.cost, costs=case.costs))
    original = search.sweep(table.coarse, with_odds=model.probability)
    replicates = search.sweep(table.replicates, with_odds=model.probability)
    optimism = search.optimism(original, replicates, case, metrics, formulas)
    counts = confusion_at(table.exact, choice.nearest, model)
    corrected = {
        metric.name: known(np.clip(metric(counts) - excess, *metric.range))
        for metric, excess in zip(family, optimism, strict=False)
    }
    cost_corrected = None if choice.cost is None else known(max(choice.cost - optimism[-1], 0))
    return replace(choice, corrected=corrected, cost_corrected=cost_corrected)
