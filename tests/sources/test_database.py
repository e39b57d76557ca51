import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import traceback
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from reportgen.errors import ReportgenError, UnavailableError
from reportgen.sources import Need
from tests.sources.support import NEEDS, TABLE, batches_of, everything_said, opening, read, refusal

PASSWORD = "s3cret-pw"
FILL = [
    "create table p (score double precision, sex text, note text)",
    "insert into p values (0.85, 'female', 'a'), (0.125, 'male', 'b'), (0.07, 'male', 'c')",
]


def postgres_programs():
    folders = [Path(found).resolve().parent for found in [shutil.which("initdb")] if found]
    if shutil.which("pg_config"):
        folders.append(Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip()))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    for folder in folders:
        if (folder / "initdb").exists():
            return folder
    return (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL's server is not installed")


@pytest.fixture(scope="module")
def postgres():
    programs = postgres_programs()
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)
        run("initdb", "-U", "ann", "--pwfile=password", "--auth=scram-sha-256", "--no-sync", "-E", "UTF8")
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        run("pg_ctl", "-w", "-l", "log", "-o", options, "start")
        try:
            url = f"postgresql://ann:{PASSWORD}@127.0.0.1:{port}/postgres"
            with psycopg.connect(url) as connection:
                connection.execute(";".join(FILL))
            yield url.replace("postgresql", "postgresql+psycopg")
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "my p#1.db")) as connection:
        connection.executescript(";".join(FILL))
    return f"sqlite:///{tmp_path}/my p#1.db"


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue(request.param)


def test_a_query_goes_to_the_database_as_typed(url):
    assert (
        read(url=url, query="select * from p where sex like '%male' and note <> ':x' order by note;") == TABLE
    )


def test_the_result_is_kept_for_each_pass_and_then_removed(url, scratch, tmp_path):
    with opening(url=url, query="select random() as score, sex from p") as opened:
        first, second = (batches_of(opened)[0].numbers["score"].tolist() for _ in range(2))
        name = opened.fingerprint().name
    assert first == second
    assert PASSWORD not in name
    assert str(tmp_path) not in name
    assert not list(scratch.iterdir())


def test_a_row_with_any_value_is_a_row(url):
    query = "select null as score, null as sex, 1 as other union all select null, null, null"
    assert read(url=url, query=query) == {"score": [None], "sex": [None]}


@pytest.mark.parametrize(
    ("query", "phrase"),
    [
        ("select * from nowhere", "data.query: the database refused it"),
        ("select score as scores, sex from p", 'Did you mean "scores"?'),
        ("select score, score, sex from p", "repeated"),
        ("select note as score, sex from p", 'row 1: column "score": "a"'),
        ("delete from p", "data.query"),
    ],
)
def test_a_wrong_query_is_exit_2_and_changes_nothing(url, query, phrase):
    assert phrase in refusal(url=url, query=query)
    assert read(url=url, query="select * from p order by note") == TABLE


def test_postgres_types_over_several_fetches(postgres):
    query = """select n / 100000.0 as score, n % 2 = 0 as sex, date '2024-01-02' as day, 0.7::real as single
               from generate_series(1, 70000) as n"""
    found = read(
        url=postgres, query=query, needs=[*NEEDS, Need("day", "text", ""), Need("single", "number", "")]
    )
    assert found["score"] == [n / 100000 for n in range(1, 70001)]
    assert (found["sex"][:2], found["day"][0], found["single"][0]) == (["false", "true"], "2024-01-02", 0.7)


@pytest.mark.parametrize("through_variable", [False, True])
def test_a_wrong_password_is_exit_3_and_is_not_shown(postgres, monkeypatch, through_variable):
    monkeypatch.setenv("WAREHOUSE", wrong := postgres.replace(PASSWORD, "wr0ng%2Fs3cret"))
    with pytest.raises(UnavailableError, match="authentication failed") as caught:
        read(url="${WAREHOUSE}" if through_variable else wrong, query="select 1")
    assert "s3cret" not in everything_said(caught.value)


def test_a_slow_query_times_out(postgres):
    query = "select 1 as score, 'a' as sex, pg_sleep(3)"
    assert "data.timeout" in refusal(url=postgres, query=query, timeout=0.3, exit_code=3)


def test_a_lost_connection_is_exit_3(postgres):
    query = "select 1 as score, 'a' as sex, pg_terminate_backend(pg_backend_pid())"
    assert "cannot reach the database" in refusal(url=postgres, query=query, exit_code=3)


def test_a_missing_database_file_is_not_created(tmp_path):
    assert "no database file" in refusal(url=f"sqlite:///{tmp_path}/p.db", query="select 1")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "typed",
    ["nosuch://ann:s3cret@db/x", "postgresql://ann:s3cret/x", "ann:s3cret@db", "host=db password=s3cret"],
)
def test_a_malformed_url_tells_no_secret(typed):
    with pytest.raises(ReportgenError, match=r"data\.url") as caught:
        read(url=typed, query="select 1")
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))


def test_a_missing_extra_gives_its_install_command(sqlite, monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlalchemy", None)
    assert 'pip install ".[sql]"' in refusal(url=sqlite, query="select 1", exit_code=3)
