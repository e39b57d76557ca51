"""A feature's column, in which each cell is a number, a word or blank, so that no cell is ever at fault."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.arrays import Floats, Ints
from reportgen.sources.cells import CELLS, first_nested
from reportgen.sources.number_grammar import (
    MISSING_NUMBERS,
    PROBE,
    marks_in,
    matches,
    number_pattern,
    parse_numbers,
    parse_simple_numbers,
)
from reportgen.sources.numbers import typed_numbers
from reportgen.sources.texts import (
    as_labels,
    bytes_of,
    from_numpy,
    from_texts,
    hashes,
    null_where,
    to_numpy,
)

Unreadable: TypeAlias = Literal["nested", "decimal_mark"]

_NUMBER_STARTS = np.isin(np.arange(256), list("0123456789+-−.,iI".encode()))  # by byte
_DECIMAL_POINT = re.compile(r"\.(\d{0,2}|\d{4,})$|^-?0\.")  # which cannot separate thousands
_GLANCE = 16  # cells
_INFINITY = r"^[-+]?(?i:inf|infinity)$"


@dataclass(frozen=True)
class Words:
    """Cells as positions among their distinct texts."""

    texts: pa.StringArray  # "" stands for a cell that has no word; some may be unused
    codes: Ints

    @staticmethod
    def none(size: int) -> "Words":
        return Words(from_texts([""]), np.zeros(size, np.uint8))

    @staticmethod
    def of(column: pa.Array) -> "Words":
        labels = as_labels(column)
        texts = pa.concat_arrays([labels.dictionary, from_texts([""])])
        codes = to_numpy(labels.indices, null=len(texts) - 1)
        return Words(texts, codes.astype(np.min_scalar_type(len(texts))))

    @staticmethod
    def joined(pieces: Sequence["Words"]) -> "Words":
        encoded = pa.concat_arrays([piece.texts for piece in pieces]).dictionary_encode()
        positions = to_numpy(encoded.indices).astype(np.min_scalar_type(len(encoded.dictionary)))
        by_piece = np.split(positions, np.cumsum([len(piece.texts) for piece in pieces[:-1]], dtype=int))
        codes = [own.take(piece.codes) for own, piece in zip(by_piece, pieces, strict=True)]
        return Words(encoded.dictionary, np.concatenate(codes))

    def take(self, index: Ints) -> "Words":
        codes = self.codes[index]
        if len(self.texts) <= len(codes):
            return Words(self.texts, codes)
        used, codes = np.unique(codes, return_inverse=True)  # so that a few rows do not keep many texts
        return Words(self.texts.take(from_numpy(used)), codes)


@dataclass(frozen=True, kw_only=True)
class Values:
    """Some rows of one feature. A code with a leading zero, such as 007, is a word."""

    size: int
    numbers: Floats | None = None  # NaN where a cell has none; float32 where it was stored so
    words: Words | None = None
    unreadable: Unreadable | None = None  # then the cells are not to be trusted

    @staticmethod
    def joined(pieces: Sequence["Values"]) -> "Values":
        if len(pieces) == 1:
            return pieces[0]
        numbers = words = None
        if any(piece.numbers is not None for piece in pieces):
            numbers = np.concatenate([piece.numbers_or_nan() for piece in pieces])
        if any(piece.words for piece in pieces):
            words = Words.joined([piece.words or Words.none(piece.size) for piece in pieces])
        unreadable = next((piece.unreadable for piece in pieces if piece.unreadable), None)
        size = sum(piece.size for piece in pieces)
        return Values(size=size, numbers=numbers, words=words, unreadable=unreadable)

    def take(self, index: Ints) -> "Values":
        numbers = None if self.numbers is None else self.numbers[index]
        return replace(self, size=len(index), numbers=numbers, words=self.words and self.words.take(index))

    def numbers_or_nan(self) -> Floats:
        return np.full(self.size, np.nan, np.float32) if self.numbers is None else self.numbers

    @cached_property
    def as_words(self) -> Words:
        """Every cell as the text that a CSV file would hold."""
        words = self.words or Words.none(self.size)
        if self.numbers is None:
            return words
        numerals = Words.of(from_numpy(self.numbers))
        both = Words.joined([words, numerals])
        return Words(both.texts, np.where(np.isnan(self.numbers), *np.split(both.codes, 2)))

    def cells(self) -> list[float | str | None]:
        """Each cell as a Python value, for a few rows."""
        words = self.words or Words.none(self.size)
        texts = words.texts.take(from_numpy(words.codes)).to_pylist()
        pairs = zip(self.numbers_or_nan(), texts, strict=True)
        return [text or None if np.isnan(number) else float(str(number)) for number, text in pairs]

    def hashes(self) -> NDArray[np.uint64]:
        """A number for each cell that tells it from others, however the column was stored or divided."""
        numbers = self.numbers_or_nan().astype("<f8", copy=False)
        no_number = np.isnan(numbers)
        if not no_number.any():
            return numbers.view(np.uint64)
        words = self.words or Words.none(self.size)
        return np.where(no_number, hashes(words.texts).take(words.codes), numbers.view(np.uint64))

    def checksum(self) -> int:
        """Cheaper than the hashes, for comparing two readings of the same batch."""
        total = int(self.words.codes.sum()) + int(bytes_of(self.words.texts).sum()) if self.words else 0
        if self.numbers is not None:
            total += int(self.numbers.view(f"u{self.numbers.itemsize}").sum(dtype=np.uint64))
        return total

    @property
    def nbytes(self) -> int:
        of_words = self.words.texts.nbytes + self.words.codes.nbytes if self.words else 0
        return int(of_words + (0 if self.numbers is None else self.numbers.nbytes))


def as_values(column: pa.Array, decimal_mark: Callable[[], str | None]) -> Values:
    """Any stored column. `decimal_mark` is called only if the mark matters, as for `as_numbers`."""
    size = len(column)
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        return Values(size=size, numbers=to_numpy(typed_numbers(column)))
    if first_nested(column) is not None:
        return Values(size=size, unreadable="nested")
    if kind != CELLS:
        try:
            return _from_written(column, decimal_mark)
        except pa.ArrowInvalid:  # bytes that are no text, such as an image's
            return Values(size=size, unreadable="nested")
    typed = column.field("number")
    written = _from_written(null_where(typed.is_valid(), column.field("text")), decimal_mark)
    if typed.null_count == size:
        return written
    return replace(written, numbers=np.fmax(to_numpy(typed), written.numbers_or_nan()))


def _from_written(column: pa.Array, decimal_mark: Callable[[], str | None]) -> Values:
    size = len(column)
    if column.type == pa.string() and (numbers := _plain_numbers(column, decimal_mark)) is not None:
        return Values(size=size, numbers=numbers)
    words = Words.of(column)
    if not _may_be_numbers(words.texts):
        return Values(size=size, words=words)
    mark = decimal_mark() if _has_marked_number(words.texts) else "."
    if mark is None:
        return Values(size=size, unreadable="decimal_mark")
    numbers = _numbers_among(words.texts, mark)
    is_word = np.isnan(numbers)
    if is_word.all():
        return Values(size=size, words=words)
    texts = words.texts.filter(from_numpy(is_word.view(np.uint8)).cast(pa.bool_()))  # the last is still ""
    codes = np.where(is_word, np.cumsum(is_word), len(texts)) - 1
    rest = Words(texts, codes.astype(np.min_scalar_type(len(texts))).take(words.codes))
    return Values(size=size, numbers=numbers.take(words.codes), words=rest)


def _plain_numbers(texts: pa.StringArray, decimal_mark: Callable[[], str | None]) -> Floats | None:
    """The quick way, for the usual column of blanks and of numbers with a decimal point."""
    numbers = _simple_numbers(null_where(pc.invert(pc.binary_length(texts).cast(pa.bool_())), texts), ".")
    if numbers is None:
        return None
    shows_point = any(_DECIMAL_POINT.search(text or "") for text in texts[:_GLANCE].to_pylist())
    return numbers if shows_point or "." not in marks_in(texts) or decimal_mark() == "." else None


def _numbers_among(texts: pa.StringArray, mark: str) -> Floats:
    """The number that each text is, or NaN."""
    is_missing = pc.is_in(pc.ascii_lower(texts), value_set=from_texts(["", *MISSING_NUMBERS]))
    if (numbers := _simple_numbers(null_where(is_missing, texts), mark)) is not None:
        return numbers
    is_number = pc.match_substring_regex(texts, f"{number_pattern(mark, leading_zeros=False)}|{_INFINITY}")
    return to_numpy(parse_numbers(null_where(pc.invert(is_number), texts), mark))


def _simple_numbers(texts: pa.StringArray, mark: str) -> Floats | None:
    """None unless every text is a number without separators or leading zeros."""
    if mark == "," and "." in marks_in(texts):
        return None
    numbers = parse_simple_numbers(texts, mark)
    return None if numbers is None or has_leading_zero(texts) else to_numpy(numbers)


def has_leading_zero(texts: pa.StringArray) -> bool:
    """Whether any text starts with a zero and another digit."""
    second = _bytes_at(texts, 1, np.flatnonzero(_bytes_at(texts, 0) == ord("0")))
    return bool(((second >= ord("0")) & (second <= ord("9"))).any())


def _may_be_numbers(texts: pa.StringArray) -> bool:
    return bool(_NUMBER_STARTS[_bytes_at(texts, 0)].any())


def _has_marked_number(texts: pa.StringArray) -> bool:
    if not marks_in(texts):
        return False
    pattern = f"{number_pattern('.')}|{number_pattern(',')}"
    pieces = (texts[:PROBE], texts[PROBE:])
    return any((matches(piece, pattern) & matches(piece, "[.,]")).any() for piece in pieces)


def _bytes_at(texts: pa.StringArray, position: int, rows: Ints | slice = slice(None)) -> Ints:
    """One byte of each text, or 0 where it is too short."""
    _, offsets, data = texts.buffers()
    if data is None or not data.size:
        return np.zeros(len(texts), np.uint8)[rows]
    bounds = np.frombuffer(offsets, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    at = bounds[:-1][rows] + position
    found: Ints = np.frombuffer(data, np.uint8).take(at, mode="clip") * (at < bounds[1:][rows])
    return found
