"""What the report draws and says of a multiclass model, beyond its metrics."""

from dataclasses import dataclass

from reportgen.arrays import Floats
from reportgen.evaluation.details import Detail


@dataclass(frozen=True)
class Mistake:
    """One class taken for another."""

    truth: str
    predicted: str
    rows: float
    of_class: float  # as a share of the true class
    of_errors: float


@dataclass(frozen=True)
class MulticlassDetail(Detail):
    matrix: Floats  # the truth in rows
    mistakes: tuple[Mistake, ...]  # the ten commonest, in order

    @property
    def confusion_matrix(self) -> Floats:
        return self.matrix
