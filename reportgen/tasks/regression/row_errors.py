"""A regression model's errors, row by row."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.evaluation.row_errors import LossKind, RowErrors
from reportgen.tasks.regression.data import RegressionRows


class RegressionErrors(RowErrors[Floats, Floats]):
    @property
    def loss_kind(self) -> LossKind:
        return "absolute_error"

    def mistakes(self, rows: RegressionRows) -> Floats:
        return np.abs(rows.models[self.position] - rows.truth)
