"""Findings about single classes and pairs of them."""

from dataclasses import dataclass

import numpy as np

from reportgen.evaluation.details import MulticlassDetail
from reportgen.evaluation.evaluation import Evaluation
from reportgen.review.findings import Raised, below, rule


@dataclass(frozen=True)
class Mistake:
    truth: str
    predicted: str
    rows: float
    of_class: float
    of_errors: float


def commonest_mistakes(evaluation: Evaluation, model: MulticlassDetail, most: int) -> list[Mistake]:
    classes, errors = evaluation.facts.classes, model.matrix - np.diag(model.matrix.diagonal())
    cells = zip(*np.unravel_index(np.argsort(-errors, None, "stable")[:most], errors.shape), strict=True)
    return [
        Mistake(
            classes[i],
            classes[j],
            errors[i, j],
            errors[i, j] / model.matrix[i].sum(),
            errors[i, j] / errors.sum(),
        )
        for i, j in cells
        if errors[i, j]
    ]


@rule
def classes_never_predicted(evaluation: Evaluation, model: MulticlassDetail) -> Raised:
    ignored = (model.matrix.sum(1) > 0) & (model.matrix.sum(0) == 0)
    if ignored.any():
        yield "warning", {"labels": [evaluation.facts.classes[index] for index in np.flatnonzero(ignored)]}


@rule
def classes_mostly_missed(evaluation: Evaluation, model: MulticlassDetail) -> Raised:
    recalls = [evaluation.estimate("recall", label=label) for label in evaluation.facts.classes]
    missed = [
        recall
        for recall, predicted in zip(recalls, model.matrix.sum(0), strict=True)
        if predicted and below(recall, 0.5)
    ]
    if missed:
        yield "warning", {"recalls": sorted(missed, key=lambda recall: recall.value or 0)}


@rule
def classes_absent(evaluation: Evaluation, model: MulticlassDetail) -> Raised:
    classes = evaluation.facts.classes
    if absent := [classes[index] for index in np.flatnonzero(model.matrix.sum(1) == 0)]:
        yield "info", {"labels": absent, "covered": len(classes) - len(absent), "total": len(classes)}


@rule
def most_confused(evaluation: Evaluation, model: MulticlassDetail) -> Raised:
    if mistakes := commonest_mistakes(evaluation, model, 2):
        recalls = (evaluation.estimate("recall", label=label) for label in evaluation.facts.classes)
        weakest = min((recall for recall in recalls if recall.value is not None), key=lambda r: r.value or 0)
        yield "info", {"mistakes": mistakes, "weakest": weakest}
