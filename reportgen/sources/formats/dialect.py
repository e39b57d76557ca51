"""The grammar of delimited text: where rows and fields begin and end."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from reportgen.arrays import Ints
from reportgen.sources.formats.lines import last_line_end

_QUOTE = ord('"')


class Dialect:
    """The rows and fields of text with one delimiter.

    Stricter than Arrow about a quote that spans lines, which could swallow rows, and laxer about spaces.
    """

    def __init__(self, delimiter: str) -> None:
        self.delimiter = delimiter.encode()
        mark = re.escape(self.delimiter)
        spaces = b"[%b]*+" % b" \t".replace(self.delimiter, b"")
        line_end = rb"(?:\r\n?|\n)"
        to_field_end = rb"[^%b\r\n]*+" % mark
        at_field_end = rb"(?=[%b\r\n])" % mark
        quoted = rb'"(?:[^"]++|"")*+"'
        quoted_on_one_line = rb'"(?:[^"\r\n]++|"")*+"'
        # A field is wholly enclosed in quotes, or else bare: then a quote in it is only a character.
        without_opening_quote = rb'(?!%b")%b' % (spaces, to_field_end)  # 5" nail
        with_quoted_start = spaces + quoted_on_one_line + to_field_end  # "Big" Joe
        bare = without_opening_quote + b"|" + with_quoted_start
        field = b"(?>%b|%b)" % (spaces + quoted + spaces + at_field_end, bare)
        row = b"%b(?:%b%b)*+%b" % (field, mark, field, line_end)
        enclosed_group = b"%b(%b)%b%b" % (spaces, quoted, spaces, at_field_end)
        self._field = re.compile(b"(?:%b|(%b))(?:%b|%b)" % (enclosed_group, bare, mark, line_end))
        self.row = re.compile(row)
        self._rows = re.compile(b"(?:%b)*+" % row)
        self._may_border_quote = np.isin(np.arange(256), list(self.delimiter + b'"\r\n'))  # by byte

    def whole_rows(self, data: bytes) -> int:
        """The length of the complete rows at the start."""
        end = last_line_end(data)
        if b'"' not in data:
            return end
        quotes = self._regular_quotes(data[:end])
        if quotes is None:
            rows = self._rows.match(data)
            return rows.end() if rows else 0
        # After an odd number of quotes, a line end is inside a field.
        while (quotes_before := int(np.searchsorted(quotes, end))) % 2:
            end = last_line_end(data, before=int(quotes[quotes_before - 1]))
        return end

    def is_regular(self, data: bytes) -> bool:
        """Whether Arrow splits these rows as this grammar does."""
        return b'"' not in data or self._regular_quotes(data) is not None

    def rows(self, data: bytes, start: int = 0) -> Iterator[tuple[int, bytes]]:
        """Each row with its offset. An empty line is none, as for Arrow."""
        while row := self.row.match(data, start):
            if row[0][0] not in b"\r\n":
                yield start, row[0]
            start = row.end()

    def fields(self, row: bytes) -> list[bytes]:
        """Each in regular form: a field that holds a quote is enclosed in quotes."""
        if b'"' not in row:
            return row.rstrip(b"\r\n").split(self.delimiter)
        return [enclosed or _regular(bare) for enclosed, bare in self._field.findall(row)]

    def _regular_quotes(self, data: bytes) -> Ints | None:
        """The quotes' offsets, if they open and close fields by turns. `data` ends with a line end."""
        characters = np.frombuffer(data, np.uint8)
        quotes = np.flatnonzero(characters == _QUOTE)
        opening, closing = quotes[::2], quotes[1::2]
        outside = np.concatenate([characters.take(opening - 1), characters.take(closing + 1)])
        return quotes if self._may_border_quote.take(outside).all() else None


def _regular(bare: bytes) -> bytes:
    if b'"' not in bare:
        return bare
    return b'"' + bare.replace(b'"', b'""') + b'"'


def value_of(field: bytes) -> str:
    content = field[1:-1].replace(b'""', b'"') if field.startswith(b'"') else field
    return content.decode(errors="replace").strip()


def all_blank(fields: Sequence[bytes]) -> bool:
    return not any(map(value_of, set(fields)))


dialect_of = cache(Dialect)
