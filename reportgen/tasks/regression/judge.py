"""How far off a regression is on each row.

Beside another model, it is right where its error is within the mean absolute error of the one under review.
"""

from functools import partial

import numpy as np

from reportgen.dataset.rows import Dataset
from reportgen.evaluation.evaluation import Evaluation
from reportgen.evaluation.judge import Judge, Judged
from reportgen.tasks.regression.data import RegressionRows


def judge_of(evaluation: Evaluation, _: Dataset[RegressionRows], position: int) -> Judge[RegressionRows]:
    tolerance = evaluation.estimate("mae").value
    assert tolerance is not None
    return partial(_judged, position, tolerance)


def _judged(position: int, tolerance: float, rows: RegressionRows) -> Judged:
    errors = rows.models[position] - rows.truth
    return Judged(loss=np.abs(errors), confidence=np.zeros(len(rows)), tolerance=tolerance, errors=errors)
