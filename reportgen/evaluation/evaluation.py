"""Every model on every scope, and all that follows from those estimates."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from reportgen.config import Config
from reportgen.dataset.rows import Dataset, Facts, Grouping, RowCounts, Rows
from reportgen.evaluation import comparisons, groups
from reportgen.evaluation.changes import Change, Drift, changes_since, drift_since, profile
from reportgen.evaluation.details import BinaryDetail, Detail
from reportgen.evaluation.evaluator import Evaluator, ScopeMeasurements
from reportgen.evaluation.measurements import Measurement
from reportgen.evaluation.scopes import Scopes
from reportgen.metrics import METRICS, Registry, family
from reportgen.record.estimates import (
    WHOLE,
    Agreement,
    Choice,
    Comparison,
    Estimate,
    FoldMean,
    Gaps,
    GroupTest,
    Key,
    Profile,
    Scope,
)
from reportgen.record.history import History
from reportgen.record.lookup import Estimates
from reportgen.summaries.clusters import Clusters
from reportgen.summaries.weights import Size


@dataclass(frozen=True)
class Evaluation:
    config: Config
    facts: Facts
    metrics: Registry  # those that this run knows, by name
    bounded: bool  # the summaries were, so ranking metrics have an error bound
    clusters: int | None
    estimates: Estimates
    models: tuple[Detail, ...]
    sizes: Mapping[Scope, Size]
    choices: tuple[Choice, ...]
    comparisons: tuple[Comparison, ...]
    agreements: tuple[Agreement, ...]
    group_tests: tuple[GroupTest, ...]
    gaps: tuple[Gaps, ...]
    fold_means: tuple[FoldMean, ...]
    profiles: tuple[Profile, ...]
    history: History
    changes: tuple[Change, ...]  # since the run before this one
    drift: Drift | None

    @property
    def model(self) -> Detail:
        """The one under review."""
        return self.models[0]

    @property
    def level(self) -> float:
        return self.config.intervals.level

    def estimate(self, metric: str, threshold: float | None = None, label: str | None = None) -> Estimate:
        """Of the model under review, or of the data."""
        key = Key(metric, threshold, label)
        return self.estimates.get(None, key) or self.estimates[self.model.name, key]

    def groupings(self, kind: str) -> list[Grouping]:
        return [grouping for grouping in self.facts.groupings if grouping.kind == kind]

    def too_few(self, figure: Estimate) -> bool:
        """Whether a group's figure rests on too few rows to be judged."""
        return figure.scope != WHOLE and not groups.judged(figure, self.sizes[figure.scope])


def evaluate(config: Config, dataset: Dataset, history: History, evaluator: type[Evaluator]) -> Evaluation:
    task, facts, level = evaluator(config, dataset), dataset.facts, config.intervals.level
    names, matches = [model.name for model in facts.models], task.matches()
    found = [
        Measurement(m, float(m(facts.rows))).estimate(None, Key(m.name), WHOLE, level)
        for m in family(RowCounts)
    ]
    compared: list[Comparison] = []
    sizes: dict[Scope, Size] = {}
    for scopes in (Scopes(config, dataset, whole) for whole in (True, False)[: 1 + bool(facts.groupings)]):
        unclustered = [None] * len(scopes.names)
        counted = unclustered if task.independent else scopes.aggregate(_clusters, unclustered)
        for scope, measured, clusters in zip(scopes.names, task.measure(scopes), counted, strict=True):
            found += _estimates(measured, names, scope, level)
            compared += comparisons.compare(measured, matches, names, scope, level, task.independent)
            sizes[scope] = replace(measured.size, clusters=clusters.count if clusters else None)
            if scopes.whole:
                models, agreements = measured.details, tuple(comparisons.agreements(measured, names))
    binary = [model for model in models if isinstance(model, BinaryDetail)]
    choices = tuple(choice for model in binary for choice in model.choices)
    estimates = Estimates(_with_corrections(found, choices))
    by_kind = {kind: [g for g in facts.groupings if g.kind == kind] for kind in ("slice", "folds")}
    before = history.runs[-1] if history.runs else None
    return Evaluation(
        config,
        facts,
        METRICS,
        task.bounded,
        sizes[WHOLE].clusters,
        estimates,
        models,
        sizes,
        choices,
        tuple(comparisons.adjusted(compared)),
        agreements,
        tuple(groups.group_tests(facts.groupings, models[0], estimates, sizes, level)),
        tuple(
            gaps
            for g in by_kind["slice"]
            for model in binary
            for gaps in groups.gaps(g, model, estimates, sizes)
        ),
        tuple(mean for grouping in by_kind["folds"] for mean in groups.fold_means(grouping, estimates)),
        tuple(profile(model, sizes[WHOLE].rows) for model in models),
        history,
        tuple(changes_since(before, models[0], estimates, level)) if before else (),
        drift_since(before, models[0], sizes[WHOLE].rows, level) if before else None,
    )


def _clusters(rows: Rows, _: None) -> Clusters | None:
    return Clusters.of(rows)


def _estimates(
    measured: ScopeMeasurements, names: list[str], scope: Scope, level: float
) -> Iterator[Estimate]:
    data = {Key("rows_used"): Measurement(METRICS["rows_used"], measured.rows), **measured.data}
    for name, readings in zip([None, *names], [data, *measured.models], strict=True):
        for key, reading in readings.items():
            estimate = reading.estimate(name, key, scope, level)
            weightless = estimate.undefined and not measured.size.rows
            yield replace(estimate, undefined="every row has a weight of 0") if weightless else estimate


def _with_corrections(estimates: list[Estimate], choices: tuple[Choice, ...]) -> Iterator[Estimate]:
    corrections = {(c.model, c.nearest, WHOLE): c.corrected for c in choices[::-1] if c.corrected}
    for estimate in estimates:
        corrected = corrections.get((estimate.model or "", estimate.threshold, estimate.scope))
        yield replace(estimate, corrected=corrected[estimate.metric]) if corrected else estimate
