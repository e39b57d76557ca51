"""What each threshold does, what it changes from its neighbour, and what kind of job it suits."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from reportgen.evaluation.evaluation import Evaluation
from reportgen.record.estimates import Estimate
from reportgen.review.answers import Answers
from reportgen.tasks.binary.details import BinaryDetail

Job: TypeAlias = Literal[
    "nothing", "everything", "chance", "queue", "screening", "balance", "action", "unknown"
]

_LOPSIDED = 1.4  # one kind of error is this many times the other
_FINDS_FOR_EACH_FALSE_ALARM = 3  # the fewest at which a flag can be acted on unchecked


@dataclass(frozen=True, kw_only=True)
class Point:
    """The model under review at one threshold, or at its prediction column where that is None."""

    threshold: float | None
    tp: float
    fp: float
    tn: float
    fn: float
    recall: Estimate
    precision: Estimate
    suits: Job
    neighbour: "Point | None" = None  # the next threshold towards the headline one
    beaten_by: "Point | None" = None  # one with no more of either error, and fewer of one

    @property
    def errors(self) -> float:
        return self.fn + self.fp


@dataclass(frozen=True, kw_only=True)
class OperatingPoints:
    """What a binary review concludes beyond the shared answers."""

    shown: list[Point]  # by rising threshold, then the prediction column
    headline: Point


def operating_points(answers: Answers) -> OperatingPoints:
    """Those that the review of a binary model carries."""
    assert isinstance(answers.of_task, OperatingPoints)
    return answers.of_task


def judge_thresholds(evaluation: Evaluation) -> OperatingPoints:
    model = evaluation.model
    assert isinstance(model, BinaryDetail)
    points = [_point_at(evaluation, threshold) for threshold in model.points]
    headline = list(model.points).index(model.threshold)

    on_scores = [point for point in points if point.threshold is not None]
    for position, point in enumerate(on_scores):
        neighbour = None
        if position != headline:
            neighbour = on_scores[position + 1 if position < headline else position - 1]
        points[position] = replace(point, neighbour=neighbour, beaten_by=_best_to_beat(point, on_scores))
    return OperatingPoints(shown=points, headline=points[headline])


def _point_at(evaluation: Evaluation, threshold: float | None) -> Point:
    tp, fp, tn, fn = (evaluation.estimate(name, threshold).value for name in ("tp", "fp", "tn", "fn"))
    assert tp is not None and fp is not None and tn is not None and fn is not None
    return Point(
        threshold=threshold,
        tp=tp,
        fp=fp,
        tn=tn,
        fn=fn,
        recall=evaluation.estimate("recall", threshold),
        precision=evaluation.estimate("precision", threshold),
        suits=_job(tp=tp, fp=fp, tn=tn, fn=fn, youden_j=evaluation.estimate("youden_j", threshold)),
    )


def _job(*, tp: float, fp: float, tn: float, fn: float, youden_j: Estimate) -> Job:
    if tp + fp == 0:
        return "nothing"
    if tn + fn == 0:
        return "everything"
    if youden_j.value is None:
        return "unknown"
    least_separation = youden_j.value if youden_j.lower is None else youden_j.lower
    if least_separation <= 0:
        return "chance"

    mostly_misses = fn > _LOPSIDED * fp
    flags_need_checking = tp < _FINDS_FOR_EACH_FALSE_ALARM * fp
    if tp < min(fp, fn) or (mostly_misses and flags_need_checking):
        return "queue"
    if mostly_misses:
        return "action"
    if fp > _LOPSIDED * fn:
        return "screening"
    return "balance"


def _best_to_beat(point: Point, others: list[Point]) -> Point | None:
    """Of the useful points that are no worse on either error and better on one, that with the fewest."""
    better = [p for p in others if p.fn <= point.fn and p.fp <= point.fp and p.errors < point.errors]
    useful = [p for p in better if p.tp and p.suits != "everything"]
    return min(useful, key=lambda p: p.errors, default=None)
