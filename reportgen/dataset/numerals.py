"""The dataset's names for `reportgen.sources.numerals`. New code imports that module.

A group of one number takes its name from `plain_numeral` there, which knows the thousands separators.
"""

from collections.abc import Collection
from typing import cast

import pyarrow as pa

from reportgen.arrays import Floats
from reportgen.dataset.texts import MISSING_WORDS
from reportgen.sources.numerals import (
    Notation,
    ambiguity_message,
    choose_notation,
    numbers_by_notation,
    numbers_in,
)

open_question = ambiguity_message


def readings(texts: pa.StringArray) -> dict[str, Floats]:
    return cast(dict[str, Floats], numbers_by_notation(texts, missing=MISSING_WORDS))


def style_among(styles: Collection[str], decimal: str | None) -> str | None:
    return choose_notation(cast(Collection[Notation], styles), decimal)


def numbers_of(texts: pa.StringArray, style: str) -> Floats:
    return numbers_in(texts, cast(Notation, style))
