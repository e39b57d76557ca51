"""The columns that Spark, Arrow and DuckDB move out of the files and into folders like year=2024."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from reportgen.sources.buffers import indices_of, strings_of
from reportgen.sources.names import name_key
from reportgen.sources.tables import Block, Table, Wanted


def with_partition(table: Table, partition: Mapping[str, str]) -> Table:
    stored = set(map(name_key, table.columns)) if partition else set()
    added = {name: value for name, value in partition.items() if name_key(name) not in stored}
    return Partitioned(table, tuple(added), tuple(added.values())) if added and stored else table


@dataclass(frozen=True)
class Partitioned:
    table: Table
    names: tuple[str, ...]
    values: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def columns(self) -> Sequence[str]:
        return [*self.table.columns, *self.names]

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        stored = {position: few for position, few in wanted.items() if position < len(self.table.columns)}
        for block in self.table.blocks(stored or {0: False}):
            yield Block(partial(self._read, block), block.locate)

    def _read(self, block: Block, positions: Sequence[int]) -> list[pa.Array]:
        width = len(self.table.columns)
        stored = [position for position in positions if position < width] or [0]
        columns = dict(zip(stored, block.read(stored), strict=True))
        zeros = indices_of(np.zeros(len(columns[stored[0]]), np.int32))
        for position, value in enumerate(self.values, width):
            columns[position] = pa.DictionaryArray.from_arrays(zeros, strings_of(value))
        return [columns[position] for position in positions]
