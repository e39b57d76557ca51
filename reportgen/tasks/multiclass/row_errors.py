"""A multiclass model's errors, row by row."""

from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.evaluation.row_errors import LossKind, RowErrors
from reportgen.evaluation.segments import signals
from reportgen.tasks.multiclass.data import MulticlassPredictions, MulticlassRows

_MOST_CLASSES = 12  # with more, no class's own probability is followed


class MulticlassErrors(RowErrors[Ints, MulticlassPredictions]):
    @property
    def loss_kind(self) -> LossKind:
        return "brier" if self.model.has_scores and self.model.probability else "mistakes"

    def mistakes(self, rows: MulticlassRows) -> Floats:
        return np.asarray(rows.models[self.position].classes != rows.truth, float)

    def losses(self, rows: MulticlassRows) -> Floats:
        scores = rows.models[self.position].scores
        if scores is None or not self.model.probability:
            return self.mistakes(rows)
        of_true_class = scores[rows.truth, np.arange(len(rows))]
        squares = np.einsum("cr,cr->r", scores, scores)
        return np.asarray(np.maximum(squares - 2 * of_true_class + 1, 0), float)

    def signals(self, rows: MulticlassRows, weight: Floats) -> list[signals.Signal]:
        own = rows.models[self.position]
        found = [signals.wrong_classes(self.mistakes(rows), own.classes, weight)]
        if own.confidence is not None:
            found += signals.risk_level(own.classes == rows.truth, own.confidence, weight)
        if own.scores is not None and self.model.probability:
            top = own.scores.max(0)
            found += signals.risk_level(own.scores.argmax(0) == rows.truth, top, weight)
            found.append(signals.fallback(own.scores[0], weight))
            for label in range(len(own.scores)) if len(own.scores) <= _MOST_CLASSES else ():
                of_class = signals.stated_risk(rows.truth == label, own.scores[label], weight)
                found.append(replace(of_class, label=label))
        return found

    def bare_classes(self, rows: MulticlassRows) -> Ints | None:
        says_how_sure = self.loss_kind == "brier" or self.model.has_confidence
        return None if says_how_sure else rows.models[self.position].classes
