"""Arrow's own format, as a file (Feather) or as a stream."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice

import pyarrow as pa

from reportgen.sources.files import File
from reportgen.sources.tables import Block, Request, Table, Wanted, block_rows, row_locator


def tables(file: File, request: Request) -> Sequence[Table]:
    file = file.unpacked(request)
    with _reader(file, []) as reader:
        return [Feather(file, tuple(reader.schema.names))]


@dataclass(frozen=True)
class Feather:
    file: File
    columns: Sequence[str]

    @property
    def name(self) -> str:
        return self.file.name

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        start, step = 0, block_rows(len(wanted))
        for index, (size, stored) in enumerate(self._stored(sorted(wanted))):
            for first in range(0, size, step):
                read = partial(self._read, index, slice(first, first + step), stored)
                yield Block(read, row_locator(self.name, start + first))
            start += size

    def _read(
        self, index: int, rows: slice, stored: Mapping[int, pa.Array], positions: Sequence[int]
    ) -> list[pa.Array]:
        if not set(positions) <= set(stored):
            _, stored = next(self._stored(sorted(positions), index))
        return [stored[position][rows] for position in positions]

    def _stored(self, positions: list[int], first: int = 0) -> Iterator[tuple[int, dict[int, pa.Array]]]:
        with _reader(self.file, positions) as reader:
            if isinstance(reader, pa.ipc.RecordBatchFileReader):
                batches: Iterator[pa.RecordBatch] = map(
                    reader.get_batch, range(first, reader.num_record_batches)
                )
            else:
                batches = islice(reader, first, None)
            for batch in batches:
                batch.validate(
                    full=True
                )  # Arrow trusts the offsets in a file, and would crash on damaged ones
                yield len(batch), dict(zip(positions, batch.columns, strict=True))


@contextmanager
def _reader(file: File, positions: list[int]) -> Iterator[pa.ipc.RecordBatchFileReader]:
    with file.reading("Arrow file"), pa.OSFile(str(file.path)) as stream:
        opener = pa.ipc.open_file if stream.read(6) == b"ARROW1" else pa.ipc.open_stream
        stream.seek(0)
        yield opener(stream, options=pa.ipc.IpcReadOptions(included_fields=positions))
