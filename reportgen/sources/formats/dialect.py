"""The grammar of delimited text: where rows and fields begin and end."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from reportgen.arrays import Ints
from reportgen.sources.formats.lines import last_line_end

_QUOTE = ord('"')


class Dialect:
    """Stricter than Arrow about a quote that spans lines, which could swallow rows; laxer about spaces."""

    def __init__(self, delimiter: str) -> None:
        self.delimiter = delimiter.encode()
        mark = re.escape(self.delimiter)
        spaces = b"[%b]*+" % b" \t".replace(self.delimiter, b"")
        rest = rb"[^%b\r\n]*+" % mark
        enclosed = rb'%b("(?:[^"]++|"")*+")%b(?=[%b\r\n])' % (spaces, spaces, mark)
        bare = rb'(?!%b")%b|%b"(?:[^"\r\n]++|"")*+"%b' % (spaces, rest, spaces, rest)  # 5" nail, "Big" Joe
        field = b"(?>%b|%b)" % (enclosed.replace(b'("', b'(?:"', 1), bare)
        row = rb"%b(?:%b%b)*+(?:\r\n?|\n)" % (field, mark, field)
        self._field = re.compile(rb"(?:%b|(%b))(?:%b|\r\n?|\n)" % (enclosed, bare, mark))
        self.row = re.compile(row)
        self._rows = re.compile(b"(?:%b)*+" % row)
        self._borders = np.isin(np.arange(256), list(self.delimiter + b'"\r\n'))

    def whole_rows(self, data: bytes) -> int:
        """The length of the complete rows at the start."""
        end = last_line_end(data)
        if b'"' not in data:
            return end
        quotes = self._regular_quotes(data[:end])
        if quotes is None:
            rows = self._rows.match(data)
            return rows.end() if rows else 0
        while (before := int(np.searchsorted(quotes, end))) % 2:
            end = last_line_end(data, int(quotes[before - 1]))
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
        return [
            enclosed or (b'"%b"' % bare.replace(b'"', b'""') if b'"' in bare else bare)
            for enclosed, bare in self._field.findall(row)
        ]

    def _regular_quotes(self, data: bytes) -> Ints | None:
        """The quotes' offsets, if they open and close fields by turns. `data` ends with a line end."""
        characters = np.frombuffer(data, np.uint8)
        quotes = np.flatnonzero(characters == _QUOTE)
        outside = np.concatenate([characters.take(quotes[::2] - 1), characters.take(quotes[1::2] + 1)])
        return quotes if self._borders.take(outside).all() else None


def value_of(field: bytes) -> str:
    content = field[1:-1].replace(b'""', b'"') if field.startswith(b'"') else field
    return content.decode(errors="replace").strip()


def all_blank(fields: Sequence[bytes]) -> bool:
    return not any(map(value_of, set(fields)))


dialect_of = cache(Dialect)
