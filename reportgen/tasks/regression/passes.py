"""What the regression task takes from the rows, in each pass over them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Additive, Floats, Ints
from reportgen.dataset.rows import Predictions, Rows
from reportgen.evaluation.evaluator import Pairing, agreement
from reportgen.summaries.buckets import BucketedRows
from reportgen.summaries.distribution import Distribution
from reportgen.summaries.moments import Moments
from reportgen.summaries.weights import Weights

GRID = 64


def _values(holder: Rows | Predictions) -> Floats:
    assert holder.values is not None
    return holder.values


@dataclass(frozen=True)
class Summary(Additive):
    rows: int
    mass: Floats  # (mass and squared weights, 1)
    truth: Distribution
    predictions: tuple[Distribution, ...]
    errors: tuple[Distribution, ...]  # only where they are drawn


def summarize(rows: Rows, context: tuple[int | None, bool]) -> Summary:
    limit, drawn = context
    truth, weights = _values(rows), Weights.of(rows)
    return Summary(
        rows.cases(),
        weights.totals(np.zeros(len(rows), int), 1),
        Distribution.of(truth, weights.mass, limit),
        tuple(Distribution.of(_values(model), weights.mass, limit) for model in rows.models),
        tuple(Distribution.of(_values(model) - truth, weights.mass, limit) for model in rows.models if drawn),
    )


@dataclass(frozen=True)
class Frame:
    """The ranges of one model's charts."""

    both: tuple[float, float]
    prediction: tuple[float, float]
    error: tuple[float, float]
    band_edges: Floats  # quantiles of the prediction
    with_points: bool


@dataclass(frozen=True)
class Plan:
    """What the joint pass must know of one scope."""

    medians: Sequence[tuple[float, float]]  # by model: of the truth and of the prediction
    frames: Sequence[Frame]
    matches: Sequence[Pairing]


@dataclass(frozen=True)
class Picture(Additive):
    observed: Floats  # (GRID, GRID)
    residuals: Floats
    bands: Floats  # (buckets, mass and sums of prediction, error and absolute error, bands)
    points: list[tuple[float, float, float]]  # prediction, truth and error


@dataclass(frozen=True)
class Tally(Additive):
    moments: tuple[Moments, ...]  # by model, in buckets
    pictures: tuple[Picture, ...]
    agreements: dict[Pairing, Floats]


def tally(dealt: BucketedRows, plan: Plan) -> Tally:
    truth, predictions = _values(dealt.rows), [_values(model) for model in dealt.rows.models]
    agreements = {}
    for match in plan.matches:
        ours, theirs = (np.abs(predictions[index] - truth) for index in (match.model, match.versus))
        agreements[match] = agreement(ours <= theirs, theirs <= ours, dealt.weights)
    return Tally(
        tuple(
            Moments.of(truth, p, medians, dealt.sums)
            for p, medians in zip(predictions, plan.medians, strict=True)
        ),
        tuple(_picture(dealt, truth, p, frame) for p, frame in zip(predictions, plan.frames, strict=False)),
        agreements,
    )


def _cell(values: Floats, span: tuple[float, float]) -> Ints:
    return np.clip((values - span[0]) * (GRID / (span[1] - span[0])), 0, GRID - 1).astype(np.int64)


def _picture(dealt: BucketedRows, truth: Floats, prediction: Floats, frame: Frame) -> Picture:
    def density(x: Ints, y: Ints) -> Floats:
        return np.bincount(x * GRID + y, dealt.weights.mass, GRID * GRID).reshape(GRID, GRID).astype(float)

    error = prediction - truth
    band, bands = np.searchsorted(frame.band_edges, prediction), len(frame.band_edges) + 1
    points = np.unique([prediction, truth, error], axis=1).T.tolist() if frame.with_points else []
    return Picture(
        density(_cell(prediction, frame.both), _cell(truth, frame.both)),
        density(_cell(prediction, frame.prediction), _cell(error, frame.error)),
        np.stack(
            [dealt.cells(band, bands, values) for values in (None, prediction, error, np.abs(error))], 1
        ),
        list(map(tuple, points)),
    )
