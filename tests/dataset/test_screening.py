import numpy as np
import pyarrow as pa
import pytest

from reportgen.dataset.rows import RowCounts
from reportgen.errors import ReportgenError
from reportgen.sources.texts import hashes
from tests.opening import open_data
from tests.support import binary, results, value


def test_a_row_is_excluded_for_all_models_under_its_first_reason(opened):
    columns = {
        "y": "yes _ NA no no no no no #n/a",
        "p": ".1 _ .3 NaN .5 .6 .7 .8 .9",
        "q": "yes no no _ null no no no no",
        "w": "1 1 1 1 1 _ 1 2 1",
        "c": "a a a a a a _ b a",
    }
    facts, rows = opened(columns, models=[{"score": "p"}, {"prediction": "q"}], weight="w", cluster="c")
    reasons = {f'no value in "{column}"': n for column, n in zip("ypqwc", [3, 1, 1, 1, 1], strict=True)}
    assert facts.rows == RowCounts(9, 2, reasons) and list(facts.rows.reasons) == list(reasons)
    assert (rows.models[0].scores.tolist(), rows.weight.tolist()) == ([0.1, 0.8], [1, 2])


def test_rows_are_counted_in_cases(opened):
    facts, rows = opened({"y": "yes no what no no", "p": ".1 .2 .3 _ .5", "n": "3 2.0 0 7 _"}, count="n")
    assert facts.rows == RowCounts(13, 5, {'no value in "p"': 7, 'no value in "n"': 1})
    assert (facts.lines, rows.count.tolist()) == (2, [3, 2])


@pytest.mark.parametrize(
    ("role", "values", "expected"),
    [
        ("count", "1 2.5", 'd.csv:3: column "n": the count 2.5 is not a whole number'),
        ("count", "-1 2", 'd.csv:2: column "n": the count -1 is not'),
        ("count", "0 0", "no usable rows: every count is 0"),
        ("count", "9e15 9e15", "the counts add up to over"),
        ("weight", "1 -2", 'd.csv:3: column "n": -2 is negative'),
        ("weight", "0 0", 'every weight in column "n" is 0'),
        ("weight", "1 1e200", 'd.csv:3: column "n": 1e+200 is too large'),
    ],
)
def test_wrong_counts_and_weights(refusal, role, values, expected):
    assert expected in refusal({"y": "yes no", "p": ".1 .2", "n": values}, **{role: "n"})


@pytest.mark.parametrize(("task", "truth"), [("binary", "yes no"), ("regression", "1 2")])
def test_numbers_whose_squares_overflow(refusal, task, truth):
    assert 'd.csv:3: column "p": -1e+160 is too large' in refusal({"y": truth, "p": "1 -1e160"}, task)


def test_no_usable_rows(refusal):
    message = refusal({"y": "yes _", "p": "_ .2"})
    assert 'no usable rows: 2 read, 1 with no value in "y", 1 with no value in "p"' in message
    assert "no usable rows" in refusal({"y": "", "p": ""})


def test_a_row_of_weight_0_is_filtered_whatever_else_it_holds(opened):
    columns = {"y": "yes no odd no no yes", "p": ".1 .2 7 _ _ .6", "w": "2 1 0 0 1 0", "g": "a a b b b a"}
    facts, rows = opened(columns, weight="w", slices=["g"], min_group=3)
    assert facts.rows == RowCounts(read=6, used=2, reasons={'no value in "p"': 1}, filtered=3)
    assert (rows.weight.tolist(), facts.groupings[0].groups) == ([2, 1], ("(other)",))


def test_rows_of_weight_0_give_the_results_of_the_data_without_them():
    random = np.random.default_rng(0)
    rows = {"y": random.integers(0, 2, 200), "p": random.random(200), "w": random.integers(0, 3, 200)}
    rows["age"] = random.integers(18, 90, 200)
    config = binary(weight="w", slices=["age"], intervals={"replicates": 20})
    found = results(config, rows)
    without = results(config, {name: column[rows["w"] > 0] for name, column in rows.items()})
    assert found["metrics"] == without["metrics"] and found["passed"]
    assert value(found, "rows_used") == found["rows"]["used"] == np.count_nonzero(rows["w"])
    assert (found["rows"]["excluded"], found["rows"]["filtered"]) == (0, np.count_nonzero(rows["w"] == 0))


