"""A JSON array of records, of any size and layout, rewritten once as JSON Lines."""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from reportgen.errors import ReportgenError
from reportgen.messages import quote
from reportgen.sources.files import File
from reportgen.sources.formats.lines import LONGEST_ROW, TextFile
from reportgen.sources.tables import Request, no_room

MEND = "Correct it or, if it was cut off, export the file again."
_GAP = re.compile(r"[\s,\[\]]*")


def is_one_a_line(text: TextFile) -> bool:
    return not re.match(rb"\s*(\[|\{[^}\r\n]*[\r\n]\s*\")", next(text.pieces()))


def as_lines(text: TextFile, request: Request) -> TextFile:
    path = request.scratch() / "records"
    try:
        with path.open("w", encoding="utf-8", newline="") as lines:
            lines.writelines(
                record.replace("\n", " ").replace("\r", " ") + "\n" for _, record in _records(text)
            )
    except OSError as error:
        raise no_room(error) from None
    return replace(text, file=File(path, text.file.name), encoding="utf-8")


def place_of_record(original: TextFile, lines: TextFile, offset: int) -> str:
    """The place in the original of the record at this offset of the rewritten file."""
    number = lines.line(offset)
    start, _ = next(islice(_records(original), number - 1, None))
    return f"{original.place(start)}, record {number}"


def _records(text: TextFile) -> Iterator[tuple[int, str]]:
    """Each record's offset in bytes, and its text."""
    decode, pieces = json.JSONDecoder().raw_decode, codecs.iterdecode(text.pieces(), "utf-8")
    held, position, offset, depth = "", 0, 0, 0
    while True:
        gap = _GAP.match(held, position)
        assert gap is not None
        depth += gap[0].count("[") - gap[0].count("]")
        position, offset = gap.end(), offset + len(gap[0].encode())
        try:
            _, end = decode(held, position)
        except (ValueError, RecursionError) as error:
            if len(held) - position <= LONGEST_ROW and (more := _next(pieces, text)):
                held, position = held[position:] + more, 0
                continue
            if position == len(held) and depth == 0:
                return
            raise _malformed(
                text, offset, held[position:], getattr(error, "msg", "too deep or long")
            ) from None
        record = held[position:end]
        yield offset, record
        position, offset = end, offset + len(record.encode())


def _next(pieces: Iterator[str], text: TextFile) -> str:
    try:
        return next(pieces, "")
    except UnicodeError:
        raise text.wrong_encoding(text.file.name) from None


def _malformed(text: TextFile, offset: int, rest: str, reason: str) -> ReportgenError:
    problem = "the array is not closed"
    if rest:
        problem = f"{quote(rest)} is not a JSON record of at most {LONGEST_ROW >> 20} MB ({reason})"
    return ReportgenError(f"{text.place(offset)}: {problem}. {MEND}")
