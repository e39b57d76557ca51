"""Which of the caller's columns describe a case, as the config's `features`."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.api.arrays import as_floats, is_array, is_table, own_name
from reportgen.api.table import Table
from reportgen.arrays import Bools, Floats
from reportgen.config import ALL_FEATURES, limits
from reportgen.errors import ReportgenError

# By default, wider inputs are taken for pixels, embeddings or counts of words.
_WIDEST_TABLE = 200
_WIDEST_ARRAY = 50
_FIRST_ROWS = 100  # which show what a column holds
_LONGEST_WORDS = 200  # characters, on average
_ROUNDING = 1e-6  # of a copy in single precision


@dataclass(frozen=True)
class Offered:
    """The columns that the caller gave as features."""

    names: Sequence[str] = ()
    are_listed: bool = False  # one by one, so that one which cannot be a feature is an error

    def setting(self, table: Table, *, truth: pd.Series, outputs: Sequence[pd.Series]) -> dict[str, Any]:
        """The config's key, without the truth or any copy of the models' outputs."""
        if not self.names:
            return {}
        of_models, columns = _Originals(outputs), table.features

        def is_outcome(name: str) -> bool:
            return of_models.include(name, columns[name]) or _is_the_truth(name, columns[name], truth)

        # A listed name may be mistyped, or that of a field inside a column.
        names = [name for name in self.names if name not in columns or not is_outcome(name)]
        return {"features": names if self.are_listed else {"among": names}} if names else {}


def offer(features: object, table: Table, *, data: object, inputs: object = None) -> Offered:
    """Adds each table to look columns up in. `inputs` is what fitted models predict from."""
    names = _as_names(features)
    is_given = names is None and features is not None
    given = _add_to_table(features, "features", table) if is_given else []
    of_data = [] if data is None else _add_to_table(data, "data", table)
    is_wanted = bool(names) or (features is None and _width(inputs) <= _WIDEST_ARRAY)
    of_inputs = (
        _add_to_table(inputs, "X", table) if is_table(inputs) or (is_wanted and _width(inputs)) else []
    )

    if is_given:
        return Offered(_within_limit(_ordinary(_without_outputs(given), table)))
    if names is None:
        return Offered(_ordinary(of_inputs, table) if len(of_inputs) <= _WIDEST_TABLE else ())
    if names and not (of_data or of_inputs):
        raise ReportgenError("features: names columns, and there is no table of them. Pass one as `data=`.")
    if names == [ALL_FEATURES]:
        return Offered(_ordinary([*_without_outputs(of_data), *of_inputs], table))
    return Offered(names, are_listed=True)


def _as_names(features: object) -> list[str] | None:
    """None unless it names columns. False names none."""
    if isinstance(features, bool):
        return [ALL_FEATURES] if features else []
    if isinstance(features, str):
        return [features]
    is_flat = isinstance(features, list | tuple | pd.Index | np.ndarray) and getattr(features, "ndim", 1) == 1
    names: Any = features
    return list(map(str, names)) if is_flat and all(isinstance(name, str) for name in names) else None


def _width(inputs: object) -> int:
    """The columns of a plain 2-D array, and 0 for anything else, such as a sparse matrix, images or texts."""
    return int(inputs.shape[1]) if isinstance(inputs, np.ndarray) and inputs.ndim == 2 else 0


def _add_to_table(values: object, argument: str, table: Table) -> list[str]:
    """Returns the names of its columns. Those of an array are x0, x1 and so on, as in scikit-learn."""
    if is_table(values):
        return table.add_features(values, argument)
    if not is_array(values):
        forms = "a table, a 2-D array, a list of names or False"
        raise ReportgenError(f"{argument}: expected {forms}, not {type(values).__name__}.")
    columns = [column for _, column in table.read(values, argument).items()]
    named = {own_name(column) or f"x{position}": column for position, column in enumerate(columns)}
    table.add_columns(list(named.items()))
    return list(named)


def _without_outputs(names: Sequence[str]) -> list[str]:
    """A table of results often holds more of a model's columns than were passed."""
    from reportgen.starter import naming

    return [name for name in names if not naming.is_named(name, *naming.SURELY_OUTPUT)]


def _is_the_truth(name: str, column: pd.Series, truth: pd.Series) -> bool:
    """A copy under a name that says nothing of the truth is a leak, for the report to name."""
    from reportgen.starter import naming

    is_named_so = name == own_name(truth) or naming.is_named(name, *naming.TRUTH, naming.PERHAPS_TRUTH)
    return is_named_so and _Originals([truth]).include(name, column)


def _within_limit(names: list[str]) -> list[str]:
    """A wider table still serves to look columns up."""
    if len(names) <= limits.FEATURES:
        return names
    problem = f"has {len(names):,} columns, and the limit is {limits.FEATURES:,}, so none is searched."
    warnings.warn(f"features: {problem} Pass those that matter, and the table as `data=`.", stacklevel=6)
    return []


def _ordinary(names: Sequence[str], table: Table) -> list[str]:
    can_be_named = (name for name in names if name.strip() and len(name) <= limits.NAME_LENGTH)
    return [name for name in dict.fromkeys(can_be_named) if _is_ordinary(table.features[name])]


def _is_ordinary(column: pd.Series) -> bool:
    """Whether it holds plain numbers or words. Images and documents would take long to read, for nothing."""
    if isinstance(column.dtype, pd.SparseDtype) or column.dtype.kind == "c":
        return False
    if column.dtype.kind in "biuf" or isinstance(column.dtype, pd.CategoricalDtype):
        return True
    cells = column.iloc[np.flatnonzero(column.notna())[:_FIRST_ROWS]].tolist()
    are_plain = all(pd.api.types.is_scalar(cell) and not isinstance(cell, bytes) for cell in cells)
    return are_plain and sum(len(str(cell)) for cell in cells) <= _LONGEST_WORDS * len(cells)


class _Originals:
    """The truth or the models' outputs, whose copies are no features."""

    def __init__(self, columns: Sequence[pd.Series]) -> None:
        self._names = set(map(own_name, columns))
        self._numbers = [column for column in columns if column.dtype.kind in "biuf"]
        self._first_numbers = np.array([as_floats(column.head(_FIRST_ROWS)) for column in self._numbers])
        self._labels = [(_first_texts(column), column) for column in columns if column.dtype.kind != "f"]

    def include(self, name: str, column: pd.Series) -> bool:
        """Whether one has this name, as `X["label"] == "fraud"` has, or these values, or one minus them."""
        if name in self._names:
            return True
        if self._numbers and column.dtype.kind in "biuf":
            may_be = np.flatnonzero(_agree(self._first_numbers, as_floats(column.head(_FIRST_ROWS))))
            if any(_agree(as_floats(self._numbers[n]), as_floats(column)) for n in may_be):
                return True
        first = _first_texts(column)
        return any(first == texts and _texts(column).equals(_texts(known)) for texts, known in self._labels)


def _agree(known: Floats, numbers: Floats) -> Bools:
    """For each row of `known`, whether the numbers are a copy of it or of its complement."""
    with np.errstate(invalid="ignore"):
        same = np.isclose(known, numbers, rtol=_ROUNDING, atol=0) | np.isnan(known)
        opposite = np.isclose(known + numbers, 1, rtol=_ROUNDING, atol=0) | np.isnan(known)
    agree: Bools = same.all(axis=-1) | opposite.all(axis=-1)
    return agree


def _texts(column: pd.Series) -> pd.Series:
    return column.astype("string")


def _first_texts(column: pd.Series) -> list[str]:
    return list(_texts(column.head(_FIRST_ROWS)).fillna(""))
