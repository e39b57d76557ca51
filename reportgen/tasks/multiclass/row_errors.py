"""A multiclass model's errors, row by row."""

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.evaluation.row_errors import LossKind, RowErrors
from reportgen.tasks.multiclass.data import MulticlassPredictions, MulticlassRows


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
