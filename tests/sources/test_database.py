import sys
import time
import traceback

import pytest

from reportgen.config.origin import Origin, Place
from reportgen.config.settings import Source
from reportgen.errors import ReportgenError, UnavailableError
from reportgen.sources import Need, open_source
from tests.sources.databases import PASSWORD, execute
from tests.sources.support import NEEDS, TABLE, batches_of, everything_said, opening, read, refusal


def test_a_query_goes_to_the_database_as_typed(database):
    assert (
        read(url=database, query="select * from p where sex like '%male' and note <> ':x' order by note;")
        == TABLE
    )


def test_the_result_is_kept_for_each_pass_and_then_removed(database, scratch, tmp_path):
    random = "rand()" if database.startswith("mysql") else "random()"
    with opening(url=database, query=f"select {random} as score, sex from p") as opened:
        first, second = (batches_of(opened)[0].numbers["score"].tolist() for _ in range(2))
        name = opened.fingerprint().name
    assert first == second
    assert PASSWORD not in name
    assert str(tmp_path) not in name
    assert not list(scratch.iterdir())


def test_a_row_with_any_value_is_a_row(database):
    query = "select null as score, null as sex, 1 as other union all select null, null, null"
    assert read(url=database, query=query) == {"score": [None], "sex": [None]}


@pytest.mark.parametrize(
    ("query", "phrase"),
    [
        ("select * from nowhere", "data.query: the database refused it"),
        ("select score as scores, sex from p", 'Did you mean "scores"?'),
        ("select score, score, sex from p", "repeated"),
        ("select note as score, sex from p", 'row 1: column "score": "a"'),
        ("select nothing_such from p", "data.query: the database refused it"),
        ("delete from p", "data.query"),
        ("truncate table p", "data.query"),
        ("drop table p", "data.query"),
    ],
)
def test_a_wrong_query_is_exit_2_and_changes_nothing(database, query, phrase):
    assert phrase in refusal(url=database, query=query)
    assert read(url=database, query="select * from p order by note") == TABLE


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


def test_postgres_cannot_change_what_a_rollback_would_not_restore(postgres):
    execute(postgres, "create sequence tickets")
    assert "read-only" in refusal(url=postgres, query="select nextval('tickets') as score, 'a' as sex")
    assert execute(postgres, "select nextval('tickets')") == [(1,)]


def test_a_slow_query_times_out_and_stops_on_the_server(postgres):
    query = "select 1 as score, 'a' as sex, pg_sleep(600)"
    assert "data.timeout" in refusal(url=postgres, query=query, timeout=1, exit_code=3)
    for _ in range(100):
        if not execute(postgres, "select pid from pg_stat_activity where wait_event = 'PgSleep'"):
            return
        time.sleep(0.1)
    pytest.fail("the query still runs")


def test_a_32_bit_score_equals_its_threshold(duckdb, mariadb):
    for url in (duckdb, mariadb):
        query = "select cast(0.7 as float) as score, 'a' as sex union all select null, 'b'"
        assert read(url=url, query=query)["score"] == [0.7, None]


def test_mariadb_out_of_time_is_exit_3(mariadb):
    endless = "select sum(seq) as score, 'a' as sex from seq_1_to_9999999999"
    query = f"set statement max_statement_time = 0.01 for {endless}"
    assert "max_statement_time" in refusal(url=mariadb, query=query, exit_code=3)


def test_a_lost_connection_is_exit_3(postgres):
    query = "select 1 as score, 'a' as sex, pg_terminate_backend(pg_backend_pid())"
    assert "cannot reach the database" in refusal(url=postgres, query=query, exit_code=3)


@pytest.mark.parametrize("kind", ["sqlite", "duckdb"])
def test_a_database_file_starts_from_the_configs_folder(tmp_path, kind):
    execute(f"{kind}:///{tmp_path}/p.db", "create table p as select 0.5 as score, 'a' as sex")
    source = Source(url=f"{kind}:///p.db", query="select * from p")
    with open_source(source, NEEDS, Origin(places={(): Place("c.yaml", tmp_path)}), ("data",)) as opened:
        assert (opened.name, batches_of(opened)[0].size) == ("p.db", 1)


@pytest.mark.parametrize("kind", ["sqlite", "duckdb"])
def test_a_database_in_memory_needs_no_file(kind):
    assert read(url=f"{kind}:///:memory:", query="select 0.5 as score, 'a' as sex")["score"] == [0.5]


@pytest.mark.parametrize("kind", ["sqlite", "duckdb"])
def test_a_missing_database_file_is_not_created(tmp_path, kind):
    assert "no database file" in refusal(url=f"{kind}:///{tmp_path}/p.db", query="select 1")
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
