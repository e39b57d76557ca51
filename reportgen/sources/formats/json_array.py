"""A JSON array of records, of any size and layout, rewritten once as JSON Lines.

`json.load` would hold the whole file, and ijson refuses the NaN that Python writes and tells no record's
line. So `json` is given one record at a time.
"""

import codecs
import io
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from reportgen.errors import ReportgenError
from reportgen.messages import quote
from reportgen.sources.files import File
from reportgen.sources.formats.lines import LONGEST_ROW, TextFile
from reportgen.sources.formats.places import Bookmark
from reportgen.sources.tables import Request, no_room

MEND = "Correct it or, if it was cut off, export the file again."
_ARRAY_OR_INDENTED_RECORD = re.compile(rb'\s*(\[|\{[^}\r\n]*[\r\n]\s*")')
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]+")
_DECODER = json.JSONDecoder()


def is_one_a_line(text: TextFile) -> bool:
    return not _ARRAY_OR_INDENTED_RECORD.match(next(text.pieces()))


def as_lines(text: TextFile, request: Request) -> TextFile:
    path = request.scratch() / "records"
    try:
        with path.open("w", encoding="utf-8", newline="") as lines:
            lines.writelines(record.replace("\n", " ") + "\n" for _, record in _records(text))
    except OSError as error:
        raise no_room(error) from None
    return replace(text, file=File(path, text.file.name), encoding="utf-8")


def record_locator(original: TextFile) -> Callable[[int], str]:
    """Gives the place in the original of a record, from its line in the rewritten file."""
    lines = Bookmark(original, lambda: enumerate((line for line, _ in _records(original)), start=1))
    return lambda number: f"{original.file.name}:{lines.at(number)}, record {number}"


def _records(text: TextFile) -> Iterator[tuple[int, str]]:
    """Each record's line and text."""
    pieces = _pieces(text)
    held, start, line, open_brackets = "", 0, 1, 0
    while True:
        if gap := _BETWEEN_RECORDS.match(held, start):
            open_brackets += gap[0].count("[") - gap[0].count("]")
            start, line = gap.end(), line + gap[0].count("\n")
        try:
            _, end = _DECODER.raw_decode(held, start)
        except (ValueError, RecursionError) as error:
            rest = held[start:]
            more = next(pieces, "") if len(rest) <= LONGEST_ROW else ""
            if more:
                held, start = rest + more, 0
            elif rest or open_brackets:
                raise _malformed(f"{text.file.name}:{line}", rest, error) from None
            else:
                return
        else:
            record = held[start:end]
            yield line, record
            start, line = end, line + record.count("\n")


def _pieces(text: TextFile) -> Iterator[str]:
    """The text, cut anywhere, with one kind of line end."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8")(), translate=True)
    try:
        yield from filter(None, map(decoder.decode, text.pieces()))
        yield decoder.decode(b"", final=True)
    except UnicodeError:
        raise text.wrong_encoding(text.file.name) from None


def _malformed(place: str, rest: str, error: Exception) -> ReportgenError:
    if not rest:
        return ReportgenError(f"{place}: the array is not closed. {MEND}")
    reason = error.msg if isinstance(error, json.JSONDecodeError) else "too deep or long"
    return ReportgenError(
        f"{place}: {quote(rest)} is not a JSON record of at most {LONGEST_ROW >> 20} MB ({reason}). {MEND}"
    )
