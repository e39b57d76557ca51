"""Tables that are in memory already: pandas, Polars and Arrow."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.sources.buffers import whole
from reportgen.sources.tables import Block, Wanted, block_rows, row_locator
from reportgen.sources.texts import from_cells

NAME = "the table"


@dataclass(frozen=True)
class InMemory:
    name: str
    columns: Sequence[str]
    rows: int
    convert: Callable[[int], pa.ChunkedArray]  # called only for the columns that are read
    locate: Callable[[int], str]
    _converted: dict[int, pa.ChunkedArray] = field(default_factory=dict)

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        step = block_rows(len(wanted))
        for start in range(0, self.rows, step):
            for position in wanted:  # here, so that two threads do not both convert it
                self._column(position)
            yield Block(partial(self._read, start, step), partial(self._locate, start))

    def _column(self, position: int) -> pa.ChunkedArray:
        if position not in self._converted:
            self._converted[position] = self.convert(position)
        return self._converted[position]

    def _read(self, start: int, rows: int, positions: Sequence[int]) -> list[pa.Array]:
        return [whole(self._column(position).slice(start, rows)) for position in positions]

    def _locate(self, start: int, row: int) -> str:
        return self.locate(start + row)


def in_memory(table: Any) -> InMemory:
    if _is_frame(table, "pandas", "DataFrame"):
        levels = [level for level, name in enumerate(table.index.names) if name is not None]
        levels = [level for level in levels if table.index.names[level] not in list(table.columns)]
        names = [*table.columns, *(table.index.names[level] for level in levels)]
        convert = partial(_pandas_column, table, levels)
    elif _is_frame(table, "polars", "DataFrame"):
        names, convert = table.columns, partial(_polars_column, table)
    elif _is_frame(table, "polars", "LazyFrame"):
        return in_memory(table.collect())
    elif hasattr(table, "__arrow_c_stream__") and not hasattr(table, "dtype"):
        table = table if isinstance(table, pa.Table) else pa.RecordBatchReader.from_stream(table).read_all()
        names, convert = table.column_names, partial(pa.Table.column, table)
    else:
        raise ReportgenError(f"data: expected a pandas, Polars or Arrow table, not {type(table).__name__}.")
    return InMemory(NAME, [str(name) for name in names], len(table), convert, row_locator(NAME, 0))


def _is_frame(table: object, library: str, kind: str) -> bool:
    return library in sys.modules and isinstance(table, getattr(sys.modules[library], kind))


def _pandas_column(frame: Any, levels: Sequence[int], position: int) -> pa.ChunkedArray:
    level = position - frame.shape[1]
    column = frame.iloc[:, position] if level < 0 else frame.index.get_level_values(levels[level])
    try:
        # Arrow would take the first value's type for all: True beside 2.5, or a date beside a time.
        if column.dtype != object or set(map(type, column)) <= {str, type(None)}:
            converted = pa.array(column, from_pandas=True)
            if not isinstance(getattr(converted.type, "value_type", converted.type), pa.BaseExtensionType):
                return converted if isinstance(converted, pa.ChunkedArray) else pa.chunked_array([converted])
    except (pa.ArrowException, TypeError, ValueError):
        pass
    cells = [None if missing else cell for cell, missing in zip(column, column.isna(), strict=True)]
    return pa.chunked_array([from_cells(cells)])


def _polars_column(frame: Any, position: int) -> pa.ChunkedArray:
    column = frame.to_series(position)
    foreign = str(column.dtype) in ("Object", "Int128", "UInt128")
    return pa.chunked_array([from_cells(column.to_list()) if foreign else column.to_arrow()])
