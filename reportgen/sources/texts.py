"""Any stored column as the text that a CSV file would hold."""

from collections.abc import Sequence
from datetime import date, time
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Bools
from reportgen.sources.buffers import flags_of, mask_of, null_where, values_of

# Cells of any type, as a sheet holds them. A typed number is kept apart, so no decimal mark applies to it.
CELLS = pa.struct([("text", pa.string()), ("number", pa.float64())])
_PROBE = 4096
_SPACES = "".join(c for c in map(chr, range(0x3001)) if c.isspace()) + "\u200b\ufeff"


def as_texts(column: pa.Array) -> pa.Array:
    """Trimmed strings, with null for a blank."""
    texts = pc.utf8_trim(_as_strings(column), characters=_SPACES)
    return null_where(pc.invert(pc.binary_length(texts).cast(pa.bool_())), texts)


def as_labels(column: pa.Array) -> pa.DictionaryArray:
    """The same, with each text that occurs in the dictionary once."""
    if not pa.types.is_dictionary(column.type):
        column = (as_texts(column) if _is_exotic(column.type) else column).dictionary_encode()
    elif len(column.indices[:_PROBE].drop_null().unique()) < len(column.dictionary):  # some may be unused
        used = column.indices.dictionary_encode()
        column = pa.DictionaryArray.from_arrays(
            used.indices, column.dictionary.take(used.dictionary), safe=False
        )
    clean = as_texts(column.dictionary).dictionary_encode()
    unchanged = len(clean.dictionary) == len(column.dictionary)
    codes = column.indices.cast(pa.int32()) if unchanged else clean.indices.take(column.indices)
    return pa.DictionaryArray.from_arrays(codes, clean.dictionary, safe=False)


def blanks(column: pa.Array) -> Bools:
    nested = pa.types.is_nested(column.type) and column.type != CELLS
    opaque = nested or pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type)
    return mask_of((column if opaque else as_texts(column)).is_null())


def from_cells(values: Sequence[object]) -> pa.Array:
    """Python values of any types as one column."""
    types = set(map(type, values)) - {type(None)}
    if types <= {float}:
        texts, numbers = pa.nulls(len(values), pa.string()), pa.array(values, pa.float64())
    else:
        texts = _strings(values if types == {str} else list(map(_cell_text, values)))
        typed = any(issubclass(kind, float | np.floating | Decimal) for kind in types)
        numbers = pa.array(map(_cell_number, values), pa.float64()) if typed else pa.nulls(len(values), "f8")
    return pa.StructArray.from_arrays([texts, numbers], fields=list(CELLS))


def _strings(texts: Sequence[Any]) -> pa.Array:
    try:
        return pa.array(texts, pa.string())
    except UnicodeError:  # half of a surrogate pair, which JSON and Python allow
        return pa.array([text and text.encode(errors="backslashreplace") for text in texts], pa.string())


def _cell_text(value: object) -> str | None:
    if (
        value is None
        or isinstance(value, float | np.floating)
        or (isinstance(value, Decimal) and value.is_nan())
    ):
        return None
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _cell_number(value: object) -> float | None:
    # Through text, since a widened float32 0.7 would be 0.699999988.
    return float(str(value)) if isinstance(value, float | np.floating | Decimal) else None


def _is_exotic(kind: pa.DataType) -> bool:
    return kind not in (pa.string(), pa.large_string(), pa.float64()) and not pa.types.is_integer(kind)


def _as_strings(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _as_strings(column.dictionary).take(column.indices)
    if kind == CELLS:
        return pc.coalesce(column.field("text"), _as_strings(column.field("number")))
    if pa.types.is_floating(kind):
        return _float_strings(column.cast(pa.float32()) if kind == pa.float16() else column)
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        texts = column.cast(pa.string())
        for pattern, replacement in (
            (r"\.0+($|[Z+-])", r"\1"),
            (" 00:00:00$", ""),
            (" ", "T"),
            (r"(T.*[+-]\d\d)(\d\d)$", r"\1:\2"),
        ):
            texts = pc.replace_substring_regex(texts, pattern=pattern, replacement=replacement)
        return texts
    if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
        return _as_strings(from_cells(column.to_pylist()))
    return column.cast(pa.string())


def _float_strings(column: pa.Array) -> pa.Array:
    """Whole numbers in full, as ids stored as floats need; Arrow would write 1e+10."""
    values = values_of(column.cast(pa.float64()), np.float64)
    with np.errstate(invalid="ignore"):
        is_whole = flags_of((values == np.trunc(values)) & (np.abs(values) < 2.0**63))
    integers = column.cast(pa.int64(), safe=False).cast(pa.string())
    return null_where(pc.is_nan(column), pc.if_else(is_whole, integers, column.cast(pa.string())))
