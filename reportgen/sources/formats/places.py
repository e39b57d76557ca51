"""The lines that a text file's rows are on. They are counted only when asked for, by reading it again."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from threading import Lock
from typing import Generic, TypeAlias, TypeVar

import numpy as np

from reportgen.arrays import Ints
from reportgen.errors import ReportgenError
from reportgen.sources.formats.lines import Run, TextFile, count_lines

Item = TypeVar("Item")
RowsOf: TypeAlias = Callable[[bytes], Iterable[tuple[int, bytes]]]  # each row of some text, with its offset


class Bookmark(Generic[Item]):
    """Finds items by their rising keys. It reads on from the last one, so many in order cost one reading."""

    def __init__(self, text: TextFile, read: Callable[[], Iterator[tuple[int, Item]]]) -> None:
        self._name = text.file.name
        self._read = read
        self._rest: Iterator[tuple[int, Item]] = iter(())
        self._last: tuple[int, Item] | None = None
        self._lock = Lock()

    def at(self, key: int) -> Item:
        with self._lock:
            if self._last is None or key < self._last[0]:
                self._rest = self._read()
                self._last = next(self._rest, None)
            while self._last and self._last[0] < key:
                self._last = next(self._rest, None)
            if self._last is None or self._last[0] != key:
                raise ReportgenError(f"{self._name}: the file changed while it was being read. Run again.")
            return self._last[1]


def line_finder(text: TextFile, runs: Callable[[], Iterator[Run]], rows: RowsOf) -> Callable[[int, int], int]:
    """Gives a row's line, from its run's offset and its position in that run."""

    def lines_by_run() -> Iterator[tuple[int, Callable[[], Ints]]]:
        line, last = None, b""
        for run in runs():
            if line is None:
                line = text.line(run.offset + 1) - count_lines(run.data[:1])
            elif last + run.data[:1] == b"\r\n":  # one line end, cut in two
                line -= 1
            yield run.offset, cache(partial(_lines_of_rows, run.data, rows, first=line))
            line, last = line + count_lines(run.data), run.data[-1:]

    bookmark = Bookmark(text, lines_by_run)
    return lambda run_offset, row: int(bookmark.at(run_offset)()[row])


def _lines_of_rows(data: bytes, rows: RowsOf, *, first: int) -> Ints:
    line_starts = np.cumsum([len(line) for line in data.splitlines(keepends=True)])
    offsets = [offset for offset, _ in rows(data)]
    return first + np.searchsorted(line_starts, offsets, side="right")
