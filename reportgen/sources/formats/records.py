"""JSON Lines. Arrow parses a run of records that are all alike; Python takes any other."""

import io
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

import pyarrow as pa
import pyarrow.json

from reportgen.errors import ReportgenError
from reportgen.messages import quote
from reportgen.sources.cells import from_cells
from reportgen.sources.files import File
from reportgen.sources.formats.json_array import MEND, as_lines, is_one_a_line, place_of_record
from reportgen.sources.formats.lines import Run, TextFile
from reportgen.sources.names import name_key
from reportgen.sources.tables import Block, Request, Table, Wanted, one_array

_SAMPLE = 64
_ANY_KEY = ""  # a column for keys that first come late, so that a record of only those is not taken for blank
_ARROW_TYPES = {str: pa.string(), float: pa.float64(), int: pa.int64(), bool: pa.bool_()}


class _Object(dict[str, object]):
    """A JSON object that remembers a repeated key, of which a plain dict would keep the last."""

    repeated: Sequence[str] = ()

    @classmethod
    def of(cls, pairs: list[tuple[str, object]]) -> "_Object":
        record = cls(pairs)
        if len(record) < len(pairs):
            keys = [key for key, _ in pairs]
            record.repeated = [key for key in record if keys.count(key) > 1]
        return record


_DECODER = json.JSONDecoder(object_pairs_hook=_Object.of)


def tables(file: File, request: Request) -> Sequence[Table]:
    text = TextFile.of(file, request)
    lines = Records(text, (), text.place) if is_one_a_line(text) else _rewritten(text, request)
    columns: dict[str, None] = {}
    absent = {name_key(need.column) for need in request.needs if not need.optional}
    # A writer may leave out a key that has no value, so a needed one is looked for to the end.
    for run in lines.text.runs():
        if not columns or any(name.encode() in run.data.lower() for name in absent):
            columns |= {key: None for record in lines.records(run) for key in record}
            absent -= set(map(name_key, columns))
        if columns and not absent:
            break
    if not columns:
        raise ReportgenError(f"{file.name}: the file has no records. Export the predictions again.")
    return [Records(lines.text, tuple({**columns, _ANY_KEY: None}), lines.place)]


def _rewritten(text: TextFile, request: Request) -> "Records":
    lines = as_lines(text, request)
    return Records(lines, (), partial(place_of_record, text, lines))


@dataclass(frozen=True)
class Records:
    text: TextFile
    columns: Sequence[str]
    place: Callable[[int], str]  # of an offset

    @property
    def name(self) -> str:
        return self.text.file.name

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        for run in self.text.runs():
            yield Block(partial(self._read, run), partial(self._locate, run.offset))

    def records(self, run: Run, keys: Sequence[str] = ()) -> Iterator[_Object]:
        self.text.check(run)
        for offset, line in _lines(run):
            try:
                record = _DECODER.decode(line.decode())
                if not isinstance(record, _Object):
                    raise ValueError("expected an object in { }")
                if repeated := [key for key in record.repeated if key in keys]:
                    raise ValueError(f"the key {quote(repeated[0])} is repeated")
            except (ValueError, RecursionError) as error:
                raise ReportgenError(
                    f"{self.place(offset)}: {quote(line.decode().strip())} is not a JSON record "
                    f"({getattr(error, 'msg', error)}). {MEND}"
                ) from None
            yield record

    def _read(self, run: Run, positions: Sequence[int]) -> Sequence[pa.Array]:
        keys = [self.columns[position] for position in positions]
        if _ANY_KEY not in keys:
            with suppress(pa.ArrowInvalid, KeyError, UnicodeError):
                return self._read_alike(run, keys)
        records = list(self.records(run, keys))
        for record in records if _ANY_KEY in keys else ():
            record[_ANY_KEY] = "".join(str(value) for value in record.values() if value is not None)
        return [from_cells([record.get(key) for record in records]) for key in keys]

    def _read_alike(self, run: Run, keys: Sequence[str]) -> Sequence[pa.Array]:
        # The types are given, since Arrow would guess that some texts are times, and respell them.
        sample = list(islice(self.records(run, keys), _SAMPLE))
        found = ({type(record.get(key)) for record in sample} - {type(None)} for key in keys)
        types = [_ARROW_TYPES[float if float in kinds else next(iter(kinds), str)] for kinds in found]
        lines = run.data.count(b"\n")
        if not run.data.startswith(b"{") or run.data.count(b"\n{") != lines - 1:
            raise pa.ArrowInvalid("some line is no object")
        table = pyarrow.json.read_json(
            pa.BufferReader(run.data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(run.data) + 1),
            pyarrow.json.ParseOptions(pa.schema(zip(keys, types, strict=True)), False, "ignore"),
        )
        table.validate(full=True)
        if len(table) != lines:
            raise pa.ArrowInvalid("some line is not one object")
        return [one_array(column) for column in table.columns]

    def _locate(self, run_offset: int, row: int) -> str:
        run = next(run for run in self.text.runs() if run.offset == run_offset)
        offset, _ = next(islice(_lines(run), row, None))
        return self.place(offset)


def _lines(run: Run) -> Iterator[tuple[int, bytes]]:
    offset = run.offset
    for line in run.data.splitlines(keepends=True) if b"\r" in run.data else io.BytesIO(run.data):
        if not line.isspace():
            yield offset, line
        offset += len(line)
