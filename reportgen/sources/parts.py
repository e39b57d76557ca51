"""The one conversion: a table's blocks of stored columns become batches of labels, texts and numbers."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa

from reportgen.arrays import Bools, Floats
from reportgen.errors import ReportgenError
from reportgen.messages import quote
from reportgen.sources.buffers import flags_of, mask_of
from reportgen.sources.columns import Batch, Need
from reportgen.sources.decimal_mark import DecimalMarks
from reportgen.sources.numbers import BadNumberError, as_numbers
from reportgen.sources.tables import Block, Table, block_rows
from reportgen.sources.texts import as_labels, as_texts, blanks

_THREADS = min(os.cpu_count() or 1, 4)
_COLUMNS_AT_ONCE = 16
_MOST_TEXT_BYTES = 2**26


@dataclass(frozen=True)
class TablePart:
    table: Table
    positions: Mapping[Need, int] = field(hash=False)
    marks: DecimalMarks

    def batches(self) -> Iterator[Batch]:
        many = {position for need, position in self.positions.items() if need.kind != "label"}
        wanted = {position: position not in many for position in self.positions.values()}
        enough = block_rows(len(self.positions)) // 2
        held: list[Batch] = []
        for batch in _ahead(partial(self._convert, list(wanted)), self.table.blocks(wanted)):
            held += [batch] if batch.size else []
            text_bytes = sum(texts.nbytes for each in held for texts in each.texts.values())
            if sum(each.size for each in held) >= enough or text_bytes > _MOST_TEXT_BYTES:
                yield _joined(held)
                held = []
        if held:
            yield _joined(held)

    def _convert(self, wanted: Sequence[int], block: Block) -> Batch:
        stored = dict(zip(wanted, block.read(wanted), strict=True))
        batch = self._batch(stored, block.locate)
        blank = self._blank_rows(batch, stored, block)
        if not blank.any():
            return batch
        locate, rows, kept = block.locate, np.flatnonzero(~blank), flags_of(~blank)
        return Batch(
            len(rows),
            {name: labels.filter(kept) for name, labels in batch.labels.items()},
            {name: texts.filter(kept) for name, texts in batch.texts.items()},
            {name: numbers[rows] for name, numbers in batch.numbers.items()},
            lambda row: locate(int(rows[row])),
        )

    def _batch(self, stored: Mapping[int, pa.Array], locate: Callable[[int], str]) -> Batch:
        converted: dict[str, dict[str, pa.Array | Floats]] = {"label": {}, "text": {}, "number": {}}
        for need, position in self.positions.items():
            if need.column in converted[need.kind]:
                continue
            column, name = stored[position], quote(self.table.columns[position])
            try:
                converted[need.kind][need.column] = self._as_needed(need, column)
            except BadNumberError as bad:
                value = quote(as_texts(column[bad.row : bad.row + 1])[0].as_py())
                raise ReportgenError(f"{locate(bad.row)}: column {name}: {value} {bad.problem}") from None
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowIndexError) as error:
                raise ReportgenError(
                    f"{self.table.name}: column {name} is unreadable ({error}). Store it as text."
                ) from None
        size = len(next(iter(stored.values()), ()))
        return Batch(size, converted["label"], converted["text"], converted["number"], locate)

    def _as_needed(self, need: Need, column: pa.Array) -> pa.Array | Floats:
        if need.kind == "number":
            return as_numbers(column, partial(self.marks.of, need), self.marks.setting)
        return as_labels(column) if need.kind == "label" else as_texts(column)

    def _blank_rows(self, batch: Batch, stored: Mapping[int, pa.Array], block: Block) -> Bools:
        """A row with a value in any column is a row. The other columns are read only when in doubt."""
        blank = np.ones(batch.size, np.bool_)
        for texts in (*batch.labels.values(), *batch.texts.values()):
            if not texts.null_count:
                return np.zeros(batch.size, np.bool_)
            blank &= mask_of(texts.is_null())
        for numbers in batch.numbers.values():
            blank &= np.isnan(numbers)
        others = [position for position in range(len(self.table.columns)) if position not in stored]
        columns = list(stored.values())
        while columns and blank.any():
            for column in columns:
                blank &= blanks(column)
            some, others = others[:_COLUMNS_AT_ONCE], others[_COLUMNS_AT_ONCE:]
            columns = list(block.read(some)) if some and blank.any() else []
        return blank


def _ahead(convert: Callable[[Block], Batch], blocks: Iterable[Block]) -> Iterator[Batch]:
    """Convert a few blocks at once, in order. Of two faults, the earlier in the file is raised."""
    running: deque[Future[Batch]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        try:
            for block in blocks:
                running.append(pool.submit(convert, block))
                if len(running) > _THREADS:
                    yield running[0].result()
                    running.popleft()
        except ReportgenError:
            for earlier in running:
                earlier.result()
            raise
        while running:
            yield running.popleft().result()


def _joined(batches: Sequence[Batch]) -> Batch:
    first = batches[0]
    if len(batches) == 1:
        return first
    starts = np.cumsum([0, *(batch.size for batch in batches)])
    locators = [batch.locate for batch in batches]

    def locate(row: int) -> str:
        index = int(np.searchsorted(starts, row, side="right")) - 1
        return locators[index](int(row - starts[index]))

    return Batch(
        int(starts[-1]),
        {name: pa.concat_arrays([batch.labels[name] for batch in batches]) for name in first.labels},
        {name: pa.concat_arrays([batch.texts[name] for batch in batches]) for name in first.texts},
        {name: np.concatenate([batch.numbers[name] for batch in batches]) for name in first.numbers},
        locate,
    )
