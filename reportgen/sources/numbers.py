"""Any stored column as correctly rounded numbers."""

import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Bools, Floats
from reportgen.sources.buffers import bytes_of, mask_of, null_where, strings_of, values_of
from reportgen.sources.texts import CELLS, as_texts

_MISSING = ("na", "nan", "-nan", "-nan(ind)", "null", "#n/a")
_OTHER_MARK = {".": ",", ",": "."}
_GAPS = " '’\u00a0\u2009\u202f"  # between thousands, whatever the decimal mark
_EITHER_WAY = r"^[-+−]?[1-9]\d{0,2}[.,]\d{3}\pZ*%?$"
_PROBE = 512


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
    for texts in map(as_texts, (written[:_PROBE], written[_PROBE:])):
        point, comma = (_matches(texts, _notation(mark)) for mark in ".,")
        if len(telling := np.flatnonzero(point != comma)):
            return "." if point[telling[0]] else ","
    return None


def _notation(mark: str) -> str:
    group, mark = re.escape(_OTHER_MARK[mark]), re.escape(mark)
    thousands = rf"[1-9]\d{{0,2}}(({group}\d{{3}})+|([{_GAPS}]\d{{3}})+)|[1-9]\d?({group}\d\d)+{group}\d{{3}}"
    plain = rf"(\d+{mark}?\d*|{mark}\d+)([eE][-+]?\d{{1,4}})?"
    return rf"^[-+−]?({plain}|({thousands})({mark}\d*)?)\pZ*%?$"


def _matches(texts: pa.Array, pattern: str) -> Bools:
    return mask_of(pc.match_substring_regex(texts, pattern=pattern))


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
    characters = bytes_of(texts)
    marks = {mark for mark in ".," if (characters == ord(mark)).any()}
    decided = decimal_mark() if marks else "."
    mark = decided or "."
    plain = decided is not None and _OTHER_MARK[mark] not in marks
    if plain and (numbers := _cast(texts, mark)) is not None:
        return numbers
    texts = as_texts(texts)
    texts = null_where(pc.is_in(pc.ascii_lower(texts), value_set=strings_of(*_MISSING)), texts)
    if plain and (numbers := _cast(texts, mark)) is not None:
        return numbers
    _check(texts, decided, setting)
    return _with_point(_bare(texts, mark), mark).cast(pa.float64())


def _cast(texts: pa.Array, mark: str) -> pa.Array | None:
    with suppress(pa.ArrowInvalid):
        pointed = _with_point(texts, mark)
        pointed[:_PROBE].cast(pa.float64())  # Arrow is slow to fail on many values
        return pointed.cast(pa.float64())
    return None


def _with_point(texts: pa.Array, mark: str) -> pa.Array:
    validity, offsets, data = texts.buffers()
    if mark == "." or data is None:
        return texts
    characters = np.frombuffer(data, np.uint8)
    shift = (characters == ord(",")).view(np.uint8)
    shift *= ord(".") - ord(",")
    shift += characters
    return pa.Array.from_buffers(
        pa.string(), len(texts), [validity, offsets, pa.py_buffer(shift)], -1, texts.offset
    )


def _check(texts: pa.Array, mark: str | None, setting: str) -> None:
    wrong = mask_of(texts.is_valid()) & ~_matches(texts, _notation(mark or "."))
    if mark is None:
        wrong |= _matches(texts, _EITHER_WAY)
    if not wrong.any():
        return
    row = int(wrong.argmax())
    value = texts[row : row + 1]
    if mark is None and _matches(value, _EITHER_WAY)[0]:
        problem = (
            "may have a decimal mark or a thousands separator, and no other value in the column tells which. "
            f'Set {setting} to "," or ".", whichever marks the decimals.'
        )
    elif mark and _matches(value, _notation(_OTHER_MARK[mark]))[0]:
        problem = (
            f'is not a number with "{mark}" as the decimal mark, which this column has. '
            f"Write all its numbers alike, or correct {setting}."
        )
    else:
        problem = "is not a finite number. Correct it, or leave it blank."
    raise BadNumberError(row, problem)


def _bare(texts: pa.Array, mark: str) -> pa.Array:
    """Without thousands separators, and with % as an exponent: dividing by 100 would round twice."""
    present = bytes_of(texts).tobytes()
    if not present.isascii():
        texts = pc.replace_substring_regex(texts, pattern=r"\pZ|’", replacement="")
    for old, new in {_OTHER_MARK[mark]: "", " ": "", "'": "", "−": "-"}.items():
        if old.encode() in present:
            texts = pc.replace_substring(texts, pattern=old, replacement=new)
    if b"%" not in present:
        return texts
    if b"e" in present or b"E" in present:
        scaled = pc.match_substring_regex(texts, pattern="[eE].*%")
        split = (text.lower().removesuffix("%").split("e") for text in texts.filter(scaled).to_pylist())
        texts = pc.replace_with_mask(texts, scaled, strings_of(*(f"{a}e{int(b) - 2}" for a, b in split)))
    return pc.replace_substring(texts, pattern="%", replacement="e-2")
