"""A regression model's errors, row by row."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.evaluation.row_errors import LossKind, RowErrors
from reportgen.evaluation.segments import signals
from reportgen.tasks.regression.data import RegressionRows


class RegressionErrors(RowErrors[Floats, Floats]):
    @property
    def loss_kind(self) -> LossKind:
        return "absolute_error"

    def mistakes(self, rows: RegressionRows) -> Floats:
        return np.abs(rows.models[self.position] - rows.truth)

    def signals(self, rows: RegressionRows, weight: Floats) -> list[signals.Signal]:
        predictions = rows.models[self.position]
        return signals.amounts(predictions - rows.truth, predictions, weight)
