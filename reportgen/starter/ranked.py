"""Lists that hold each row's best classes in turn, and not one entry for each class."""

import re
from collections.abc import Sequence

import numpy as np

from reportgen.starter import naming
from reportgen.starter.column import Column
from reportgen.starter.evidence import cut_between


def without_runners_up(columns: Sequence[Column]) -> list[Column]:
    """Of lists that are sorted by score, only the first items: the predicted label and its confidence."""
    lists: dict[str, list[Column]] = {}
    for column in columns:
        if column.parent and re.search(r"\[\d+\]$", column.name):
            lists.setdefault(column.parent, []).append(column)
    runners_up: set[Column] = set()
    for scores in filter(_descend, lists.values()):
        labels = [
            items for items in lists.values() if len(items) == len(scores) and _are_labels(items, columns)
        ]
        # Of two classes, a rare one may well be the less likely on every row.
        if labels or len(scores) > 2 or any(_is_another_classes_label(each, scores[0]) for each in columns):
            runners_up.update(*(items[1:] for items in [scores, *labels]))
    return [column for column in columns if column not in runners_up]


def _descend(items: list[Column]) -> bool:
    if len(items) < 2 or items[0].has_few_rows or not all(item.is_continuous for item in items):
        return False
    return not (np.diff([item.numbers for item in items], axis=0) > 0).any()


def _are_labels(items: list[Column], columns: Sequence[Column]) -> bool:
    has_other_truth = any(column.is_named(*naming.TRUTH) for column in columns if column not in items)
    is_named_truth = naming.is_named(items[0].parent or "", *naming.TRUTH)
    is_one_hot_truth = items[0].is_share and is_named_truth and not has_other_truth
    return all(item.is_discrete for item in items) and not is_one_hot_truth


def _is_another_classes_label(column: Column, first: Column) -> bool:
    """Whether the column predicts both classes, though not by a threshold on the first score."""
    is_label = len(column.labels) == 2 and column.is_named(*naming.PREDICTION)
    return is_label and cut_between(first.numbers, column.codes) is None
