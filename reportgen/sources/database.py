"""The result of a SQL query, run once and kept in a temporary Arrow file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote as url_quote

import pyarrow as pa

from reportgen.errors import ReportgenError, UnavailableError
from reportgen.messages import quote
from reportgen.redaction import expand, redact, scrub
from reportgen.sources.files import File
from reportgen.sources.formats.feather import Feather
from reportgen.sources.local import public_name
from reportgen.sources.names import positions
from reportgen.sources.tables import Request, Table, missing_extra, no_room
from reportgen.sources.texts import CELLS, from_cells
from reportgen.sources.timeout import patiently

if TYPE_CHECKING:
    from sqlalchemy import CursorResult, Engine

_FETCH_ROWS = 2**15
_DRIVERS = {"psycopg": '"psycopg[binary]"', "psycopg2": "psycopg2-binary", "MySQLdb": "mysqlclient"}


def query_result(typed: str, request: Request, setting: str) -> Table:
    name = redact(typed)
    if name.startswith("sqlite") or "://" not in name:
        name = public_name(name.partition(":///")[2] or name)
    engine = _engine(typed, name, request, setting)
    file = File(request.scratch() / "result", name)
    return Feather(file, patiently(partial(_run, engine, typed, file, request), name, request))


def _engine(typed: str, name: str, request: Request, setting: str) -> "Engine":
    try:
        import sqlalchemy
    except ImportError:
        raise missing_extra(name, "sql", "sqlalchemy") from None
    location = expand(typed)
    try:
        url = sqlalchemy.make_url(location if "://" in location else f"sqlite:///{location}")
        if url.drivername == "postgres":  # as libpq and hosting services spell it
            url = url.set(drivername="postgresql")
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            path = request.origin.path((*request.key, setting), str(url.database)).absolute()
            if not path.is_file():
                raise request.fault(setting, f"no database file {quote(name)}. Check the path.")
            url = url.set(database=f"file:{url_quote(path.as_posix())}", query={"mode": "ro", "uri": "true"})
        return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    except ImportError as error:
        package = _DRIVERS.get(str(error.name), error.name)
        raise UnavailableError(
            f"{name}: the database's driver is missing. Run `pip install {package}`."
        ) from None
    except (sqlalchemy.exc.SQLAlchemyError, ValueError, TypeError, OSError):
        raise request.fault(
            setting,
            f"{quote(name)} is not the URL of a database that SQLAlchemy knows. "
            "Write one like postgresql://user:password@host/database, and install that database's dialect.",
        ) from None


def _run(engine: "Engine", typed: str, file: File, request: Request, heard: Callable[[], None]) -> list[str]:
    connected = False
    try:
        with engine.connect() as connection:  # nothing is ever committed
            connected = True
            heard()
            # The query goes to the driver as typed, so a : or % in it is no parameter.
            options = {"stream_results": True, "no_parameters": True}
            result = connection.exec_driver_sql(str(request.source.query).strip().rstrip(";"), None, options)
            with closing(result):
                return _spool(result, file, request, heard)
    except ReportgenError:
        raise
    except Exception as error:  # drivers raise their own, some of them unwrapped
        cause = getattr(error, "orig", None) or error
        reason = " ".join(scrub(str(cause), typed).split("\nLINE ")[0].split()).rstrip(".")
        # SQLite calls a mistake in the query operational too.
        operational = type(error).__name__ in ("OperationalError", "InterfaceError")
        if connected and not (operational and (engine.name != "sqlite" or "locked" in reason)):
            raise request.fault("query", f"the database refused it: {reason}. Correct the query.") from None
        raise UnavailableError(
            f"{file.name}: cannot reach the database: {reason}. Check the server, the URL and the password."
        ) from None


def _spool(result: "CursorResult[Any]", file: File, request: Request, heard: Callable[[], None]) -> list[str]:
    columns = list(result.keys())
    kept = sorted(set(positions(request.needs, columns, f"the query's result from {file.name}").values()))
    kept = kept or list(range(len(columns)))

    def batches() -> Iterator[list[pa.Array]]:
        for rows in result.partitions(_FETCH_ROWS):
            heard()
            # One more column stands for all the others, since a row with any value at all is a row.
            filled = [None if _is_blank(row) else "x" for row in rows]
            yield [*(from_cells([row[position] for row in rows]) for position in kept), from_cells(filled)]

    names = [*(columns[position] for position in kept), ""]
    _write(file.path, names, batches())
    return names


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
