"""The result of a SQL query, run once and kept in a temporary Arrow file."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from sqlalchemy import Connection, CursorResult, Engine, text

from reportgen.errors import ReportgenError, UnavailableError
from reportgen.redaction import redact, scrub
from reportgen.sources.cells import CELLS, from_cells
from reportgen.sources.files import File
from reportgen.sources.formats.feather import Feather
from reportgen.sources.local import public_name
from reportgen.sources.names import positions
from reportgen.sources.queries import Query, prepare_query
from reportgen.sources.sessions import MYSQL, create_engine, is_outage, restrict
from reportgen.sources.tables import Request, Table, no_room
from reportgen.sources.timeout import Heartbeat, with_timeout

_FETCH_ROWS = 2**15


def query_result(typed: str, request: Request, setting: str) -> Table:
    name = redact(typed)
    if name.startswith(("sqlite", "duckdb")) or "://" not in name:
        name = public_name(name.partition(":///")[2] or name)
    engine = create_engine(typed, name, request, setting)
    query = prepare_query(request, is_mysql=engine.name in MYSQL)
    file = File(request.scratch() / "result", name)
    run = partial(_run, engine=engine, query=query, typed=typed, file=file, request=request)
    return Feather(file, with_timeout(run, name, request))


def _run(
    heartbeat: Heartbeat, *, engine: Engine, query: Query, typed: str, file: File, request: Request
) -> list[str]:
    """Save the result in `file`, and return the names of its columns."""
    connected = False
    try:
        with engine.connect() as connection:  # nothing is ever committed
            restrict(connection, timeout=request.source.timeout)
            connected = True
            heartbeat()
            with closing(_execute(connection, query)) as result:
                return _save(result, file, request, heartbeat, dialect=engine.name)
    except ReportgenError:
        raise
    except Exception as error:  # drivers raise their own, some of them unwrapped
        reason = _reason(error, [typed, *request.source.params.values()])
        if not connected or is_outage(error, engine.name):
            raise UnavailableError(
                f"{file.name}: cannot reach the database: {reason}. "
                "Check the server, the URL and the password."
            ) from None
        fix = "Correct the query."
        if query.unbound:
            fix = f"It has :{query.unbound[0]}, so give that a value in {request.setting('params')}."
        raise request.fault("query", f"the database refused it: {reason}. {fix}") from None


def _execute(connection: Connection, query: Query) -> CursorResult[Any]:
    if query.values:
        return connection.execute(text(query.sql), query.values, execution_options={"stream_results": True})
    # The query goes to the driver as typed, so a % in it is no parameter.
    return connection.exec_driver_sql(query.sql, None, {"stream_results": True, "no_parameters": True})


def _reason(error: Exception, settings: Sequence[str]) -> str:
    """The driver's own words, without the secrets of these settings or PostgreSQL's copy of the query."""
    message = str(getattr(error, "orig", None) or error)
    for typed in settings:
        message = scrub(message, typed)
    return " ".join(message.split("\nLINE ")[0].split()).rstrip(".")


def _save(
    result: CursorResult[Any], file: File, request: Request, heartbeat: Heartbeat, *, dialect: str
) -> list[str]:
    columns = list(result.keys())
    needed = positions(request.needs, columns, f"the query's result from {file.name}")
    kept = sorted(set(needed.values())) or list(range(len(columns)))
    widened = _widened_columns(result) if dialect == "duckdb" else set()

    def cells(rows: Sequence[Sequence[Any]], position: int) -> pa.Array:
        values = [row[position] for row in rows]
        return from_cells(list(map(_as_written, values)) if position in widened else values)

    def batches() -> Iterator[list[pa.Array]]:
        for rows in result.partitions(_FETCH_ROWS):
            heartbeat()
            # One more column stands for all the others, since a row with any value at all is a row.
            filled = [None if _is_blank(row) else "x" for row in rows]
            yield [*(cells(rows, position) for position in kept), from_cells(filled)]

    names = [*(columns[position] for position in kept), ""]
    _write(file.path, names, batches())
    return names


def _widened_columns(result: CursorResult[Any]) -> set[int]:
    """DuckDB's driver hands over the 32-bit 0.7 as 0.699999988, which misses a threshold of 0.7."""
    description = result.cursor.description or ()
    return {position for position, (_, kind, *_) in enumerate(description) if str(kind) == "FLOAT"}


def _as_written(widened: float | None) -> float | None:
    return None if widened is None else float(str(np.float32(widened)))


def _is_blank(row: Sequence[object]) -> bool:
    for value in row:
        if value is not None and not (isinstance(value, str) and not value.strip()):
            return False
    return True


def _write(path: Path, names: Sequence[str], batches: Iterator[list[pa.Array]]) -> None:
    schema = pa.schema([(name, CELLS) for name in names])
    try:
        with pa.ipc.new_file(str(path), schema) as writer:
            for columns in batches:
                writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=schema))
    except OSError as error:
        raise no_room(error) from None
