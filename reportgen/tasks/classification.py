"""What the tasks with one class for each row share in reading their data."""

from abc import abstractmethod

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.classes import Classes, ObservedLabels, Tallies
from reportgen.dataset.labels import Label
from reportgen.dataset.mismatches import check_predicted_labels, check_scored_labels
from reportgen.dataset.model_columns import ModelColumns
from reportgen.dataset.plan import ColumnPlan
from reportgen.dataset.rows import Predictions
from reportgen.dataset.task import TaskData


class ClassificationData(TaskData[Ints, Predictions]):
    """The truth and the predicted classes are positions in `Facts.classes`."""

    kind = "label"

    @abstractmethod
    def class_order(self, plan: ColumnPlan, found: ObservedLabels) -> list[Label]:
        """The classes in display order. It refuses the labels that can be none of them."""

    def tally_labels(self, chunk: Chunk, plan: ColumnPlan, cases: Ints | None) -> dict[str, dict[str, int]]:
        return {name: chunk.labels[name].tally(cases) for name in plan.outcome_columns("label")}

    def settle_classes(self, plan: ColumnPlan, *, seen: Tallies, used: Tallies) -> Classes:
        found = ObservedLabels(plan.vocabulary, seen, used)
        check_scored_labels(plan, found)
        check_predicted_labels(plan, found)
        return found.as_classes(self.class_order(plan, found))

    def true_classes(self, chunk: Chunk, plan: ColumnPlan, classes: Classes) -> Ints:
        return self.truth(chunk, plan, classes)

    def truths_differ(self, ours: Chunk, theirs: Chunk, column: str, plan: ColumnPlan) -> Bools:
        codes: dict[Label | None, int] = {None: 0}

        def code(text: str) -> int:
            return codes.setdefault(plan.vocabulary.read(text), len(codes))

        our_codes = ours.labels[column].apply(code, int)
        their_codes = theirs.labels[column].apply(code, int)
        differ: Bools = (our_codes != their_codes) & (our_codes > 0) & (their_codes > 0)
        return differ

    def truth(self, chunk: Chunk, plan: ColumnPlan, classes: Classes) -> Ints:
        return classes.codes(chunk.labels[plan.config.truth])


def predicted_classes(chunk: Chunk, columns: ModelColumns, classes: Classes) -> Ints | None:
    """The classes in a model's `prediction` column, if it has one."""
    if not columns.predictions:
        return None
    (column,) = columns.predictions
    return classes.codes(chunk.labels[column.name])


def within_classes(values: Floats, truth: Ints) -> Floats:
    """Less the mean of each row's class, so that classes which come and go in seasons leave no trace."""
    means = np.bincount(truth, values) / np.maximum(np.bincount(truth), 1)
    centred: Floats = values - means[truth]
    return centred
