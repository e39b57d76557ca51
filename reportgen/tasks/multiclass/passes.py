"""What the multiclass task takes from the rows, in each pass over them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from reportgen.arrays import Additive, Bools, Floats, Ints
from reportgen.concurrency import Result, in_parallel
from reportgen.dataset.rows import ModelFacts, Predictions, Rows
from reportgen.evaluation.evaluator import Pairing, agreement
from reportgen.evaluation.score_tables import CoarsenedTable
from reportgen.summaries.buckets import BucketedRows
from reportgen.summaries.distribution import CELLS, Distribution
from reportgen.summaries.edges import logit_edges
from reportgen.summaries.probabilities import CLIP, surprise
from reportgen.summaries.scores import ScoreTable
from reportgen.summaries.weights import Weights, weighted

Column: TypeAlias = tuple[int, int]  # a model and a class, by position


def _labels(holder: Rows | Predictions) -> Ints:
    assert holder.classes is not None
    return holder.classes


def _by_column(rows: Rows, work: Callable[[Column, Floats, Bools], Result]) -> dict[Column, Result]:
    """The work is given each column of scores, and the rows that are of its class."""
    columns = {
        (index, position): scores
        for index, model in enumerate(rows.models)
        for position, scores in enumerate(() if model.scores is None else model.scores)
    }

    def work_on(column: Column) -> Result:
        return work(column, np.ascontiguousarray(columns[column]), _labels(rows) == column[1])

    return dict(zip(columns, in_parallel(work_on, columns, rows.many), strict=True))


def _top(scores: Floats, truth: Ints) -> tuple[Floats, Bools]:
    return scores.max(0), scores.argmax(0) == truth


def _given(scores: Floats, truth: Ints) -> Floats:
    return scores[truth, np.arange(len(truth))]


def sketch(rows: Rows, limit: int | None) -> dict[Column, dict[bool, Distribution]]:
    """Each class's own scores: all of them or, given a limit, a sketch of them and of the rest."""
    if limit:
        return _by_column(rows, lambda _, scores, own: Distribution.by_side(scores, own, limit))
    return _by_column(rows, lambda _, scores, own: {True: Distribution.of(scores[own], None)})


@dataclass(frozen=True)
class Layout:
    models: Sequence[ModelFacts]
    classes: int
    edges: Mapping[Column, Floats]
    calibrated: bool  # whether the top class's probabilities are tabulated
    bounded: bool


@dataclass(frozen=True)
class Summary(Additive):
    rows: int
    matrices: dict[int, Floats]  # by model: (mass and squared weights, truth, prediction)
    tables: dict[Column, ScoreTable]
    top: dict[int, ScoreTable]  # the largest probability, against whether its class is the truth
    clipped: dict[int, int]


def summarize(rows: Rows, layout: Layout) -> Summary:
    truth, weights, size = _labels(rows), Weights.of(rows), layout.classes
    summary = Summary(rows.cases(), {}, {}, {}, {})
    for index, model in enumerate(rows.models):
        pairs = truth.astype(np.int64) * size + _labels(model)
        summary.matrices[index] = weights.totals(pairs, size * size).reshape(2, size, size)
        if layout.calibrated and layout.models[index].probability and model.scores is not None:
            top = ScoreTable.of(*_top(model.scores, truth), weights)
            summary.top[index] = top.merged(logit_edges(0, 1, CELLS), True) if layout.bounded else top
            summary.clipped[index] = rows.cases(np.flatnonzero(_given(model.scores, truth) < CLIP))
    summary.tables.update(_tables(rows, weights, layout))
    return summary


def _tables(rows: Rows, weights: Weights, layout: Layout) -> dict[Column, ScoreTable]:
    return _by_column(
        rows, lambda c, scores, own: ScoreTable.of(scores, own, weights).merged(layout.edges[c])
    )


@dataclass(frozen=True)
class Plan:
    """What the joint pass must know of one scope."""

    layout: Layout
    tables: Mapping[Column, CoarsenedTable]
    top: Mapping[int, CoarsenedTable]
    class_mass: Floats
    matches: Sequence[Pairing]


def _evening(rows: Rows, plan: Plan) -> Floats:
    """The weights that make every class weigh the same."""
    return (1 / np.where(plan.class_mass > 0, plan.class_mass, 1))[_labels(rows)]


def balanced_tables(rows: Rows, plan: Plan) -> dict[Column, ScoreTable]:
    return _tables(rows, Weights(weighted(_evening(rows, plan), Weights.of(rows).mass), None), plan.layout)


@dataclass(frozen=True)
class Tally(Additive):
    """Arrays have the buckets first."""

    counts: dict[int, Floats]  # by model: (TP, FP and FN, classes)
    losses: dict[int, Floats]  # squared error and log loss
    top: dict[int, Floats]
    tables: dict[Column, tuple[Floats, ...]]  # as they are, and with every class weighing the same
    agreements: dict[Pairing, Floats]


def tally(dealt: BucketedRows, plan: Plan) -> Tally:
    rows, size = dealt.rows, plan.layout.classes
    truth = _labels(rows)
    joint = Tally({}, {}, {}, {}, {})
    right = [_labels(model) == truth for model in rows.models]
    for index, model in enumerate(rows.models):
        hits, misses = right[index].astype(float), (~right[index]).astype(float)
        counts = [(truth, hits), (_labels(model), misses), (truth, misses)]
        joint.counts[index] = np.stack([dealt.cells(cell, size, values) for cell, values in counts], 1)
        if plan.layout.models[index].probability and model.scores is not None:
            scores = np.clip(model.scores, 0, 1)
            given = _given(scores, truth)
            scores[truth, np.arange(len(truth))] -= 1
            joint.losses[index] = np.array(
                [dealt.sums(np.einsum("ki,ki->i", scores, scores)), dealt.sums(surprise(given))]
            ).T
            if index in plan.top:
                joint.top[index] = dealt.tables(*_top(model.scores, truth), plan.top[index].coarse.scores)[0]
    weighings = (None, _evening(rows, plan))
    joint.tables.update(
        _by_column(rows, lambda c, s, own: dealt.tables(s, own, plan.tables[c].coarse.scores, weighings))
    )
    for match in plan.matches:
        joint.agreements[match] = agreement(right[match.model], right[match.versus], dealt.weights)
    return joint
