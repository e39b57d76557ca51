"""Reads a text column as numbers, where it is numbers: for bands, strata and a formula's predictors."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Floats
from reportgen.dataset.texts import abridged, is_missing, pick
from reportgen.sources.buffers import mask_of, values_of

WHOLE = r"(0|[1-9]\d*)"  # 007 is a code
EXPONENT = r"([eE][+-]?\d+)?"
# The ways to write numbers. "1,234" fits two of them, and the rest of its column may settle which.
PATTERNS = {
    "point": rf"^[+-]?({WHOLE}(\.\d*)?|\.\d+){EXPONENT}$",
    "comma": rf"^[+-]?{WHOLE}(,\d+)?{EXPONENT}$",
    "thousands": rf"^[+-]?({WHOLE}|[1-9]\d{{0,2}}(,\d{{3}})+)(\.\d+)?{EXPONENT}$",
}


def readings(texts: pa.StringArray) -> dict[str, Floats]:
    """The numbers under each style that fits all the texts. A missing value is NaN."""
    values, rows = abridged(texts)
    present = pick(values, np.flatnonzero(~is_missing(values)))
    styles = [style for style, pattern in PATTERNS.items() if _all_match(present, pattern)]
    if "point" in styles:  # no comma, so the styles that fit agree
        numbers = dict.fromkeys(styles, _parsed(values, "point")[rows])
    else:
        numbers = {style: _parsed(values, style)[rows] for style in styles}
    return {style: column for style, column in numbers.items() if not np.isinf(column).any()}


def style_among(styles: Collection[str], decimal: str | None) -> str | None:
    """None if no style fits, or if two fit that disagree and `data.decimal` does not choose."""
    if "point" in styles or len(styles) == 1:
        return next(style for style in PATTERNS if style in styles)
    return {",": "comma", ".": "thousands"}[decimal] if styles and decimal else None


def open_question(column: str) -> str:
    return (
        f'in column "{column}", a value such as 1,234 may hold a decimal comma or a thousands separator. '
        'Set `data.decimal` to "," or ".".'
    )


def numbers_of(texts: pa.StringArray, style: str) -> Floats:
    values, rows = abridged(texts)
    return _parsed(values, style)[rows]


def _parsed(texts: pa.StringArray, style: str) -> Floats:
    present = np.flatnonzero(~is_missing(texts))
    numbers = np.full(len(texts), np.nan)
    texts = pick(texts, present) if len(present) < len(texts) else texts
    if style != "point":
        texts = pc.replace_substring(texts, ",", "." if style == "comma" else "")
    numbers[present] = values_of(texts.cast(pa.float64()), np.float64)
    numbers += 0.0  # so that there is no negative zero
    return numbers


def _all_match(texts: pa.StringArray, pattern: str) -> bool:
    """Looks at the first few alone, as they usually say no if any does."""
    return all(mask_of(pc.match_substring_regex(piece, pattern)).all() for piece in (texts[:50], texts[50:]))
