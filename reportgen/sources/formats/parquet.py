"""Parquet, in parts of whole row groups."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from reportgen.sources.files import File
from reportgen.sources.tables import Block, Request, Table, Wanted, block_rows, row_locator

PART_ROWS = 2**22
_WHAT = "Parquet file"


def tables(file: File, request: Request) -> Sequence[Table]:
    file = file.unpacked(request)
    with file.reading(_WHAT), pa.OSFile(str(file.path)) as stream:
        parquet = pq.ParquetFile(stream)
        columns, metadata = tuple(parquet.schema_arrow.names), parquet.metadata
        # Asked for once: `schema` ties the footer into a cycle, and a part's copy would outlive its reading.
        leaves = frozenset(metadata.schema.column(leaf).path for leaf in range(metadata.num_columns))
        parts: list[dict[int, range]] = [{}]
        start = part_start = 0
        for group in range(metadata.num_row_groups):
            if start - part_start >= PART_ROWS:
                parts.append({})
                part_start = start
            parts[-1][group] = rows = range(start, start + metadata.row_group(group).num_rows)
            start = rows.stop
        if start != metadata.num_rows:
            raise ValueError(f"its row groups hold {start} of {metadata.num_rows} rows")
    return [RowGroups(file, columns, leaves, groups) for groups in parts]


@dataclass(frozen=True)
class RowGroups:
    file: File
    columns: Sequence[str]
    leaves: frozenset[str]  # the columns that are not nested
    groups: Mapping[int, range]  # each group's rows in the file

    @property
    def name(self) -> str:
        return self.file.name

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        for rows, stored in self._stream(self.groups, wanted):
            yield Block(partial(self._read, rows, stored), row_locator(self.name, rows.start))

    def _read(self, rows: range, stored: Mapping[int, pa.Array], positions: Sequence[int]) -> list[pa.Array]:
        return [
            stored[position] if position in stored else self._other(rows, position) for position in positions
        ]

    def _other(self, rows: range, position: int) -> pa.Array:
        groups = {
            g: held for g, held in self.groups.items() if held.stop > rows.start and held.start < rows.stop
        }
        pieces = []
        for held, stored in self._stream(groups, {position: False}):
            if held.stop > rows.start:
                pieces.append(stored[position][max(rows.start - held.start, 0) : rows.stop - held.start])
            if held.stop >= rows.stop:
                break
        return pa.concat_arrays(pieces)

    def _stream(
        self, groups: Mapping[int, range], wanted: Wanted
    ) -> Iterator[tuple[range, dict[int, pa.Array]]]:
        spans = list(groups.values())
        if not any(spans):
            return
        start, names = spans[0].start, {position: self.columns[position] for position in wanted}
        with self.file.reading(_WHAT, KeyError), pa.OSFile(str(self.file.path)) as stream:
            # Without a buffer of its own, or with pre-buffering, Arrow loads whole row groups.
            parquet = pq.ParquetFile(
                stream,
                read_dictionary=[name for p, name in names.items() if wanted[p] and name in self.leaves],
                buffer_size=2**20,
                pre_buffer=False,
                page_checksum_verification=True,
            )
            size, columns = block_rows(len(names)), list(names.values())
            for batch in parquet.iter_batches(size, list(groups), columns, use_threads=False):
                for column in batch.columns:  # the decoder checks all but that text is UTF-8
                    getattr(column, "dictionary", column).validate(full=True)
                stored = {p: batch.column(batch.schema.names.index(name)) for p, name in names.items()}
                yield range(start, start + len(batch)), stored
                start += len(batch)
            if start != spans[-1].stop:
                raise ValueError(f"it ends at row {start} of {spans[-1].stop}")
