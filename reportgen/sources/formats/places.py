"""The lines that a text file's rows are on. They are counted only when asked for, by reading it again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from threading import Lock
from typing import Generic, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa

from reportgen.arrays import Ints
from reportgen.errors import ReportgenError
from reportgen.sources.formats.lines import Run, TextFile, count_lines
from reportgen.sources.tables import Block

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


def blocks_of_runs(
    text: TextFile,
    runs: Callable[[], Iterator[Run]],
    *,
    read: Callable[[Run, Sequence[int]], Sequence[pa.Array]],
    rows: RowsOf,
    place_of_line: Callable[[int], str],
) -> Iterator[Block]:
    """A block for each run, which can say where its rows are."""
    sizes: dict[int, int] = {}  # by each run's offset: its rows, once it has been read

    def read_and_count(run: Run, positions: Sequence[int]) -> Sequence[pa.Array]:
        columns = read(run, positions)
        if columns:
            sizes[run.offset] = len(columns[0])
        return columns

    def lines_by_run() -> Iterator[tuple[int, Callable[[], Ints]]]:
        for run, first in _with_first_lines(text, runs()):
            yield run.offset, cache(partial(_lines_of_rows, run.data, rows, first, sizes.get(run.offset)))

    bookmark = Bookmark(text, lines_by_run)

    def locate(run_offset: int, row: int) -> str:
        return place_of_line(int(bookmark.at(run_offset)()[row]))

    for run in runs():
        yield Block(read=partial(read_and_count, run), locate=partial(locate, run.offset))


def _with_first_lines(text: TextFile, runs: Iterable[Run]) -> Iterator[tuple[Run, int]]:
    line, last = None, b""
    for run in runs:
        if line is None:
            line = text.line(run.offset + 1) - count_lines(run.data[:1])
        elif last + run.data[:1] == b"\r\n":  # one line end, cut in two
            line -= 1
        yield run, line
        line, last = line + count_lines(run.data), run.data[-1:]


def _lines_of_rows(data: bytes, rows: RowsOf, first: int, size: int | None) -> Ints:
    if size is not None and size == count_lines(data):  # no line is empty, and no row has two
        return first + np.arange(size)
    line_starts = np.cumsum([len(line) for line in data.splitlines(keepends=True)])
    offsets = [offset for offset, _ in rows(data)]
    return first + np.searchsorted(line_starts, offsets, side="right")
