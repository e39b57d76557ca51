"""Which rows a multiclass model puts in the wrong class, and how sure of them it is."""

from functools import partial

import numpy as np

from reportgen.arrays import Floats
from reportgen.dataset.rows import Dataset, ModelFacts
from reportgen.evaluation.evaluation import Evaluation
from reportgen.evaluation.judge import Judge, Judged
from reportgen.tasks.multiclass.data import MulticlassPredictions, MulticlassRows


def judge_of(evaluation: Evaluation, _: Dataset[MulticlassRows], position: int) -> Judge[MulticlassRows]:
    return partial(_judged, position, evaluation.facts.models[position])


def _judged(position: int, model: ModelFacts, rows: MulticlassRows) -> Judged:
    own = rows.models[position]
    loss = np.not_equal(own.classes, rows.truth).astype(float)
    return Judged(loss=loss, confidence=_confidence(own, model), classes=own.classes)


def _confidence(own: MulticlassPredictions, model: ModelFacts) -> Floats:
    """The probability of the predicted class or, for other scores, its lead over the next class."""
    if own.scores is None:
        return np.zeros(len(own.classes)) if own.confidence is None else own.confidence
    predicted: Floats = own.scores[own.classes, np.arange(len(own.classes))]
    if model.probability:
        return predicted
    is_other = np.arange(len(own.scores))[:, None] != own.classes
    lead: Floats = predicted - own.scores.max(axis=0, where=is_other, initial=-np.inf)
    return lead
