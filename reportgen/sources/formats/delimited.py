"""CSV and its kin. Arrow parses regular rows; the others are first mended or refused, one by one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from reportgen.errors import ReportgenError
from reportgen.messages import quote
from reportgen.sources.files import File
from reportgen.sources.formats.dialect import all_blank, dialect_of, value_of
from reportgen.sources.formats.header import Header, find_header, named_width
from reportgen.sources.formats.lines import Run, TextFile
from reportgen.sources.tables import Block, Request, Table, Wanted, one_array
from reportgen.sources.texts import blanks


def tables(file: File, request: Request) -> Sequence[Table]:
    text = TextFile.of(file, request)
    return [Delimited(text, find_header(text, request))]


@dataclass(frozen=True)
class Delimited:
    text: TextFile
    header: Header

    @property
    def name(self) -> str:
        return self.text.file.name

    @property
    def columns(self) -> Sequence[str]:
        return self.header.columns

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        for run in self._runs():
            yield Block(partial(self._read, run), partial(self._locate, run.offset))

    def _runs(self) -> Iterator[Run]:
        return self.text.runs(self.header.end, dialect_of(self.header.delimiter).whole_rows)

    def _read(self, run: Run, positions: Sequence[int]) -> Sequence[pa.Array]:
        self.text.check(run)
        width, columns = self.header.width, len(self.columns)
        if dialect_of(self.header.delimiter).is_regular(run.data) and all(p < width for p in positions):
            with suppress(pa.ArrowInvalid):
                parsed = self._parse(run.data, width, [*positions, *range(columns, width)])
                if all(blanks(surplus).all() for surplus in parsed[len(positions) :]):
                    return parsed[: len(positions)]
        return self._parse(b"".join(self._mended(run)), columns, positions)

    def _parse(self, data: bytes, width: int, positions: Sequence[int]) -> list[pa.Array]:
        names = [str(position) for position in positions]
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(data) + 1, column_names=list(map(str, range(width)))
            ),
            # `newlines_in_values` only tells Arrow where it may cut, at a cost, and this is one block.
            pyarrow.csv.ParseOptions(delimiter=self.header.delimiter),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, include_columns=names, column_types=dict.fromkeys(names, pa.string())
            ),
        )
        return [one_array(table[name]) for name in names]

    def _mended(self, run: Run) -> Iterator[bytes]:
        """Every row with one field a column. Only blank fields are ever added or taken away."""
        dialect = dialect_of(self.header.delimiter)
        least, columns = named_width(self.columns), len(self.columns)
        yield b"\n"
        for offset, row in dialect.rows(run.data):
            fields = dialect.fields(row)
            if len(fields) != columns:
                if not all_blank(fields if len(fields) < least else fields[columns:]):
                    raise self._ragged(run.offset + offset, row, fields)
                fields = (fields + [b""] * columns)[:columns]
            yield (dialect.delimiter.join(fields) or b'""') + b"\n"

    def _ragged(self, offset: int, row: bytes, fields: Sequence[bytes]) -> ReportgenError:
        expected = named_width(self.columns)
        if len(fields) < expected:
            absent = quote(self.columns[len(fields)])
            fault = f"It ends before column {absent}. If the file was cut off, export it again."
        else:
            surplus = next(filter(None, map(value_of, filter(None, fields[len(self.columns) :]))))
            separator = quote(self.header.delimiter)
            fault = f"{quote(surplus)} has no column. Put quotes around a value that holds {separator}."
        return ReportgenError(
            f"{self.text.place(offset)}: the row {quote(row.decode().rstrip())} has {len(fields)} "
            f"field{'s' * (len(fields) != 1)}, but the header has {expected}. {fault}"
        )

    def _locate(self, run_offset: int, row: int) -> str:
        run = next(run for run in self._runs() if run.offset == run_offset)
        offset, _ = next(islice(dialect_of(self.header.delimiter).rows(run.data), row, None))
        return self.text.place(run_offset + offset)
