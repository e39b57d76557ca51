"""What can be told of a model's columns before the truth is known: which follow from which."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from reportgen.arrays import Ints
from reportgen.dataset.scores import ROUNDING
from reportgen.starter import naming
from reportgen.starter.column import Column
from reportgen.starter.evidence import FEWEST_ROWS, cut_between, decides
from reportgen.starter.families import Family, distributions
from reportgen.starter.naming import is_named

_LOOKED_AT_FIRST = 200


@dataclass(frozen=True)
class Outputs:
    columns: Sequence[Column]

    @cached_property
    def summed(self) -> list[list[Column]]:
        """The sets of probabilities that add up to 1."""
        # A column of zeros would fit any set, so it must be named as a score.
        found = distributions(
            [
                each
                for each in self.columns
                if each.is_continuous or is_named(each.name, *naming.OUTPUT) or each.parent
            ]
        )
        return [group for group in found if any(column.is_continuous for column in group)]

    @cached_property
    def own_labels(self) -> dict[Column, str]:
        """The columns that look like a model's own labels, each with what shows it."""
        labels = [column for column in self.columns if column.is_discrete and len(column.labels) > 1]
        found = {}
        scores = [column for column in self.columns if column.is_continuous]
        for label in labels:
            if score := next((score for score in scores if is_cut_of(label, score)), None):
                found[label] = f"a threshold on {score} gives {label} exactly"
        for family in self._families():
            for label in labels:
                if is_winner_of(label, family):
                    found[label] = f"{label} always names the highest of {family}"
        if not any(is_named(label.name, *naming.PREDICTION) for label in labels):
            for label, score in pairwise(self.columns):
                if label in labels and _is_label_with_confidence(label, score):
                    found.setdefault(label, f"{score} looks like the confidence in {label}, before it")
        return found

    def _families(self) -> list[Family]:
        lists: dict[str, list[Column]] = {}
        for column in self.columns:
            if column.parent and column.is_continuous:
                lists.setdefault(column.parent, []).append(column)
        groups = [group for group in [*self.summed, *lists.values()] if len(group) > 1]
        return [Family({column.name: column for column in group}) for group in groups]


def is_cut_of(label: Column, score: Column) -> bool:
    """Whether a threshold on something like a score gives the column's two labels."""
    if len(label.labels) != 2 or len(score.labels) == 2 or _overlap(score, label.codes):
        return False
    cut = cut_between(score.numbers, label.codes)
    if cut is None:
        return False
    # A truth is often a threshold on a measurement, too.
    return score.is_share or is_named(score.name, *naming.SCORE) or cut[0] <= 0 <= cut[1]


def _overlap(score: Column, codes: Ints) -> bool:
    """A quick look, since each column of labels is tried with each column of numbers."""
    numbers, codes = score.numbers[:_LOOKED_AT_FIRST], codes[:_LOOKED_AT_FIRST]
    one, other = numbers[codes == 0], numbers[codes == 1]
    return bool(len(one) and len(other) and one.max() > other.min() and other.max() > one.min())


def is_winner_of(label: Column, family: Family) -> bool:
    if len(family.members) == 2 and any(is_cut_of(label, column) for column in family.columns):
        return True
    ordered = np.sort(family.scores, axis=1)
    winners = np.where(ordered[:, -1] > ordered[:, -2], family.winners, -1)  # rounding makes ties
    return decides(winners, label.codes) and decides(label.codes, winners)


def could_be_confidence(score: Column, classes: int) -> bool:
    """The winning class never has less than an equal share."""
    return score.is_share and score.is_continuous and score.lowest >= 1 / classes - ROUNDING


def _is_label_with_confidence(label: Column, score: Column) -> bool:
    """As pipelines write them: `label`, then the `score` of that label."""
    are_named = is_named(label.name, naming.TRUTH_OR_PREDICTION) and is_named(score.name, *naming.SCORE)
    is_truth = is_named(label.name, naming.SURELY_TRUTH)
    is_enough = len(label.texts) >= FEWEST_ROWS
    return are_named and not is_truth and is_enough and could_be_confidence(score, len(label.labels))
