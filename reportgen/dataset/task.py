"""What each task gives the data stage."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic

from reportgen.arrays import Bools, Floats, Ints
from reportgen.config.settings import Config
from reportgen.dataset.chunks import Chunk, Kind
from reportgen.dataset.classes import Classes, Tallies
from reportgen.dataset.model_columns import Column, ModelColumns
from reportgen.dataset.plan import ColumnPlan
from reportgen.dataset.rows import ModelFacts, Predictions, Truth
from reportgen.fitting.family import Family


class TaskData(ABC, Generic[Truth, Predictions]):
    """How a task's truth and predictions are read. It must be picklable, to travel to a Dask worker."""

    kind: ClassVar[Kind]  # what a column of the truth or of predictions is read as
    scores_add_up_to_one: ClassVar[bool] = False  # in each row, where they are probabilities
    reference: ClassVar[Family | None] = None  # what a model with `fit` fits

    def truth_columns(self, config: Config) -> list[Column]:
        return [Column(name=config.truth, kind=self.kind, setting=("truth",))]

    def prediction_columns(self, config: Config, model: int) -> list[Column]:
        """A model's columns other than its scores."""
        name = config.models[model].prediction
        return [Column(name=name, kind=self.kind, setting=("models", model, "prediction"))] if name else []

    def tally_labels(self, chunk: Chunk, plan: ColumnPlan, cases: Ints | None) -> dict[str, dict[str, int]]:
        """By column, the cases with each label. The sum over all chunks goes to `settle_classes`."""
        return {}

    def settle_classes(self, plan: ColumnPlan, *, seen: Tallies, used: Tallies) -> Classes:
        """The data's classes. `seen` counts the excluded rows too: a wrong label is wrong there as well."""
        return Classes(names=(), positions={})

    def true_classes(self, chunk: Chunk, plan: ColumnPlan, classes: Classes) -> Ints | None:
        """Each used row's position among the classes, where a row has one class."""
        return None

    @abstractmethod
    def truths_differ(self, ours: Chunk, theirs: Chunk, column: str, plan: ColumnPlan) -> Bools:
        """Which rows have another truth in a model's own file than in the main data. A blank never does."""

    @abstractmethod
    def truth(self, chunk: Chunk, plan: ColumnPlan, classes: Classes) -> Truth:
        """The truth of some used rows."""

    @abstractmethod
    def predictions(self, chunk: Chunk, columns: ModelColumns, classes: Classes) -> Predictions:
        """What one model says of some used rows."""

    @abstractmethod
    def errors(self, truth: Truth, predictions: Predictions, model: ModelFacts) -> Floats:
        """How far off each row is, with its sign where it has one. It shows whether errors persist."""
