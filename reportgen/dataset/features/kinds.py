"""Tells features from ids, dates, free text and the like, by their cells."""

import re
from dataclasses import replace

import numpy as np

from reportgen.dataset.features.cells import STRAY_WORDS, Column
from reportgen.dataset.groups.spec import MAX_RAW_VALUES
from reportgen.dataset.rows import NotFeature
from reportgen.sources.number_grammar import PROBE, matches
from reportgen.sources.texts import bytes_of

_MANY = 30  # different values; fewer are categories, whatever they look like
_LONGEST_CATEGORY = 80  # bytes, on average
_EXPECTED_TIES = 20  # whole numbers that should have so many by chance, and have none, were handed out
_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid|guid|key))|.*[a-z](Id|ID)")
_ACCOUNTING = r"^(\([\d.,]+\)|[\d.,]+-|-?\p{Sc}\pZ*-?[\d.,]+|-?[\d.,]+\pZ*\p{Sc})$"
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/ ](\d\d?|\pL{3})[-/ ](\d\d){1,2}",
    r"\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d",  # and not a version, such as 2.10.14
)

# What a listed column is told, for each reason to refuse it.
REFUSALS: dict[NotFeature, str] = {
    "nested": "holds lists, objects or bytes. Name a value inside it, as in `column.field`, or remove it",
    "decimal_mark": "has values such as 1,234, which may hold a decimal comma or a thousands separator. "
    'Set `data.decimal` to "," or "."',
    "accounting": "has amounts such as (12.50), 12.50- or $12.50. Write them as plain numbers",
    "dates": "holds dates that are not written as 2026-03-25. Write them so, or name the column in `time`",
    "durations": "holds durations. Convert them to a number of days or seconds",
    "free_text": "holds ids or free text: most of its values are different, or they are over "
    f"{MAX_RAW_VALUES:,}, which is the limit. Remove it, or use a coarser column",
}


def with_dates_pooled(column: Column) -> Column:
    """Many dates count by their month or, where those are many too, by their year."""
    if reason_to_refuse(column) != "dates":
        return column
    by_month = replace(column, period="month")
    return by_month if len(by_month.words) <= _MANY else replace(column, period="year")


def reason_to_refuse(column: Column) -> NotFeature | None:
    """Why a column cannot be a feature, even if it is listed."""
    for cells in column.sets:
        if cells.values.unreadable:
            return cells.values.unreadable
    if _has_accounting_numbers(column):
        return "accounting"
    words = column.words
    if column.numeric or len(words) <= _MANY:
        return None
    if _are_dates(column):
        return "dates"
    return "free_text" if len(words) > min(words.cases.sum() / 2, MAX_RAW_VALUES) else None


def reason_to_leave_out(column: Column) -> NotFeature | None:
    """Why `all` passes over a column that could be listed."""
    words, numbers = column.words, column.numbers
    filled = words.cases.sum() + sum(ordered.mass for ordered in numbers)
    extremes = {ordered.at(end) for ordered in numbers for end in (0, 1)}
    if not filled:
        return "blank"
    if len(words) + len(extremes) == 1 and filled == sum(cells.rows.total_cases for cells in column.sets):
        return "constant"
    if column.numeric:
        return "id" if _are_serial_numbers(column) else None
    if _are_dates(column):
        return "dates"
    if len(words) > _MANY and _ID_NAME.fullmatch(column.name):
        return "id"
    return "free_text" if len(bytes_of(words.texts)) > _LONGEST_CATEGORY * len(words) else None


def _has_accounting_numbers(column: Column) -> bool:
    """Read as words, the likes of (12.50) would leave a median of the other amounts only."""
    words, numbers = column.words, column.numbers
    if not len(words) or len(words) + sum(ordered.distinct for ordered in numbers) <= _MANY:
        return False
    cases = words.cases.sum() + sum(ordered.mass for ordered in numbers)
    return bool(words.cases[matches(words.texts, _ACCOUNTING)].sum() > STRAY_WORDS * cases)


def _are_dates(column: Column) -> bool:
    return bool(matches(column.words.texts[:PROBE], f"^({'|'.join(_DAYS)})([T ].*)?$").mean() > 0.5)


def _are_serial_numbers(column: Column) -> bool:
    """Many whole numbers under an id's name, or all different and either in order or closely packed."""
    largest = max(column.numbers, key=lambda ordered: ordered.distinct)
    if largest.distinct <= _MANY:
        return False
    if _ID_NAME.fullmatch(column.name):
        return bool((largest.numbers == np.floor(largest.numbers)).all())
    if not all(ordered.distinct == len(ordered.numbers) and ordered.whole for ordered in column.numbers):
        return False
    are_in_order = all((np.diff(cells.values.numbers_or_nan()) > 0).all() for cells in column.sets)
    span = largest.at(1) - largest.at(0)
    return are_in_order or span < 2 * largest.distinct or largest.distinct**2 / (2 * span) > _EXPECTED_TIES