def test_a_row_of_weight_0_needs_no_match_in_a_models_file(opened, write_columns):
    own = write_columns({"id": "1 2 3", "p": ".1 .2 .3"}, "own.csv")
    columns = {"y": "yes no no no", "id": "1 2 3 4", "w": "1 1 0 0"}
    facts, _ = opened(columns, weight="w", id="id", models=[{"score": "p", "data": own}])
    assert facts.rows == RowCounts(read=4, used=2, reasons={}, filtered=2)


def test_float32_is_widened_exactly_and_marked(configure):
    table = pa.table({"y": ["yes"], "p": pa.array([0.7], pa.float32())})
    with open_data(configure(), table) as dataset:
        assert dataset.facts.models[0].single_precision
        assert dataset.aggregate(lambda rows: rows.models[0].scores.tolist()) == [0.699999988079071]


def test_a_config_without_data_needs_a_table(configure):
    with pytest.raises(ReportgenError, match="there is no data"), open_data(configure()):
        pass


def test_where_keeps_the_matching_rows(opened, refusal):
    columns = {"y": "yes no odd no", "p": ".1 .2 .3 _", "set": "Test test train test", "k": "1 1.0 1 1"}
    facts, rows = opened(columns, source={"where": {"set": "TEST", "k": "1"}})
    assert facts.rows == RowCounts(4, 2, {'no value in "p"': 1}, filtered=1)
    assert rows.models[0].scores.tolist() == [0.1, 0.2]
    assert 'data.where.set: no row has "trian" in column "set". Did you mean "train"?' in refusal(
        columns, source={"where": {"set": "trian"}}
    )


@pytest.mark.parametrize("column", [".config", "wflow_id"])
def test_candidates_of_a_tuning_run_are_never_pooled(opened, refusal, column):
    columns = {"y": "yes no yes no", "p": ".1 .2 .3 .4", column: "m1 m1 m2 m2", ".row": "1 2 1 2"}
    assert refusal(columns).endswith(f'where: {{{column}: "m1"}}')
    facts, rows = opened(columns, source={"where": {column: "m2"}})
    assert (facts.rows.used, facts.cluster, rows.cluster) == (2, None, None)


def test_repeated_cross_validation_gives_clusters(opened):
    columns = {"y": "yes no yes no", "p": ".1 .2 .3 .4", ".row": "1 2 1 2.0", "site": "a a a b"}
    facts, rows = opened(columns)
    assert facts.cluster == ".row"
    assert rows.cluster[0] == rows.cluster[2] != rows.cluster[1] == rows.cluster[3]
    assert opened(columns, cluster="site")[0].cluster == "site"


def test_repeated_ids_are_counted_among_the_used_rows(opened):
    columns = {"y": "yes no no no no no _", "p": [0.5] * 7, "id": "a a a b _ _ b"}
    assert (opened(columns, id="id")[0].repeated_ids, opened(columns)[0].repeated_ids) == (2, None)


def test_a_hash_depends_on_the_whole_text_and_on_nothing_else():
    texts = ["", "\0", "é", *("x" * n + end for n in range(40) for end in "ab")]
    together = hashes(pa.array(["before", *texts])[1:])
    assert len(set(together)) == len(texts)
    assert together.tolist() == [hashes(pa.array([text]))[0] for text in texts]
    assert together[0] == 0xE220A8397B1DCDAF  # SplitMix64's first output


def test_hashes_spread_evenly_in_their_low_bits():
    buckets = np.bincount((hashes(pa.array(map(str, range(100_000)))) % 10).astype(int))
    assert np.abs(buckets - 10_000).max() < 400
