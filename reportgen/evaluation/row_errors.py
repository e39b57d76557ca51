"""What a task says of a model's errors, row by row. Features are set against these."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Generic, Literal, Self, TypeAlias

from reportgen.arrays import Floats, Ints
from reportgen.dataset.rows import ModelFacts, Predictions, Rows, Truth
from reportgen.evaluation.details import Detail
from reportgen.evaluation.segments.signals import Signal

LossKind: TypeAlias = Literal["brier", "mistakes", "absolute_error"]


@dataclass(frozen=True, kw_only=True)
class RowErrors(ABC, Generic[Truth, Predictions]):
    """Of one model. It is picklable, to travel to a Dask worker."""

    position: int  # among the models
    model: ModelFacts
    threshold: float | None  # the one that page one leads with, or for a queue the first that is shown

    @classmethod
    def of(cls, detail: Detail, position: int = 0) -> Self:
        thresholds = [detail.leading, *detail.points]
        threshold = next((one for one in thresholds if not isinstance(one, str)), None)
        return cls(position=position, model=detail.facts, threshold=threshold)

    @property
    @abstractmethod
    def loss_kind(self) -> LossKind:
        """What `losses` are."""

    @abstractmethod
    def mistakes(self, rows: Rows[Truth, Predictions]) -> Floats:
        """1 for a wrong class and 0 for the right one, or the size of a number's error."""

    @abstractmethod
    def signals(self, rows: Rows[Truth, Predictions], weight: Floats) -> list[Signal]:
        """The respects in which some of these rows may be worse than their predictions lead one to expect."""

    def bare_classes(self, rows: Rows[Truth, Predictions]) -> Ints | None:
        """The predicted classes, where nothing says how sure the model is of them."""
        return None

    def losses(self, rows: Rows[Truth, Predictions]) -> Floats:
        """At least 0, and on the same scale in any data. Probabilities have a finer one than mistakes."""
        return self.mistakes(rows)


AnyRowErrors: TypeAlias = RowErrors[Any, Any]
