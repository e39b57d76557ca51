"""Finds the header of delimited text, and with it the separator."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from reportgen.errors import ReportgenError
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


def find_header(text: TextFile, request: Request) -> Header:
    head = _head(text)
    if not head.strip():
        raise ReportgenError(f"{text.file.name}: the file is empty. Export the predictions again.")
    starts = [line.start() for line in islice(re.finditer(rb"[^\r\n]+", head), HEADER_ROWS)]
    readings = {
        delimiter: [_row_at(dialect_of(delimiter), head, start) for start in starts]
        for delimiter in request.source.delimiter or _delimiters(head)
    }
    headers = {delimiter: header_row(request.needs, rows) for delimiter, rows in readings.items()}

    def merit(delimiter: str) -> tuple[int, bool, bool, int]:
        names, *below = readings[delimiter][headers[delimiter] :]
        width = usual([len(row) for row in below if row]) or len(names)
        is_table = min(width, len(names)) > 1 and abs(width - len(names)) <= 1
        return names_found(request.needs, names), is_table, not has_number(names), len(names)

    delimiter = max(readings, key=merit)
    index, dialect = headers[delimiter], dialect_of(delimiter)
    columns, start = readings[delimiter][index], starts[index]
    row = dialect.row.match(head, start)
    if row is None or not names_found(request.needs, columns):
        if b"\0" in head[:_HEAD_BYTES]:
            raise text.wrong_encoding(text.file.name)
        unclosed = next((above for above in starts[:index] if not dialect.row.match(head, above)), None)
        if row is None or (unclosed is not None and request.needs):
            start = start if unclosed is None else unclosed
            raise text.endless(start, head[start:])
    if len(columns) > MOST_COLUMNS:
        raise ReportgenError(
            f"{text.place(start)}: the header has more than the limit of {MOST_COLUMNS:,} columns. "
            "Export only those that the report needs."
        )
    refuse_rows_above(request.needs, readings[delimiter][: index + 1], text.file.name)
    below = [dialect.fields(each) for _, each in islice(dialect.rows(head, row.end()), HEADER_ROWS)]
    below = [fields for fields in below if not all_blank(fields)]
    if _has_row_names(len(columns), below):
        columns = ["", *columns]
    width = max(usual([len(fields) for fields in below]), named_width(columns))
    return Header(delimiter, tuple(columns), min(width, len(columns) + 1), row.end())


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
    counted = len(rows) > 2 and firsts == [b"%d" % (n + 1) for n in range(len(rows))]
    return counted or (len(set(firsts)) == len(firsts) and all(first.startswith(b'"') for first in firsts))
