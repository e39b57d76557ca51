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
        return np.asarray(self.classes(rows) != rows.truth, float)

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
            found.append(signals.fallback(rows.truth == 0, own.scores[0], weight))
            if len(own.scores) <= _MOST_CLASSES:
                for label, probability in enumerate(own.scores):
                    of_class = signals.stated_risk(rows.truth == label, probability, weight)
                    found.append(replace(of_class, label=label))
        return found

    def confidence(self, rows: MulticlassRows) -> Floats:
        """The probability of the predicted class or, for other scores, its lead over the next class."""
        own = rows.models[self.position]
        if own.scores is None:
            return super().confidence(rows) if own.confidence is None else own.confidence
        predicted: Floats = own.scores[own.classes, np.arange(len(rows))]
        if self.model.probability:
            return predicted
        is_other = np.arange(len(own.scores))[:, None] != own.classes
        lead: Floats = predicted - own.scores.max(axis=0, where=is_other, initial=-np.inf)
        return lead

    def classes(self, rows: MulticlassRows) -> Ints:
        return rows.models[self.position].classes

    def bare_classes(self, rows: MulticlassRows) -> Ints | None:
        says_how_sure = self.loss_kind == "brier" or self.model.has_confidence
        return None if says_how_sure else self.classes(rows)
