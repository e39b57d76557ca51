"""What each threshold does, what it changes from its neighbour, and what kind of job it suits."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from reportgen.evaluation.details import BinaryDetail
from reportgen.evaluation.evaluation import Evaluation
from reportgen.record.estimates import Estimate, Key

Job: TypeAlias = Literal[
    "nothing", "everything", "chance", "queue", "screening", "balance", "action", "unknown"
]


@dataclass(frozen=True)
class Point:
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


def point_at(evaluation: Evaluation, model: BinaryDetail, threshold: float | None) -> Point:
    def figure(name: str) -> Estimate:
        return evaluation.estimates[model.name, Key(name, threshold)]

    tp, fp, tn, fn = (figure(name).value or 0 for name in ("tp", "fp", "tn", "fn"))
    separation = figure("youden_j")
    suits: Job
    if not tp + fp or not tn + fn:
        suits = "everything" if tp + fp else "nothing"
    elif separation.value is None:
        suits = "unknown"
    elif (separation.value if separation.lower is None else separation.lower) <= 0:
        suits = "chance"
    elif tp < min(fp, fn) or (fn > 1.4 * fp and tp < 3 * fp):  # too many of its flags are false to act on
        suits = "queue"
    else:
        suits = "screening" if fp > 1.4 * fn else "action" if fn > 1.4 * fp else "balance"
    return Point(threshold, tp, fp, tn, fn, figure("recall"), figure("precision"), suits)


def operating_points(evaluation: Evaluation, model: BinaryDetail) -> list[Point]:
    points = [point_at(evaluation, model, threshold) for threshold in model.points]
    ordered = [point for point in points if point.threshold is not None]
    headline = next((index for index, point in enumerate(ordered) if point.threshold == model.threshold), 0)
    for index, point in enumerate(ordered):
        better = (
            p for p in ordered if p.fn <= point.fn and p.fp <= point.fp and p.fn + p.fp < point.fn + point.fp
        )
        useful = [p for p in better if p.tp and p.suits != "everything"]
        points[index] = replace(
            point,
            neighbour=None if index == headline else ordered[index + (1 if index < headline else -1)],
            beaten_by=min(useful, key=lambda p: p.fn + p.fp, default=None),
        )
    return points
