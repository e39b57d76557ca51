"""The multiclass task: a confusion matrix, and a score table for each class against the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.arrays import Floats
from reportgen.concurrency import in_parallel
from reportgen.config import Config
from reportgen.dataset.rows import Dataset
from reportgen.evaluation.details import Curve, MulticlassDetail
from reportgen.evaluation.evaluator import Evaluator, Measurements, ScopeMeasurements
from reportgen.evaluation.measurements import Measurement, Resampled, averaged, read
from reportgen.evaluation.scopes import Scopes
from reportgen.evaluation.score_tables import GROUP_CELLS, WHOLE_CELLS, CoarsenedTable
from reportgen.metrics import METRICS, Metric
from reportgen.metrics.bootstrap import BucketDraws
from reportgen.record.estimates import Key
from reportgen.summaries import edges
from reportgen.summaries.counts import Classes, Confusion
from reportgen.summaries.distribution import CELLS, Distribution
from reportgen.summaries.probabilities import Forecasts, Losses
from reportgen.summaries.scores import ScoreTable
from reportgen.summaries.weights import Size
from reportgen.tasks.binary.curves import histograms, reliability_curve, roc_curve
from reportgen.tasks.multiclass import passes

_NO_CUTS = np.empty(0)


def _is_averaged(metric: Metric) -> bool:
    return metric.better is not None and metric.style != "count"


def _against_rest(with_total: tuple[Floats, Floats], position: int) -> Classes:
    mass, total = with_total
    return Classes(np.stack([total - mass[..., position], mass[..., position]], -1))


@dataclass(frozen=True)
class _Sums:
    """What the passes gave for one scope."""

    summary: passes.Summary
    plan: passes.Plan
    balanced: dict[passes.Column, ScoreTable]
    joint: passes.Tally
    draws: BucketDraws | None


class Multiclass(Evaluator):
    families = (Classes, Confusion, ScoreTable, Losses, Forecasts)

    def __init__(self, config: Config, dataset: Dataset) -> None:
        super().__init__(config, dataset)
        self.classes = self.facts.classes
        limit = max(CELLS // len(self.classes), 1024) if self.bounded else None
        sketches = (
            dataset.aggregate(partial(passes.sketch, limit=limit))
            if any(m.has_scores for m in self.facts.models)
            else {}
        )
        # Ranking metrics only ask how many other rows lie between one class's own scores.
        self.edges = {
            column: edges.quantile_edges(sides.values(), limit)
            if limit
            else edges.isolating(sides[True].values)
            for column, sides in sketches.items()
        }

    def measure(self, scopes: Scopes) -> Iterator[ScopeMeasurements]:
        thinning = 8 if self.bounded and not scopes.whole else 1
        cells = {column: column_edges[::thinning] for column, column_edges in self.edges.items()}
        calibrated = scopes.whole or any(
            g.slice and METRICS[g.metric].reads is Forecasts for g in self.config.gates
        )
        layout = passes.Layout(self.facts.models, len(self.classes), cells, calibrated, self.bounded)
        summaries = scopes.aggregate(passes.summarize, [layout] * len(scopes.names))
        plans = [self._plan(layout, summary, scopes) for summary in summaries]
        balanced = scopes.aggregate(passes.balanced_tables, plans) if self.edges else [{} for _ in plans]
        joints = scopes.aggregate_buckets(passes.tally, plans)
        for summary, plan, evened, joint in zip(summaries, plans, balanced, joints, strict=True):
            yield self._measure(scopes, _Sums(summary, plan, evened, *joint))

    def _plan(self, layout: passes.Layout, summary: passes.Summary, scopes: Scopes) -> passes.Plan:
        budget = 4 * WHOLE_CELLS if scopes.whole else 4 * GROUP_CELLS
        cells = int(np.clip(budget // len(self.classes), 16 if len(self.classes) > 100 else 32, WHOLE_CELLS))
        return passes.Plan(
            layout,
            {
                column: CoarsenedTable.of(table, _NO_CUTS, cells, False)
                for column, table in summary.tables.items()
            },
            {
                model: CoarsenedTable.of(table, _NO_CUTS, WHOLE_CELLS // 2, True)
                for model, table in summary.top.items()
            },
            summary.matrices[0][0].sum(1),
            list(self.matches()),
        )

    def _measure(self, scopes: Scopes, sums: _Sums) -> ScopeMeasurements:
        summary, plan, joint, draws = sums.summary, sums.plan, sums.joint, sums.draws
        by_class = scopes.whole or any(gate.slice and gate.label for gate in self.config.gates)
        models, details = [], []
        for index, model in enumerate(self.facts.models):
            exact, squares = map(Confusion.of_matrix, summary.matrices[index])
            drawn = Confusion.against_rest(*np.moveaxis(draws(joint.counts[index]), 1, 0)) if draws else None
            counts = Resampled(
                exact, exact, drawn, drawn if self.pairs else None, squares if self.independent else None
            )
            support: Resampled[Floats] = counts.map(lambda c: c.tp + c.fn)
            readings = self._read_counts(scopes, counts, support)
            curves: list[Curve] = []
            if model.has_scores:
                readings |= self._read_ranking(scopes, index, sums, support)
                for position, label in enumerate(self.classes if scopes.whole else ()):
                    curves += roc_curve(plan.tables[index, position].coarse, label)
            if model.probability:
                buckets = joint.losses[index]
                losses, redrawn = Losses.of_sums(support.exact, buckets.sum(0), every_class=True), None
                if draws and support.own is not None:
                    redrawn = Losses.of_sums(support.own, draws(buckets), every_class=True)
                readings |= self.read_all(Resampled(losses, losses, redrawn, redrawn), scopes)
            if top := plan.top.get(index):
                view = self._view(top, joint.top[index], draws)
                readings |= self.read_all(top.forecasts(view), scopes)
                if scopes.whole:
                    curves += [
                        reliability_curve(view, self.config.intervals.level),
                        *histograms(view, True, [1.0]),
                    ]
            models.append(
                {key: reading for key, reading in readings.items() if by_class or key.label is None}
            )
            if scopes.whole:
                details.append(self._detail(index, summary, tuple(curves)))
        size = Size.of(*summary.matrices[0].sum(2))
        data = self._read_data(support, self.classes if by_class else ())
        return ScopeMeasurements(summary.rows, size, data, models, joint.agreements, details=tuple(details))

    def _view(
        self, tables: CoarsenedTable, buckets: Floats, draws: BucketDraws | None
    ) -> Resampled[ScoreTable]:
        drawn = tables.drawn(buckets, draws)
        return tables.view(drawn, drawn if self.pairs else None, self.independent)

    def _read_data(self, support: Resampled[Floats], labels: Sequence[str]) -> Measurements:
        readings = {Key("null_error_rate"): read(METRICS["null_error_rate"], support.map(Classes))}
        with_total = support.map(lambda mass: (mass, mass.sum(-1)))
        for position, label in enumerate(labels):
            against_rest = with_total.map(partial(_against_rest, position=position))
            readings[Key("prevalence", label=label)] = read(METRICS["prevalence"], against_rest)
        return readings

    def _read_counts(
        self, scopes: Scopes, counts: Resampled[Confusion], support: Resampled[Floats]
    ) -> Measurements:
        def one_class(position: int) -> Resampled[Confusion]:
            return counts.map(lambda c: c.each(lambda values: values[..., position]))

        views = [one_class(position) for position in range(len(self.classes))]
        pooled = replace(counts, squares=None).map(lambda c: c.each(lambda values: values.sum(-1)))
        readings: Measurements = {}
        for metric in self.metrics(Confusion, scopes):
            if metric.all_classes:
                readings[Key(metric.name)] = read(metric, counts)
            elif metric.name != "net_benefit":
                readings |= self._with_averages(
                    [read(metric, view, draws_too=True) for view in views], support
                )
                if _is_averaged(metric):
                    readings[Key(metric.name, average="micro")] = read(metric, pooled)
        return readings

    def _read_ranking(
        self, scopes: Scopes, model: int, sums: _Sums, support: Resampled[Floats]
    ) -> Measurements:
        metrics = self.metrics(ScoreTable, scopes)

        def read_class(position: int) -> tuple[list[Measurement], Measurement]:
            column = (model, position)
            tables, (buckets, evened_buckets) = sums.plan.tables[column], sums.joint.tables[column]
            view = self._view(tables, buckets, sums.draws)
            # Hand and Till's mean over pairs of classes is the macro AUC once every class weighs the same.
            coarse, drawn = (
                replace(tables.coarse, mass=evened_buckets.sum(0)),
                tables.drawn(evened_buckets, sums.draws),
            )
            evened = Resampled(sums.balanced[column], coarse, drawn, drawn if self.pairs else None)
            return [read(metric, view, draws_too=True) for metric in metrics], read(
                METRICS["roc_auc"], evened
            )

        by_class, balanced = zip(
            *in_parallel(read_class, range(len(self.classes)), scopes.whole), strict=True
        )
        readings: Measurements = {}
        for of_metric in zip(*by_class, strict=True):
            readings |= self._with_averages(of_metric, support)
        return readings | {Key("roc_auc", average="hand_till"): averaged(balanced, support, equally=True)}

    def _with_averages(self, by_class: Sequence[Measurement], support: Resampled[Floats]) -> Measurements:
        metric = by_class[0].metric
        readings = {
            Key(metric.name, label=label): reading
            for label, reading in zip(self.classes, by_class, strict=True)
        }
        for average in ("macro", "weighted") * _is_averaged(metric):
            readings[Key(metric.name, average=average)] = averaged(
                by_class, support, equally=average == "macro"
            )
        return readings

    def _detail(self, index: int, summary: passes.Summary, curves: tuple[Curve, ...]) -> MulticlassDetail:
        model, matrix = self.facts.models[index], summary.matrices[index][0]
        accuracy, f1, auc = Key("accuracy"), Key("f1", average="macro"), Key("roc_auc", average="macro")
        last = Key("log_loss") if model.probability else Key("balanced_accuracy")
        outputs = Distribution(np.arange(len(matrix), dtype=float), matrix.sum(0))
        outputs_are = "predicted classes"
        if index in summary.top:
            outputs, outputs_are = summary.top[index].distribution(), "top probabilities"
        return MulticlassDetail(
            model,
            curves,
            outputs,
            outputs_are,
            headline=(accuracy, f1, auc if model.has_scores else Key("kappa"), last),
            watched=(accuracy, f1, auc) if model.has_scores else (accuracy, f1),
            matrix=matrix,
            clipped=summary.clipped.get(index, 0),
        )
