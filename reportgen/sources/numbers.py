"""Any stored column as correctly rounded numbers."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Floats
from reportgen.sources.buffers import mask_of, null_where, strings_of, values_of
from reportgen.sources.number_grammar import (
    EITHER_WAY,
    MISSING_NUMBERS,
    OTHER_MARK,
    PROBE,
    marks_in,
    matches,
    number_pattern,
    parse_numbers,
    parse_simple_numbers,
)
from reportgen.sources.texts import CELLS, as_texts


class BadNumberError(Exception):
    """The caller knows the place and the column; this knows the row and what is wrong with its value."""

    def __init__(self, row: int, problem: str) -> None:
        self.row, self.problem = row, problem


def as_numbers(column: pa.Array, decimal_mark: Callable[[], str | None], setting: str) -> Floats:
    """`decimal_mark` is asked only if it matters, and gives None if the column leaves it open."""
    written = written_part(column)
    if written is None:
        numbers = _typed(column)
    else:
        numbers = _filled(_parse(written, decimal_mark, setting))
        if column.type == CELLS:
            numbers = np.where(np.isnan(numbers), _filled(column.field("number")), numbers)
    if (infinite := np.isinf(numbers)).any():
        raise BadNumberError(int(infinite.argmax()), "is not a finite number. Correct it, or leave it blank.")
    return numbers


def written_part(column: pa.Array) -> pa.Array | None:
    """The values that are stored as text, or None for a column of typed numbers."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        return None
    if kind == CELLS:
        return null_where(column.field("number").is_valid(), column.field("text"))
    return column if column.type == pa.string() else as_texts(column)


def shown_mark(written: pa.Array) -> str | None:
    """The decimal mark by the first value that can be read only one way, such as 0,5 or 1,234.5."""
    for texts in map(as_texts, (written[:PROBE], written[PROBE:])):
        point, comma = (matches(texts, number_pattern(mark)) for mark in ".,")
        if len(telling := np.flatnonzero(point != comma)):
            return "." if point[telling[0]] else ","
    return None


def _typed(column: pa.Array) -> Floats:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_decimal(column.type):
        column = column.cast(pa.string())  # the direct cast can be off in the last digit
    single = column.type in (pa.float16(), pa.float32())
    return _filled(column.cast(pa.float32() if single else pa.float64(), safe=False))


def _filled(floats: pa.Array) -> Floats:
    values = values_of(floats, np.float32 if floats.type == pa.float32() else np.float64)
    return np.where(mask_of(floats.is_null()), np.nan, values) if floats.null_count else values


def _parse(texts: pa.Array, decimal_mark: Callable[[], str | None], setting: str) -> pa.Array:
    marks = marks_in(texts)
    decided = decimal_mark() if marks else "."
    mark = decided or "."
    plain = decided is not None and OTHER_MARK[mark] not in marks
    if plain and (numbers := parse_simple_numbers(texts, mark)) is not None:
        return numbers
    texts = as_texts(texts)
    texts = null_where(pc.is_in(pc.ascii_lower(texts), value_set=strings_of(*MISSING_NUMBERS)), texts)
    if plain and (numbers := parse_simple_numbers(texts, mark)) is not None:
        return numbers
    _check(texts, decided, setting)
    return parse_numbers(texts, mark)


def _check(texts: pa.Array, mark: str | None, setting: str) -> None:
    wrong = mask_of(texts.is_valid()) & ~matches(texts, number_pattern(mark or "."))
    if mark is None:
        wrong |= matches(texts, EITHER_WAY)
    if not wrong.any():
        return
    row = int(wrong.argmax())
    value = texts[row : row + 1]
    if mark is None and matches(value, EITHER_WAY)[0]:
        problem = (
            "may have a decimal mark or a thousands separator, and no other value in the column tells which. "
            f'Set {setting} to "," or ".", whichever marks the decimals.'
        )
    elif mark and matches(value, number_pattern(OTHER_MARK[mark]))[0]:
        problem = (
            f'is not a number with "{mark}" as the decimal mark, which this column has. '
            f"Write all its numbers alike, or correct {setting}."
        )
    else:
        problem = "is not a finite number. Correct it, or leave it blank."
    raise BadNumberError(row, problem)
