"""The multiclass task: a confusion matrix, and a score table for each class against the rest."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.dataset.rows import AnyRows, ModelFacts
from reportgen.evaluation.comparisons import Pairing
from reportgen.evaluation.evaluator import AnyEvaluator, Evaluator, ScopeMeasurements
from reportgen.evaluation.scopes import together
from reportgen.evaluation.score_tables import GROUP_CELLS, WHOLE_CELLS, coarse_edges
from reportgen.metrics import Metric
from reportgen.record.estimates import WHOLE, Scope
from reportgen.summaries import edges
from reportgen.summaries.counts import Classes, Confusion
from reportgen.summaries.distribution import CELLS
from reportgen.summaries.probabilities import Forecasts, Losses
from reportgen.summaries.scores import ScoreTable
from reportgen.tasks.multiclass import passes
from reportgen.tasks.multiclass.data import MulticlassPredictions, MulticlassRows
from reportgen.tasks.multiclass.measuring import ScopeSums
from reportgen.tasks.multiclass.row_errors import MulticlassErrors

_GROUP_THINNING = 8  # a group's bounded table keeps one in this many of the whole's edges


class Multiclass(Evaluator[MulticlassRows]):
    families = (Classes, Confusion, ScoreTable, Losses, Forecasts)
    row_errors = MulticlassErrors

    @classmethod
    def has(cls, metric: Metric) -> bool:
        return super().has(metric) and not metric.needs_odds

    @classmethod
    def is_by_class(cls, metric: Metric) -> bool:
        if metric.operands:
            return any(map(cls.is_by_class, metric.operands))
        return metric.reads in (Classes, Confusion, ScoreTable) and not metric.all_classes

    @classmethod
    def averages(cls, metric: Metric) -> tuple[str, ...]:
        if not cls.is_by_class(metric) or (metric.better is None and not metric.own) or metric.is_count:
            return ()
        if metric.reads is Confusion and not metric.is_combined:
            return "macro", "weighted", "micro"
        if metric.hand_till:
            return "macro", "weighted", "hand_till"
        return "macro", "weighted"

    @classmethod
    def labels(cls, predictions: MulticlassPredictions, model: ModelFacts, threshold: float | None) -> Ints:
        return predictions.classes

    @classmethod
    def numbers(cls, predictions: MulticlassPredictions) -> Floats | None:
        return predictions.scores

    @classmethod
    def against_the_rest(cls, rows: MulticlassRows, label: int) -> tuple[type[AnyEvaluator], AnyRows]:
        from reportgen.tasks.binary.data import BinaryPredictions
        from reportgen.tasks.binary.evaluator import Binary

        scores = rows.models[0].scores
        assert scores is not None
        predictions: Any = (BinaryPredictions(scores=scores[label], classes=None),)
        return Binary, replace(rows, truth=(rows.truth == label).astype(np.int8), models=predictions)

    def measure(self) -> Iterator[ScopeMeasurements]:
        column_edges = self._column_edges()
        table_plans = {scope: self._table_plan(scope, column_edges) for scope in self.scopes}
        tables = self.dataset.aggregate(
            self.scopes.each(
                {scope: partial(passes.tabulate, plan=plan) for scope, plan in table_plans.items()}
            )
        )
        plans = {scope: self._tally_plan(scope, table_plans[scope], tables[scope]) for scope in self.scopes}
        balancing = {scope: partial(passes.balanced_tables, plan=plan) for scope, plan in plans.items()}
        tallying = {scope: partial(passes.tally, plan=plan) for scope, plan in plans.items()}
        balanced, tallies = self.dataset.aggregate(
            together(
                self.scopes.each(balancing if column_edges else {}), self.scopes.each_in_buckets(tallying)
            )
        )
        for scope in self.scopes:
            yield ScopeSums(
                task=self,
                scope=scope,
                plan=plans[scope],
                tables=tables[scope],
                balanced=balanced.get(scope, {}),
                tally=tallies[scope].sums,
                draws=self.draws(tallies[scope].mass),
            ).measure()

    def _column_edges(self) -> dict[passes.Column, Floats]:
        """Where each class's table is cut. This takes a pass, where there are scores."""
        if not any(model.has_scores for model in self.facts.models):
            return {}
        limit = max(CELLS // len(self.facts.classes), 1024) if self.bounded else None
        sketches = self.dataset.aggregate(partial(passes.sketch, limit=limit))
        if limit:
            return {column: edges.quantile_edges(sides.values(), limit) for column, sides in sketches.items()}
        # Ranking metrics only ask how many other rows lie between one class's own scores.
        return {column: edges.isolating(sides[True].values) for column, sides in sketches.items()}

    def _table_plan(self, scope: Scope, column_edges: Mapping[passes.Column, Floats]) -> passes.TablePlan:
        if self.bounded and scope != WHOLE:
            column_edges = {column: every[::_GROUP_THINNING] for column, every in column_edges.items()}
        return passes.TablePlan(
            models=self.facts.models,
            classes=len(self.facts.classes),
            edges=column_edges,
            calibrated=True,
            bounded=self.bounded,
        )

    def _tally_plan(
        self, scope: Scope, plan: passes.TablePlan, tables: passes.ScopeTables
    ) -> passes.TallyPlan:
        # The classes share the cells of four binary tables.
        budget = 4 * (WHOLE_CELLS if scope == WHOLE else GROUP_CELLS)
        fewest = 16 if plan.classes > 100 else 32
        cells = int(np.clip(budget // plan.classes, fewest, WHOLE_CELLS))
        mass, _ = tables.matrices[0]
        return passes.TallyPlan(
            tables=plan,
            column_edges={c: coarse_edges(t, cells, probability=False) for c, t in tables.columns.items()},
            top_edges={m: coarse_edges(t, WHOLE_CELLS // 2, probability=True) for m, t in tables.top.items()},
            class_mass=mass.sum(1),
            pairings=[Pairing(model, versus) for model, versus in self.wanted.pairs],
        )
