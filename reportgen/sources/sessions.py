"""Read-only sessions with a database, and what its errors mean."""

from importlib.util import find_spec
from math import ceil
from urllib.parse import quote as url_quote

import sqlalchemy
from sqlalchemy import URL, Connection, Engine

from reportgen.extras import package_needed
from reportgen.messages import quote
from reportgen.redaction import expand
from reportgen.sources.tables import Request

MYSQL = ("mysql", "mariadb")
_IN_A_FILE = ("sqlite", "duckdb")
_DRIVERS = {"psycopg": '"psycopg[binary]"', "psycopg2": "psycopg2-binary", "MySQLdb": "mysqlclient"}
# A full disk or memory, a shutdown, a lock, a killed or timed-out query, and a lost connection.
_MYSQL_OUTAGES = {1021, 1037, 1038, 1041, 1114, 1053, 1205, 1213, 1317, 1927, 1969, 3024, 2006, 2013}


def create_engine(typed: str, name: str, request: Request, setting: str) -> Engine:
    location = expand(typed)
    try:
        url = sqlalchemy.make_url(location if "://" in location else f"sqlite:///{location}")
        if url.drivername == "postgres":  # as libpq and hosting services spell it
            url = url.set(drivername="postgresql")
        if _names_a_file(url):
            path = request.origin.path((*request.key, setting), str(url.database)).absolute()
            if not path.is_file():
                raise request.fault(setting, f"no database file {quote(name)}. Check the path.")
            return _file_engine(url, path.as_posix())
        return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    except ImportError as error:
        raise package_needed(name, _DRIVERS.get(str(error.name), str(error.name))) from None
    except (sqlalchemy.exc.SQLAlchemyError, ValueError, TypeError, OSError):
        if location.startswith("duckdb://") and find_spec("duckdb_engine") is None:
            raise package_needed(name, "duckdb-engine") from None
        raise request.fault(
            setting,
            f"{quote(name)} is not the URL of a database that SQLAlchemy knows. "
            "Write one like postgresql://user:password@host/database, and install that database's dialect.",
        ) from None


def _names_a_file(url: URL) -> bool:
    elsewhere = (":memory:", "md:", "motherduck:", "s3://", "https://")  # DuckDB also opens these
    return url.get_backend_name() in _IN_A_FILE and bool(
        url.database and not url.database.startswith(elsewhere)
    )


def _file_engine(url: URL, path: str) -> Engine:
    if url.get_backend_name() == "duckdb":
        return sqlalchemy.create_engine(
            url.set(database=path), poolclass=sqlalchemy.NullPool, connect_args={"read_only": True}
        )
    read_only = url.set(database=f"file:{url_quote(path)}", query={"mode": "ro", "uri": "true"})
    return sqlalchemy.create_engine(read_only, poolclass=sqlalchemy.NullPool)


def restrict(connection: Connection, *, timeout: float) -> None:
    """Forbid changes on a server. A file is opened read-only instead."""
    if connection.dialect.name == "postgresql":
        # For this transaction only, since a pooler may hand the session on.
        connection.exec_driver_sql("set transaction read only")
        # A query would run on after its client gave up. The limit is on each fetch, as ours is.
        connection.exec_driver_sql(f"set local statement_timeout = {ceil(timeout * 1000)}")
    elif connection.dialect.name in MYSQL:
        # These commit `truncate` and `drop` at once, so a rollback would protect nothing.
        connection.exec_driver_sql("set session transaction read only")
        connection.rollback()


def is_outage(error: Exception, dialect: str) -> bool:
    """Whether a query failed through no fault of its own. Some drivers call a mistake in it operational."""
    cause = getattr(error, "orig", None) or error
    if type(error).__name__ not in ("OperationalError", "InterfaceError"):
        return False
    if dialect in _IN_A_FILE:
        return any(words in str(cause).lower() for words in ("locked", "out of memory", "is full"))
    if dialect in MYSQL and type(error).__name__ == "OperationalError":
        return bool(cause.args) and cause.args[0] in _MYSQL_OUTAGES
    return True
