"""The rows of the regression task: the truth and each model's predictions are numbers."""

from typing import TypeAlias

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.classes import Classes
from reportgen.dataset.model_columns import ModelColumns
from reportgen.dataset.plan import ColumnPlan
from reportgen.dataset.rows import ModelFacts, Rows
from reportgen.dataset.task import TaskData
from reportgen.fitting.family import LINEAR

SAME_NUMBER = 1e-6  # relative; a truth may have been stored as float32 in one of the files

RegressionRows: TypeAlias = Rows[Floats, Floats]


class RegressionData(TaskData[Floats, Floats]):
    kind = "number"
    reference = LINEAR

    def truths_differ(self, ours: Chunk, theirs: Chunk, column: str, plan: ColumnPlan) -> Bools:
        our_values, their_values = ours.numbers[column], theirs.numbers[column]
        is_blank = np.isnan(our_values) | np.isnan(their_values)
        differ: Bools = ~np.isclose(our_values, their_values, rtol=SAME_NUMBER, atol=0) & ~is_blank
        return differ

    def truth(self, chunk: Chunk, plan: ColumnPlan, classes: Classes) -> Floats:
        return chunk.float64(plan.config.truth)

    def predictions(self, chunk: Chunk, columns: ModelColumns, classes: Classes) -> Floats:
        (column,) = columns.predictions
        return chunk.float64(column.name)

    def errors(self, truth: Floats, predictions: Floats, model: ModelFacts) -> Floats:
        return predictions - truth
