"""What the binary task takes from the rows, in each pass over them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Additive, Bools, Floats
from reportgen.concurrency import in_parallel
from reportgen.dataset.rows import ModelFacts, Predictions, Rows
from reportgen.evaluation.evaluator import Pairing, agreement
from reportgen.evaluation.score_tables import CoarsenedTable
from reportgen.metrics.ranking import placements
from reportgen.summaries.buckets import BucketedRows
from reportgen.summaries.distribution import CELLS, Distribution
from reportgen.summaries.probabilities import CLIP, surprise
from reportgen.summaries.scores import ScoreTable
from reportgen.summaries.weights import Weights, weighted
from reportgen.tasks.binary.thresholds import cuts


def _positive(holder: Rows | Predictions) -> Bools:
    assert holder.classes is not None
    return holder.classes.astype(bool)


def sketch(rows: Rows) -> tuple[dict[bool, Distribution], ...]:
    """Each model's scores in each class, roughly: enough to place the edges of bounded cells."""
    positive = _positive(rows)
    return tuple(
        {} if model.scores is None else Distribution.by_side(model.scores, positive, CELLS)
        for model in rows.models
    )


@dataclass(frozen=True)
class Summary(Additive):
    rows: int
    scores: tuple[ScoreTable | None, ...]  # by model, as is the rest
    labels: tuple[ScoreTable | None, ...]  # a prediction column is a score of 0 or 1
    clipped: tuple[int, ...]


def summarize(rows: Rows, context: tuple[Sequence[ModelFacts], Sequence[Floats | None]]) -> Summary:
    (models, all_edges), positive, weights = context, _positive(rows), Weights.of(rows)

    def tabulate(index: int) -> tuple[ScoreTable | None, int]:
        scores, probability, edges = rows.models[index].scores, models[index].probability, all_edges[index]
        if scores is None:
            return None, 0
        table = ScoreTable.of(scores, positive, weights)
        table = table if edges is None else table.merged(edges, probability)
        if probability and len(table) and (table.scores[0] < CLIP or table.highest[-1] > 1 - CLIP):
            return table, rows.cases(np.flatnonzero(np.where(positive, scores, 1 - scores) < CLIP))
        return table, 0

    tables, clipped = zip(*in_parallel(tabulate, range(len(models)), rows.many), strict=True)
    labels = (
        None if m.classes is None else ScoreTable.of_labels(m.classes, positive, weights) for m in rows.models
    )
    return Summary(rows.cases(), tables, tuple(labels), clipped)


def disagreeing(rows: Rows, model: int, cut: float) -> float:
    scores, classes = rows.models[model].scores, rows.models[model].classes
    assert scores is not None
    return float(np.sum(weighted((scores >= cut) != classes, Weights.of(rows).mass)))


@dataclass(frozen=True)
class Plan:
    """What the joint pass must know of one scope."""

    models: Sequence[ModelFacts]
    scores: Sequence[CoarsenedTable | None]
    labels: Sequence[CoarsenedTable | None]
    matches: Sequence[Pairing]
    delong_pairs: Sequence[tuple[int, int]]


@dataclass(frozen=True)
class Tally(Additive):
    scores: dict[int, Floats]  # by model: the coarse table in each bucket
    labels: dict[int, Floats]
    losses: dict[int, Floats]  # (buckets, squared error and log loss)
    agreements: dict[Pairing, Floats]
    scatters: dict[tuple[int, int], Floats]  # for DeLong's variance of a difference

    @classmethod
    def empty(cls) -> "Tally":
        return cls({}, {}, {}, {}, {})


def tally(dealt: BucketedRows, plan: Plan) -> Tally:
    rows, positive = dealt.rows, _positive(dealt.rows)
    joint = Tally.empty()
    deviations = {}

    def tally_model(index: int) -> None:
        model, scores, labels = rows.models[index], plan.scores[index], plan.labels[index]
        if scores and model.scores is not None:
            joint.scores[index] = dealt.tables(model.scores, positive, scores.coarse.scores)[0]
            if plan.models[index].probability:
                given = np.clip(np.where(positive, model.scores, 1 - model.scores), 0, 1)
                joint.losses[index] = np.array([dealt.sums((1 - given) ** 2), dealt.sums(surprise(given))]).T
            if any(index in pair for pair in plan.delong_pairs):
                deviations[index] = _deviations(model.scores, positive, scores)
        if labels and model.classes is not None:
            joint.labels[index] = dealt.tables(model.classes.astype(float), positive, labels.coarse.scores)[0]

    def right(index: int, threshold: float | None) -> Bools:
        model = rows.models[index]
        if threshold is None:
            return np.equal(_positive(model), positive)
        assert model.scores is not None
        return np.equal(model.scores >= cuts(threshold, plan.models[index]), positive)

    in_parallel(tally_model, range(len(rows.models)), rows.many)
    for match in plan.matches:
        first, second = right(match.model, match.threshold), right(match.versus, match.versus_threshold)
        joint.agreements[match] = agreement(first, second, dealt.weights)
    squares = dealt.weights.mass if dealt.weights.squares is None else dealt.weights.squares
    for ours, theirs in plan.delong_pairs:
        scatter = weighted((deviations[ours] - deviations[theirs]) ** 2, squares)
        joint.scatters[ours, theirs] = np.bincount(positive, scatter, 2).astype(float)
    return joint


def _deviations(scores: Floats, positive: Bools, tables: CoarsenedTable) -> Floats:
    """Each row's placement, less the AUC."""
    table = tables.exact
    deviations = np.zeros(len(scores))
    if len(table):
        order = np.argsort(scores)  # looking up in order is several times quicker
        cells = np.searchsorted(table.scores[1:], scores[order], "right")
        for side in (0, 1):
            ours = positive[order] == side
            deviations[order[ours]] = placements(table, side, cells[ours])
    return deviations - tables.auc
