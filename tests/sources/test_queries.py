"""`params`, and the documented recipe for aggregating in a warehouse."""

import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from reportgen.sources import Need
from tests.sources.databases import execute
from tests.sources.support import TABLE, read, refusal

MALES = {"score": [0.125, 0.07], "sex": ["male", "male"]}
AWKWARD = st.text(":v'\"\\%-/*?$ \n", max_size=8)
TEXT = [Need("x", "text", "")]


def test_params_are_bound_with_their_variables_expanded(database, monkeypatch):
    monkeypatch.setenv("SEX", "male")
    query = "select * from p where sex = :sex and score < :most and note <> :sex order by note"
    assert read(url=database, query=query, params={"sex": "${SEX}", "most": "0.9"}) == MALES


@pytest.mark.parametrize("value", ["x' or '1'='1", "back\\'slash :v %s %(v)s ? $1", "007", "予測"])
def test_a_value_stays_text(database, value):
    assert read(url=database, query="select :v as x", params={"v": value}, needs=TEXT) == {"x": [value]}


@pytest.mark.parametrize("literal", [":v", ":w", "12:30:a:b", "it''s :v", "100% %s", "::v", "-- :v", ":"])
def test_a_string_beside_a_placeholder_stays_as_typed(database, literal):
    query = f"""/* it's :a */ select '{literal}' as x, 1 as ":b" -- it's :c, not ${{C}}
                from p where note = :v"""
    assert read(url=database, query=query, params={"v": "a"}, needs=TEXT) == {
        "x": [literal.replace("''", "'")]
    }


@settings(max_examples=60)
@given(literal=AWKWARD, value=AWKWARD)
def test_any_literal_and_any_value_come_back_as_they_were(literal, value):
    quoted = literal.replace("'", "''")
    query = f"select '<{quoted}' || :v || '{quoted}>' as x"
    assert read(url="sqlite://", query=query, params={"v": f"({value})"}, needs=TEXT) == {
        "x": [f"<{literal}({value}){literal}>"]
    }


@pytest.mark.parametrize(
    ("name", "query", "expected"),
    [
        ("postgres", "select :v::date + 1 as x", "2024-03-01"),
        ("postgres", "select 'y' as x where date '2024-02-29' = :v", "y"),
        ("postgres", "select $$:v'$$ || E'\\':v' || '\\:v' || :v as x", ":v'':v\\:v2024-02-29"),
        ("mariadb", "select concat('\\':v', \":v\", :v) as x # it's :w", "':v:v2024-02-29"),
        ("duckdb", "select (:v::varchar)[:n] as x from (select 4 as n)", "2024"),
    ],
)
def test_a_databases_own_syntax_beside_a_placeholder(request, name, query, expected):
    url = request.getfixturevalue(name)
    assert read(url=url, query=query, params={"v": "2024-02-29"}, needs=TEXT) == {"x": [expected]}


def test_casts_and_slices_need_no_params(postgres):
    query = "select (array['7'::int, 8])[:n]::text as x from (select 1 as n) as t"
    assert read(url=postgres, query=query, needs=TEXT) == {"x": ["{7}"]}


@pytest.mark.parametrize("params", [{}, {"note": "a"}])
def test_a_missing_param_is_named(database, params):
    query = "select * from p where sex = :sex" + "".join(f" and {name} = :{name}" for name in params)
    assert "It has :sex, so give that a value in data.params" in refusal(
        url=database, query=query, params=params
    )


@pytest.mark.parametrize(
    ("query", "params", "phrase"),
    [
        (
            "select :day",
            {"dya": "1"},
            '"dya" is not used: the query has no :dya outside quotes and comments. It has :day.',
        ),
        ("select ':day'", {"day": "1"}, 'data.params: "day" is not used'),
        ("select :day", {"day": "${DAY}"}, "data.params: the environment variable DAY is not set"),
        ("select * from p where note = '${DAY}'", {}, 'add `params: {day: "${DAY}"}`'),
    ],
)
def test_a_query_and_params_that_do_not_fit(sqlite, monkeypatch, query, params, phrase):
    monkeypatch.delenv("DAY", raising=False)
    assert phrase in refusal(url=sqlite, query=query, params=params)


def test_params_need_a_query(csv_file):
    path = csv_file("score,sex\n0.85,female\n0.125,male\n0.07,male\n")
    assert read(path) == TABLE
    assert "data.params: these are bound to a `query`" in refusal(path, params={"day": "1"})


def test_a_variables_value_is_not_shown_in_the_databases_complaint(postgres, monkeypatch):
    monkeypatch.setenv("KEY", "s3cret-key")
    message = refusal(url=postgres, query="select * from p where score = :key", params={"key": "${KEY}"})
    assert "${KEY}" in message
    assert "s3cret" not in message


@pytest.fixture
def recipe():
    page = (Path(__file__).parents[2] / "docs/scaling.md").read_text("utf-8")
    (block,) = [block for block in re.findall(r"```yaml\n(.*?)```", page, re.S) if "query" in block]
    return yaml.safe_load(block)


def fill_predictions(url, scores, kind="double precision"):
    """Each row's country is its number, so none are grouped."""
    rows = ", ".join(f"({n % 2}, {n}, {score:.17e})" for n, score in enumerate(scores))
    create = f"create table predictions (clicked int, country int, score {kind})"
    execute(url, "drop table if exists predictions", create, f"insert into predictions values {rows}")


def rounded_scores(url, query):
    found = read(url=url, query=query, needs=[Need("country", "number", ""), Need("score", "number", "")])
    return np.array(found["score"])[np.argsort(found["country"])]


def test_the_warehouse_recipe_keeps_each_score_on_its_side_of_every_threshold(database, recipe):
    thresholds = np.arange(10_001) / 10_000
    some = thresholds[100::100]
    scores = np.concatenate([some, np.nextafter(some, 0), np.random.default_rng(0).random(200)])
    fill_predictions(database, scores)
    highest_reached = thresholds[np.searchsorted(thresholds, scores, side="right") - 1]
    assert rounded_scores(database, recipe["data"]["query"]).tolist() == highest_reached.tolist()


@pytest.mark.parametrize("name", ["postgres", "duckdb"])
def test_the_warehouse_recipe_with_32_bit_scores(request, name, recipe):
    url, scores = request.getfixturevalue(name), [n / 100 for n in range(101)]
    fill_predictions(url, scores, kind="real")
    query = recipe["data"]["query"].replace("step / 10000 > score", "cast(step / 10000 as real) > score")
    assert rounded_scores(url, query).tolist() == scores


def test_the_warehouse_recipe_flags_a_score_that_equals_the_threshold(sqlite, recipe, monkeypatch):
    fill_predictions(sqlite, [0.1, 0.57, 0.56999, 0.57, 0.57, 0.2])
    monkeypatch.setenv("WAREHOUSE_URL", sqlite)
    metrics = reportgen.evaluate(
        recipe | {"slices": [], "use_cases": [{"name": "Ads", "threshold": 0.57}]}
    ).metrics
    counts = metrics.query("threshold == 0.57").set_index("metric")["value"]
    assert counts[["tp", "fp", "fn", "tn"]].tolist() == [2, 1, 1, 2]
