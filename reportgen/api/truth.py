"""The truth that a caller gave, and what it and `labels` say of the classes."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from reportgen.api.arrays import as_floats, distinct, has_own_names, is_array, is_numeric, own_name
from reportgen.dataset.labels import label_key, plain
from reportgen.dataset.texts import MISSING_WORDS
from reportgen.errors import ReportgenError
from reportgen.messages import listing, quote

_BOOLEANS = {"false": "0", "true": "1"}


def class_key(value: object) -> str:
    """Equal for the values that stand for one class, such as 1, 1.0, "1" and True."""
    key = label_key(str(value))
    return _BOOLEANS.get(key, key)


def listed(values: Iterable[object]) -> str:
    return listing(quote(plain(str(value))) for value in values)


def as_list(setting: Any) -> list[Any]:
    """A setting that takes one value or several."""
    if setting is None:
        return []
    return list(setting) if is_array(setting) else [setting]


class Truth:
    """`classes` is the caller's order of the columns of scores, and is empty where they are sorted."""

    def __init__(self, frame: pd.DataFrame, labels: Mapping[str, Any], classes: list[Any]) -> None:
        self.classes = classes
        if frame.shape[1] == 1:
            self.column = frame.iloc[:, 0]
        else:
            self.classes = list(frame.columns) if has_own_names(frame) or not classes else classes
            self.column = _from_one_hot(frame, self.classes)
        self.name = own_name(self.column) or "truth"
        self._labels = labels
        typed_map = labels.get("map")
        targets = typed_map if isinstance(typed_map, Mapping) else {}
        self._targets = {class_key(value): target for value, target in targets.items()}
        self._missing = {class_key(value) for value in as_list(labels.get("missing"))}

    def classes_in(self, column: pd.Series) -> list[Any]:
        """The classes that a column's values stand for, after `labels.missing` and `labels.map`."""
        values = [value for value in distinct(column) if class_key(value) not in self._missing]
        return list(dict.fromkeys(self._targets.get(class_key(value), value) for value in values))

    def keys_in(self, column: pd.Series) -> set[str]:
        return {class_key(value) for value in self.classes_in(column)} - {"", *MISSING_WORDS}

    @cached_property
    def found(self) -> list[Any]:
        return self.classes_in(self.column)

    @cached_property
    def keys(self) -> set[str]:
        """Those of the classes that the caller listed, or else of those found."""
        return set(map(class_key, self.declared)) or self.keys_in(self.column)

    @property
    def declared(self) -> list[Any]:
        return self.classes or as_list(self._labels.get("classes"))

    @cached_property
    def column_order(self) -> list[Any]:
        """The classes of an array's columns of scores."""
        if self.classes:
            return self.classes
        classes = self.declared or self.found
        try:
            return sorted(classes)
        except TypeError:
            raise ReportgenError(
                f"truth: the classes {listed(classes)} are of mixed types, so they have no sorted order. "
                "List them in `classes=`, in the order of the columns of scores."
            ) from None

    def spelled(self, value: object) -> str:
        """A class as the truth spells it, for a config."""
        alike = [found for found in self.found if class_key(found) == class_key(value)]
        text = plain(str(alike[0] if len(alike) == 1 else value))
        return text if isinstance(value, str) or text not in ("True", "False") else text.lower()

    @cached_property
    def positive(self) -> str:
        """The class that a binary task looks for."""
        if self._labels.get("positive") is not None:
            return self.spelled(self._labels["positive"])
        if not self.keys <= {"0", "1"}:
            other = ', or pass `task="regression"`' if is_numeric(self.column) else ""
            raise ReportgenError(
                f"positive: is needed, since the truth is not 0/1 or boolean. It holds {listed(self.found)}. "
                f"Name the class to be found, as in `positive={self.found[-1]!r}`{other}."
            )
        is_boolean = any(label_key(str(value)) in _BOOLEANS for value in self.found)
        return self.spelled(True if is_boolean else 1)

    def position_of_positive(self, classes: list[Any], argument: str) -> int:
        """Which of a model's two classes is the positive one."""
        keys = [class_key(self._targets.get(class_key(value), value)) for value in classes]
        positive = class_key(self._targets.get(class_key(self.positive), self.positive))
        if keys.count(positive) != 1:
            raise ReportgenError(
                f"{argument}: its classes are {listed(classes)}, and the positive class is "
                f"{quote(self.positive)}. Name one of them in `positive=`, and spell the truth as they are."
            )
        return keys.index(positive)


def _from_one_hot(frame: pd.DataFrame, classes: list[Any]) -> pd.Series:
    try:
        marks = as_floats(frame)
        is_one_hot = ((marks == 1).sum(axis=1) == 1).all() and ((marks == 0) | (marks == 1)).all()
    except (TypeError, ValueError):
        is_one_hot = False
    if not is_one_hot or len(classes) != frame.shape[1]:
        raise ReportgenError(
            f"truth: has {frame.shape[1]} columns. Give one value for each row, or else a column for each "
            "class with a single 1 in each row."
        )
    return pd.Series(classes).take(marks.argmax(axis=1)).reset_index(drop=True)
