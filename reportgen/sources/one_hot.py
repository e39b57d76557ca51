"""Labels that are stored as one-hot lists."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.sources.cells import CELLS, first_nested, is_list
from reportgen.sources.literals import unwrapped, value_of
from reportgen.sources.texts import as_labels

_MAY_BE_A_LIST = re.compile(r"(array\(|tensor\()?[\[(].*[\])]", re.DOTALL)


def as_one_hot_labels(column: pa.Array) -> pa.DictionaryArray | None:
    """Lists of 0s and 1s as the texts that a CSV file would hold. None for any other column."""
    if isinstance(column.type, pa.BaseExtensionType):
        column = column.storage
    if not (is_list(column.type) or column.type == CELLS) or first_nested(column) is None:
        return None
    labels = as_labels(_written(column) if is_list(column.type) else column)
    return labels if all(map(flags_of, labels.dictionary.to_pylist())) else None


def flags_of(text: str) -> list[bool] | None:
    """The items of a list that is written like [0, 1, 0], or None for any other text."""
    if not _MAY_BE_A_LIST.fullmatch(text):
        return None
    items = value_of(unwrapped(pa.array([text]))[0].as_py())
    if isinstance(items, list) and len(items) > 1 and all(item in (0, 1) for item in items):
        return [item == 1 for item in items]
    return None


def _written(lists: pa.Array) -> pa.Array:
    """Arrow writes flat lists a hundred times quicker than Python does."""
    if pa.types.is_nested(lists.type.value_type):
        return lists
    items = pc.binary_join(lists.cast(pa.list_(pa.string())), ", ")
    return pc.binary_join_element_wise("[", items, "]", "")
