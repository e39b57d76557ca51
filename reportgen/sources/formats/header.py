"""Finds the header of delimited text, and with it the separator."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from reportgen.errors import ReportgenError
from reportgen.sources.columns import Need
from reportgen.sources.formats.dialect import Dialect, all_blank, dialect_of, value_of
from reportgen.sources.formats.lines import Run, TextFile
from reportgen.sources.names import (
    HEADER_ROWS,
    has_number,
    header_row,
    names_found,
    refuse_rows_above,
    usual,
)
from reportgen.sources.tables import Request

_DELIMITERS = ",;\t|"
_HEAD_BYTES = 2**16
MOST_COLUMNS = 100_000


@dataclass(frozen=True)
class Header:
    delimiter: str
    columns: tuple[str, ...]
    width: int  # the fields of a usual row; a trailing separator makes that differ from the columns
    end: int  # the offset of the first row


@dataclass(frozen=True)
class _Trial:
    """The first lines of a file, split by one of the delimiters that it may have."""

    delimiter: str
    rows: Sequence[Sequence[str]]
    header: int  # its position among the rows

    def merit(self, needs: Sequence[Need]) -> tuple[int, bool, bool, int]:
        """Greater for a likelier delimiter. The earlier items weigh more."""
        names, *below = self.rows[self.header :]
        width = usual([len(row) for row in below if row]) or len(names)
        is_table = min(width, len(names)) > 1 and abs(width - len(names)) <= 1
        return names_found(needs, names), is_table, not has_number(names), len(names)


def find_header(text: TextFile, request: Request) -> Header:
    head, needs = _head(text), request.needs
    if not head.strip():
        raise ReportgenError(f"{text.file.name}: the file is empty. Export the predictions again.")
    starts = [line.start() for line in islice(re.finditer(rb"[^\r\n]+", head), HEADER_ROWS)]
    trials = [_trial(each, head, starts, needs) for each in request.source.delimiter or _delimiters(head)]
    best = max(trials, key=lambda trial: trial.merit(needs))
    dialect, columns, start = dialect_of(best.delimiter), best.rows[best.header], starts[best.header]
    row = dialect.row.match(head, start)
    if row is None or not names_found(needs, columns):
        if b"\0" in head[:_HEAD_BYTES]:
            raise text.wrong_encoding(text.file.name)
        # A quote that is not closed may have swallowed the names.
        unclosed = [each for each in starts[: best.header + 1] if not dialect.row.match(head, each)]
        if row is None or (unclosed and needs):
            raise text.unfinished_row(unclosed[0], head[unclosed[0] :])
    if len(columns) > MOST_COLUMNS:
        raise ReportgenError(
            f"{text.place(start)}: the header has more than the limit of {MOST_COLUMNS:,} columns. "
            "Export only those that the report needs."
        )
    refuse_rows_above(needs, best.rows[: best.header + 1], text.file.name)
    return _header(best.delimiter, columns, head, end=row.end())


def _trial(delimiter: str, head: bytes, starts: Sequence[int], needs: Sequence[Need]) -> _Trial:
    rows = [_row_at(dialect_of(delimiter), head, start) for start in starts]
    return _Trial(delimiter=delimiter, rows=rows, header=header_row(needs, rows))


def _header(delimiter: str, names: Sequence[str], head: bytes, *, end: int) -> Header:
    """The header with these names, and with the width of the rows below it."""
    dialect = dialect_of(delimiter)
    below = [dialect.fields(row) for _, row in islice(dialect.rows(head, end), HEADER_ROWS)]
    below = [fields for fields in below if not all_blank(fields)]
    columns = ("", *names) if _has_row_names(len(names), below) else tuple(names)
    width = max(usual([len(fields) for fields in below]), named_width(columns))
    return Header(delimiter=delimiter, columns=columns, width=min(width, len(columns) + 1), end=end)


def named_width(columns: Sequence[str]) -> int:
    """Without the unnamed columns at the end, which trailing separators make."""
    return next((count for count in range(len(columns), 1, -1) if columns[count - 1]), 1)


def _head(text: TextFile) -> bytes:
    head = b""
    for run in text.runs():
        head += run.data
        if len(head) > _HEAD_BYTES:
            break
    # Enough for a few rows of the widest table, and little enough to split four ways in no time.
    ends = [line.end() for line in islice(re.finditer(rb"[^\r\n]+[\r\n]", head), 2 * HEADER_ROWS)]
    kept = [end for count, end in enumerate(ends) if count < 20 or end < 4 * _HEAD_BYTES]
    head = head[: max(kept, default=0)]
    text.check(Run(0, head))
    return head


def _delimiters(head: bytes) -> str:
    declared = re.match(rb'"?sep=([\t -!#-~])', head, re.IGNORECASE)
    return declared[1].decode() if declared else _DELIMITERS


def _row_at(dialect: Dialect, head: bytes, start: int) -> list[str]:
    """Each line is tried on its own, so that a stray quote in a title does no harm."""
    row = dialect.row.match(head, start)
    if row is None or re.match(rb'"?sep=', row[0], re.IGNORECASE):
        return []
    return [value_of(field) for field in dialect.fields(row[0])[: MOST_COLUMNS + 1]]


def _has_row_names(names: int, rows: Sequence[Sequence[bytes]]) -> bool:
    """R's write.table gives its row names no header. Unquoted decimal commas add a field too, so be sure."""
    longer = [row for row in rows if len(row) == names + 1]
    if 2 * len(longer) <= len(rows) or not any(value_of(row[-1]) for row in longer):
        return False
    firsts = [row[0] for row in rows]
    count_up = len(rows) > 2 and firsts == [b"%d" % (n + 1) for n in range(len(rows))]
    are_quoted_names = len(set(firsts)) == len(firsts) and all(first.startswith(b'"') for first in firsts)
    return count_up or are_quoted_names
