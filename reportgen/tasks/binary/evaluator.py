"""The binary task: from score tables to readings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, repeat

import numpy as np

from reportgen.arrays import Floats
from reportgen.concurrency import in_parallel
from reportgen.config import Config
from reportgen.dataset.rows import Dataset, ModelFacts
from reportgen.evaluation.details import BinaryDetail
from reportgen.evaluation.evaluator import Evaluator, Measurements, Pairing, ScopeMeasurements
from reportgen.evaluation.measurements import Resampled
from reportgen.evaluation.scopes import Scopes
from reportgen.evaluation.score_tables import GROUP_CELLS, WHOLE_CELLS, CoarsenedTable
from reportgen.metrics import significance
from reportgen.metrics.bootstrap import BucketDraws, redrawn
from reportgen.metrics.ranking import delong_variance
from reportgen.record.estimates import Key
from reportgen.summaries import edges
from reportgen.summaries.counts import Classes, Confusion
from reportgen.summaries.distribution import CELLS
from reportgen.summaries.probabilities import Forecasts, Losses
from reportgen.summaries.scores import ScoreTable
from reportgen.summaries.weights import Size
from reportgen.tasks.binary import passes
from reportgen.tasks.binary.curves import describe
from reportgen.tasks.binary.thresholds import (
    ModelThresholds,
    appraised,
    confusion_at,
    cuts,
    find_points,
    fixed_thresholds,
    is_priced,
)

_SCOPES_AT_A_TIME = 8  # each holds its replicates until it has been read
_GROUP_THINNING = 16  # a group's bounded table keeps one in this many of the whole's edges


@dataclass(frozen=True)
class _Views:
    scores: Resampled[ScoreTable] | None
    labels: Resampled[ScoreTable] | None


class Binary(Evaluator):
    families = (Classes, Confusion, ScoreTable, Losses, Forecasts)

    def __init__(self, config: Config, dataset: Dataset) -> None:
        super().__init__(config, dataset)
        significance.load_ahead()
        self.edges = self._bounding_edges() if self.bounded else [None] * len(config.models)
        self.summary = dataset.aggregate(partial(passes.summarize, context=(self.facts.models, self.edges)))
        self.points = [
            find_points(config, index, model, self.summary.scores[index])
            for index, model in enumerate(self.facts.models)
        ]

    def _bounding_edges(self) -> Sequence[Floats | None]:
        found: list[Floats | None] = []
        sketches = self.dataset.aggregate(passes.sketch)
        for index, (model, sides) in enumerate(zip(self.facts.models, sketches, strict=True)):
            quantiles = edges.quantile_edges(sides.values(), CELLS)
            fixed = cuts([*fixed_thresholds(self.config, index, model), *edges.HUNDREDTHS], model)
            logits = edges.logit_edges(0, 1, CELLS // 4) if model.probability else np.empty(0)
            found.append(edges.union(quantiles, fixed, logits) if model.has_scores else None)
        return found

    def matches(self) -> dict[Pairing, str | None]:
        matches: dict[Pairing, str | None] = {}
        for pair in self.pairs:
            first, second = (self.points[index] for index in pair)
            alike = [(t, t) for t in first.every if t in second.every]
            in_turn = list(zip(first.listed, second.listed, strict=False))
            if len(first.listed) != len(second.listed) or set(first.listed) == set(second.listed):
                in_turn = []
            gated = {gate.threshold for gate in self.config.gates} | {None}
            alike = [both for both in alike if not in_turn or both[0] in gated]
            # A model without scores meets each of the other's thresholds with its one prediction.
            lone = [
                (a, b) for a in first.every for b in second.every if (None,) in (first.every, second.every)
            ]
            for thresholds in [(first.headline, second.headline), *in_turn, *alike, *lone]:
                matches[Pairing(*pair, *thresholds)] = None
            for ours, theirs in zip(first.choices[::-1], second.choices[::-1], strict=False):
                matches[Pairing(*pair, ours.nearest, theirs.nearest)] = ours.name
        return matches

    def measure(self, scopes: Scopes) -> Iterator[ScopeMeasurements]:
        summaries = [self.summary] if scopes.whole else self._summarize_groups(scopes)
        plans = [self._plan(summary, scopes) for summary in summaries]
        joints: Iterable[tuple[passes.Tally, BucketDraws | None]] = repeat((passes.Tally.empty(), None))
        if self.pairs or not self.independent:
            joints = scopes.aggregate_buckets(passes.tally, plans)
        waiting = zip(summaries, plans, joints, strict=False)
        while some := list(islice(waiting, _SCOPES_AT_A_TIME)):
            yield from in_parallel(lambda scope: self._measure(scopes, scope[0], scope[1], *scope[2]), some)

    def _summarize_groups(self, scopes: Scopes) -> list[passes.Summary]:
        thinned = [
            None
            if whole is None
            else edges.union(whole[::_GROUP_THINNING], cuts(p.thresholds, m), edges.CERTAINTY)
            for whole, p, m in zip(self.edges, self.points, self.facts.models, strict=True)
        ]
        return scopes.aggregate(passes.summarize, [(self.facts.models, thinned)] * len(scopes.names))

    def _plan(self, summary: passes.Summary, scopes: Scopes) -> passes.Plan:
        cells = WHOLE_CELLS if scopes.whole else GROUP_CELLS
        refined = not all(metric.by_group == "always" for metric in self.metrics(Forecasts, scopes))

        def coarsen(index: int) -> CoarsenedTable | None:
            table, model, points = summary.scores[index], self.facts.models[index], self.points[index]
            if table is None:
                return None
            kept = [cuts(points.thresholds, model)]
            searched = [choice.nearest or 0 for choice in points.choices if choice.searched and scopes.whole]
            kept += [edges.around(table, cut) for cut in cuts(searched, model)]
            return CoarsenedTable.of(table, edges.union(*kept), cells, model.probability, refined)

        scores = in_parallel(coarsen, range(len(self.points)), scopes.whole)
        labels = [None if table is None else CoarsenedTable(table, table, table) for table in summary.labels]
        delong_pairs = [pair for pair in self.pairs if self.independent and all(scores[i] for i in pair)]
        return passes.Plan(self.facts.models, scores, labels, list(self.matches()), delong_pairs)

    def _measure(
        self,
        scopes: Scopes,
        summary: passes.Summary,
        plan: passes.Plan,
        joint: passes.Tally,
        draws: BucketDraws | None,
    ) -> ScopeMeasurements:
        def view(tables: CoarsenedTable | None, buckets: Floats | None) -> Resampled[ScoreTable] | None:
            if tables is None:
                return None
            own = paired = tables.drawn(buckets, draws)
            if self.independent:
                own = redrawn(tables.coarse, self.config.intervals.replicates, self.config.seed)
            return tables.view(own, paired, self.independent)

        def read_model(index: int) -> tuple[Measurements, Measurements, BinaryDetail | None]:
            model, tables = self.facts.models[index], plan.scores[index]
            views = _Views(
                view(tables, joint.scores.get(index)), view(plan.labels[index], joint.labels.get(index))
            )
            readings = self._read_counts(scopes, model, self.points[index], views)
            if tables and views.scores:
                readings |= self.read_all(views.scores, scopes)
                if model.probability:
                    drawn = draws(joint.losses[index]) if draws else None
                    readings |= self.read_all(self._losses(tables, views.scores, drawn), scopes)
                    readings |= self.read_all(tables.forecasts(views.scores), scopes)
            either = views.scores or views.labels
            assert either
            data = {} if index else self.read_all(either.map(lambda table: table.classes), scopes)
            return readings, data, self._detail(index, views) if scopes.whole else None

        models, data, details = zip(
            *in_parallel(read_model, range(len(self.points)), scopes.whole), strict=True
        )
        first = plan.scores[0] or plan.labels[0]
        assert first
        variances = {
            pair: delong_variance(tables.exact, scatter)
            for pair, scatter in joint.scatters.items()
            if (tables := plan.scores[pair[0]])
        }
        size = Size.of(first.coarse.mass.sum(1), first.coarse.squares.sum(1))
        return ScopeMeasurements(
            summary.rows,
            size,
            data[0],
            list(models),
            joint.agreements,
            variances,
            tuple(filter(None, details)),
        )

    def _read_counts(
        self, scopes: Scopes, model: ModelFacts, points: ModelThresholds, views: _Views
    ) -> Measurements:
        readings: Measurements = {}
        for threshold in points.every:
            if threshold is None:
                assert views.labels
                view = views.labels.map(lambda table: table.at(1.0))
            else:
                assert views.scores
                view = views.scores.map(partial(confusion_at, thresholds=threshold, model=model))
            readings |= self.read_all(view, scopes, threshold)
            if threshold is None or not (model.probability or any(map(is_priced, self.config.use_cases))):
                del readings[Key("net_benefit", threshold)]
        return readings

    def _losses(
        self, tables: CoarsenedTable, view: Resampled[ScoreTable], drawn: Floats | None
    ) -> Resampled[Losses]:
        """Paired replicates come from the rows' own losses, since cells would blur a small difference."""
        exact = tables.coarse.losses()
        paired = (
            None if drawn is None or view.paired is None else Losses.of_sums(view.paired.classes.mass, drawn)
        )
        own = view.own.losses() if self.independent and view.own is not None else paired
        return Resampled(exact, exact, own, paired)

    def _detail(self, index: int, views: _Views) -> BinaryDetail:
        model, points = self.facts.models[index], self.points[index]
        recall, precision, false_alarms = (
            Key(n, points.headline) for n in ("recall", "precision", "false_positive_rate")
        )
        if views.scores is None:
            assert views.labels
            headline = (Key("accuracy"), recall, precision, Key("mcc"))
            watched = (Key("accuracy"), recall, false_alarms)
            outputs = views.labels.exact.distribution()
            return BinaryDetail(
                model,
                (),
                outputs,
                "predicted classes",
                headline,
                watched,
                points=points.shown,
                beside_watched=(precision,),
            )
        view = views.scores
        choices = tuple(
            appraised(choice, case, view, model)
            for choice, case in zip(points.choices, self.config.use_cases, strict=True)
        )
        curves, deciles, explorer = describe(view, model, points, self.config)
        return BinaryDetail(
            model,
            curves,
            view.exact.distribution() if self.config.history else view.coarse.distribution(),
            "scores",
            headline=(
                Key("roc_auc"),
                recall,
                precision,
                Key("brier" if model.probability else "average_precision"),
            ),
            watched=(Key("roc_auc"), recall, false_alarms),
            beside_watched=(precision,),
            points=points.shown,
            choices=choices,
            deciles=deciles,
            explorer=explorer,
            clipped=self.summary.clipped[index],
            unexplained=self._unexplained(index, view.exact, views.labels.exact) if views.labels else 0,
        )

    def _unexplained(self, index: int, scores: ScoreTable, labels: ScoreTable) -> float:
        """If any threshold gives the predictions, it is the one that flags as many rows as they do."""
        predicted = labels.at(1.0)
        cell = int(np.abs(scores.flagged.sum(0) - (predicted.tp + predicted.fp)).argmin())
        cut = scores.scores[cell] if cell < len(scores) else np.inf
        disagreeing = self.dataset.aggregate(partial(passes.disagreeing, model=index, cut=cut))
        return disagreeing / float(labels.classes.total)
