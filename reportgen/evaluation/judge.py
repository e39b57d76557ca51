"""How a task tells, row by row, whether a model is right."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from reportgen.arrays import Bools, Floats, Ints
from reportgen.dataset.rows import Dataset, TaskRows

if TYPE_CHECKING:
    from reportgen.evaluation.evaluation import Evaluation

UNDECIDED = -1  # in place of a class, for a row that shares a queue's last places


class Judged(NamedTuple):
    """One model on some rows. It has `classes` or `errors`."""

    loss: Floats  # 0 for no mistake; else the size of an error, or how much of the row is in the wrong class
    confidence: Floats  # in what it predicts, on any rising scale; all equal where it gives none
    tolerance: float = 0  # the loss up to which a row counts as right, beside another model's
    classes: Ints | None = None  # those predicted
    errors: Floats | None = None  # the prediction less the truth

    @property
    def is_right(self) -> Bools:
        return self.loss <= self.tolerance


Judge: TypeAlias = Callable[[TaskRows], Judged]  # picklable, to travel to a Dask worker
# Makes the judge of the model at a position, which holds it to what page one leads with.
JudgeOf: TypeAlias = Callable[["Evaluation", Dataset[TaskRows], int], Judge[TaskRows]]
