"""Finds the needed columns, and the header row, by name."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import multimode

from reportgen.errors import ReportgenError
from reportgen.messages import closest, listing, quote
from reportgen.sources.columns import Need
from reportgen.sources.paths import Step, readings
from reportgen.sources.tables import Request

HEADER_ROWS = 200  # the header is looked for in this many rows from the top
_NUMBER = re.compile(r"[-+]?[.,]?\d[-+.,\deE%]*")
_LISTED = 20


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Equal for names that differ only in letter case, outer spaces or Unicode form."""
    return unicodedata.normalize("NFKC", name).casefold().strip().strip("\ufeff\u200b")


def listed(names: Sequence[str]) -> str:
    return listing(map(quote, names), _LISTED)


def suggestion(typed: str, names: Sequence[str], noun: str) -> str:
    named = [name for name in names if name]
    if not named:
        return f"It has no {noun}."
    return closest(typed, named) or f"Its {noun} are {listed(named)}."


def expanded(needs: Sequence[Need], columns: Sequence[str]) -> list[Need]:
    """With a need for each chosen column in place of one that chooses."""
    return [
        replace(need, column=column, choose=None)
        for need in needs
        for column in (need.choose(columns) if need.choose else [need.column])
    ]


def positions(needs: Sequence[Need], columns: Sequence[str], source: str) -> dict[Need, int]:
    """Where each needed column is, or the one that it lies in. An optional one that is absent is left out."""
    return {need: position for need, (position, _) in located(needs, columns, source).items()}


def located(
    needs: Sequence[Need], columns: Sequence[str], source: str
) -> dict[Need, tuple[int, tuple[Step, ...]]]:
    """Like `positions`, with the steps into each column. A column of the very name wins."""
    keys = [name_key(column) for column in columns]
    found = {}
    for need in expanded(needs, columns):
        for name, steps in readings(need.column):
            key = name_key(name)
            alike = [position for position, column in enumerate(keys) if column == key]
            matches = [position for position in alike if columns[position] == name] or alike
            if len(matches) > 1:
                places = " and ".join(f"{p + 1} ({quote(columns[p])})" for p in matches[:2])
                raise ReportgenError(
                    f"{need.asked_by}: the column {quote(name)} is repeated in {source}, "
                    f"as columns {places}. Rename or remove one of them."
                )
            if matches:
                found[need] = matches[0], steps
                break
        if need not in found and not need.optional:
            hint = suggestion(need.column, columns, "columns") + _header_hint(columns)
            raise ReportgenError(f"{need.asked_by}: no column {quote(need.column)} in {source}. {hint}")
    return found


def _header_hint(columns: Sequence[str]) -> str:
    numbers = list(filter(_NUMBER.fullmatch, columns))
    # A column of scores is often named after its class, such as 1, but hardly after 0.8.
    if not numbers or (len(numbers) < len(columns) and all(map(str.isdigit, numbers))):
        return ""
    names = ", ".join(f"column{n + 1}" for n in range(min(len(columns), _LISTED)))
    return f" If it has no header row, name its columns under `data`, beside `path`:\n  header: [{names}]"


def named_by_config(request: Request, width: int, source: str) -> list[str]:
    """The names in `header`, for a source with so many columns."""
    names = list(request.source.header)
    if len(names) != width:
        problem = f"lists {len(names)}, but the first row of {source} has {width}."
        raise request.fault("header", f"{problem} Name every column in order, and remove any title.")
    return names


def is_header(row: Sequence[str], names: Sequence[str]) -> bool:
    """Whether a file that is said to have no header row starts with those very names after all."""
    return list(map(name_key, row)) == list(map(name_key, names))


def column_keys(need: Need) -> set[str]:
    """The `name_key` of each column that would meet a need."""
    return {name_key(name) for name, _ in readings(need.column)}


def names_found(needs: Sequence[Need], row: Sequence[str]) -> int:
    return len({key for need in needs for key in column_keys(need)} & set(map(name_key, row)))


def header_row(needs: Sequence[Need], rows: Sequence[Sequence[str]]) -> int:
    """The first row with the most needed names or, when none shows, the first as wide as the table."""
    found = [names_found(needs, row) for row in rows]
    if any(found):
        return found.index(max(found))
    filled_by_row = [[position for position, cell in enumerate(row) if cell.strip()] for row in rows]
    last_column = usual([filled[-1] for filled in filled_by_row if len(filled) > 1])
    for index, filled in enumerate(filled_by_row):
        # R's write.table gives its row names no header. Under a title that short, there are only words.
        above_numbers = index + 1 < len(rows) and has_number(rows[index + 1])
        lacks_row_names = filled == list(range(last_column)) and above_numbers
        if len(filled) > 1 and (filled[-1] >= last_column or lacks_row_names):
            return index
    return next((index for index, filled in enumerate(filled_by_row) if filled), 0)


def has_number(row: Sequence[str]) -> bool:
    return any(map(_NUMBER.fullmatch, row))


def refuse_rows_above(needs: Sequence[Need], top: Sequence[Sequence[str]], source: str) -> None:
    """Sorting a file moves its header down, and the rows above it must not pass for a title."""
    *above, header = top
    numbers = [need for need in needs if need.kind == "number"]
    numeric = [position for position, name in enumerate(header) if names_found(numbers, [name])]

    def is_data(row: Sequence[str]) -> bool:
        return len(row) == len(header) and all(_NUMBER.fullmatch(row[position]) for position in numeric)

    if numeric and above and is_data(above[-1]) and 2 * sum(map(is_data, above)) > len(above):
        raise ReportgenError(
            f"{source}: there are rows of data above the header. Move the header to the top."
        )


def usual(counts: Sequence[int]) -> int:
    """The commonest count, and of those the largest."""
    return max(multimode(counts), default=0)
