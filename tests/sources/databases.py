"""Real databases on this machine, each with the same small table. Every fixture gives a URL."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

PASSWORD = "s3cret-pw"
FILL = [
    "create table p (score double precision, sex text, note text)",
    "insert into p values (0.85, 'female', 'a'), (0.125, 'male', 'b'), (0.07, 'male', 'c')",
]
USER = "nobody" if os.geteuid() == 0 else None  # the servers refuse to run as root


def program(name):
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin")))]
    if shutil.which("pg_config"):
        folders.append(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return found
    if os.environ.get("CI"):
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"{name} is not installed")


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


@contextmanager
def server_folder():
    with tempfile.TemporaryDirectory() as folder:
        if USER:
            shutil.chown(folder, USER)
        yield Path(folder)


def execute(url, *statements):
    """As the database's owner. Returns the last statement's rows."""
    import sqlalchemy

    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).begin() as connection:
        for statement in statements:
            result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


@pytest.fixture(scope="session")
def postgres():
    initdb, pg_ctl, port = program("initdb"), program("pg_ctl"), free_port()
    with server_folder() as folder:

        def run(name, *arguments):
            command = [name, "-D", "data", *arguments]
            subprocess.run(command, user=USER, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        run(initdb, "-U", "ann", "--pwfile=password", "--auth=scram-sha-256", "--no-sync", "-E", "UTF8")
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        run(pg_ctl, "-w", "-l", "log", "-o", options, "start")
        try:
            url = f"postgresql+psycopg://ann:{PASSWORD}@127.0.0.1:{port}/postgres"
            execute(url, *FILL)
            yield url
        finally:
            run(pg_ctl, "-w", "-m", "immediate", "stop")


@pytest.fixture(scope="session")
def mariadb():
    mariadbd, port = program("mariadbd"), free_port()
    with server_folder() as folder:
        # Without accounts it needs no system tables, which take seconds to install.
        options = [
            "--no-defaults",
            "--skip-grant-tables",
            "--bind-address=127.0.0.1",
            f"--port={port}",
            f"--datadir={folder}",
            f"--socket={folder}/socket",
            "--innodb-log-file-size=4M",
        ]
        with subprocess.Popen(
            [mariadbd, *options], user=USER, cwd=folder, stderr=subprocess.DEVNULL
        ) as server:
            try:
                while not (folder / "socket").exists():
                    assert server.poll() is None, "MariaDB did not start"
                    time.sleep(0.05)
                url = f"mysql+pymysql://ann:{PASSWORD}@127.0.0.1:{port}"
                execute(url, "create database sales", "use sales", *FILL)
                yield f"{url}/sales"
            finally:
                server.kill()


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "my p#1.db")) as connection:
        connection.executescript(";".join(FILL))
    return f"sqlite:///{tmp_path}/my p#1.db"


@pytest.fixture
def duckdb(tmp_path):
    url = f"duckdb:///{tmp_path}/my p.duckdb"
    execute(url, *FILL)
    return url


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "mariadb"])
def database(request):
    return request.getfixturevalue(request.param)
