"""Reading the `features` columns: which are features, their bins, and each row's bin."""

import datetime
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reportgen.arrays import add
from reportgen.config import load_config
from reportgen.dataset import passes
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.features import subsample
from reportgen.dataset.features.bins import Binning, Feature
from reportgen.dataset.samples import open_samples
from reportgen.errors import ReportgenError
from reportgen.sources.value_parsing import as_values
from reportgen.tasks.registry import task_named
from tests.opening import open_data
from tests.support import binary, results, scored

ROWS = 600


def frame(rows=ROWS, **columns):
    return pd.DataFrame({**scored(rows), **columns})


def mixed_bag(rows=ROWS):
    rng = np.random.default_rng(1)
    return frame(
        rows,
        amount=np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(4, 1, rows).round(2)),
        debt=np.where(rng.random(rows) < 0.4, 0, rng.exponential(3, rows)),
        age=rng.integers(18, 90, rows),
        children=rng.integers(0, 4, rows),
        channel=rng.choice(["app", "web", "branch", None], rows),
        member=rng.random(rows) < 0.3,
    )


def read(table=None, features="all", **settings):
    """The facts, and each feature's bin in each row."""
    with open_data(load_config(binary(features=features, **settings)), table) as dataset:
        codes = dataset.aggregate(lambda rows: tuple(own.tolist() for own in rows.features))
        pairs = zip(dataset.facts.features, codes, strict=True)
        return dataset.facts, {feature.name: [feature.bins[code] for code in own] for feature, own in pairs}


def labels(cells, **settings):
    return [found.label for found in read(frame(len(cells), x=cells), ["x"], **settings)[1]["x"]]


def holds(found, number):
    above = found.low is None or number > found.low or (found.includes_low and number == found.low)
    below = found.high is None or number < found.high or (found.includes_high and number == found.high)
    return above and below


@pytest.mark.parametrize("seed", range(12))
def test_every_number_is_in_the_one_range_whose_bounds_hold_it(seed):
    rng = np.random.default_rng(seed)
    numbers = rng.standard_t(2, 200) * 10.0 ** rng.integers(-6, 9)
    numbers = numbers.round() if seed % 3 == 0 else numbers
    numbers[rng.random(200) < seed / 20] = numbers[0]
    numbers[1:3] = np.inf, -np.inf
    facts, _ = read(frame(200, x=numbers))
    for feature in (facts.features[0], facts.features[0].finer):
        ranges = feature.bins[: feature.ranges]
        codes = feature.codes(as_values(pa.array(numbers), lambda: "."))
        for number, code in zip(numbers, codes, strict=True):
            assert [n for n, found in enumerate(ranges) if holds(found, number)] == [code]


def test_cuts_are_round_and_near_the_deciles():
    facts, _ = read(frame(5000, x=np.random.default_rng(0).uniform(0, 1000, 5000)))
    (feature,) = facts.features
    assert feature.binning.cuts == tuple(range(100, 1000, 100))
    assert [found.label for found in feature.bins[:2]] == ["under 100", "100 to under 200"]
    assert feature.span(2, 9).label == "200 and over"
    assert set(range(50, 1000, 50)) < set(feature.finer.binning.cuts)


def test_a_value_that_many_rows_share_has_a_bin_of_its_own():
    table = mixed_bag()
    _, bins = read(table)
    assert [found.value == 0 for found in bins["debt"]] == list(table.debt == 0)
    assert [found.label for found in bins["children"]] == list(map(str, table.children))


def test_float32_is_cut_at_the_digits_that_it_was_written_with():
    assert labels(np.array([0.7, 0.1] * 10, np.float32)) == ["0.7", "0.1"] * 10


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["app", "App ", "app", "", None, "NA"], ["app"] * 3 + ["(missing)"] * 3),
        (["EU", "NA", "APAC"], ["EU", "NA", "APAC"]),
        (["(other)", "a"], ["(Other)", "a"]),
        (["007", "12", "3"], ["007", "12", "3"]),
        (["0", "1.0", "2+"], ["0", "1", "2+"]),
        (["1.5", "NA", "2.5", "inf"], ["1.5", "(missing)", "2.5", "over 2.5"]),
        (["1,5", "2,25"], ["1.5", "2.25"]),
        ([True, False, None], ["true", "false", "(missing)"]),
        ([1, "a", 2.5], ["1", "a", "2.5"]),
        ([None, None], ["(missing)"] * 2),
    ],
)
def test_odd_cells(cells, expected):
    assert labels(cells * 10) == expected * 10


def test_a_word_among_numbers_is_a_category_beside_the_ranges():
    found = labels([*map(str, range(100)), *["unknown"] * 5, "#DIV/0!"])
    assert (found[0], found[-2], found[-1]) == ("under 10", "unknown", "(other)")


def test_listed_dates_count_by_month_or_by_year():
    days = pd.date_range("2024-01-01", periods=200, freq="D")
    assert labels(days) == list(days.strftime("%Y-%m"))
    weeks = pd.date_range("2020-01-01", periods=200, freq="7D")
    assert labels(weeks) == list(weeks.strftime("%Y"))


def test_versions_are_not_taken_for_dates():
    facts, _ = read(frame(version=["2.10.14", "2.9.11"] * (ROWS // 2)))
    assert facts.features[0].binning.categories == ("2.9.11", "2.10.14")


def test_a_rare_category_is_nowhere_in_the_facts():
    facts, bins = read(frame(104, x=["a", "b"] * 50 + ["Tuvalu"] * 4))
    assert bins["x"][-1].kind == "other"
    assert "Tuvalu" not in repr(facts)


def test_count_decides_whether_a_category_is_rare():
    table = frame(4, x=["a", "b", "c", "c"], n=[5, 4, 2, 3]).assign(y=[0, 1, 0, 1])
    assert [found.label for found in read(table, count="n")[1]["x"]] == ["a", "(other)", "c", "c"]


@pytest.mark.parametrize("name", ["d.csv", "semicolons.csv", "d.parquet", "d.jsonl", "d.xlsx"])
@pytest.mark.parametrize("streamed", [False, True])
def test_every_format_gives_the_tables_bins(tmp_path, monkeypatch, name, streamed):
    table, path = mixed_bag().round(6).assign(member=lambda t: t.member.astype(int)), tmp_path / name
    expected = read(table)[1]
    writers = {
        "d.csv": lambda: table.to_csv(path, na_rep="NA"),
        "semicolons.csv": lambda: table.to_csv(path, sep=";", decimal=","),
        "d.parquet": lambda: pq.write_table(pa.Table.from_pandas(table), path, row_group_size=100),
        "d.jsonl": lambda: table.to_json(path, orient="records", lines=True),
        "d.xlsx": lambda: table.to_excel(path),
    }
    writers[name]()
    if streamed:
        monkeypatch.setattr(passes, "HELD_LINES", 10)
    assert read(data=str(path))[1] == expected


def test_all_leaves_out_what_does_not_describe_a_case():
    rng = np.random.default_rng(0)
    table = frame(
        key=[f"k{n}" for n in range(ROWS)],
        w=rng.random(ROWS) + 1,
        serial=rng.permutation(ROWS) + 1000,
        customer_id=rng.integers(0, 100, ROWS),
        note=[f"called about bill {n}" for n in range(ROWS)],
        opened=[datetime.date(2026, 1, 1 + n % 20) for n in range(ROWS)],
        version="v3",
        empty=None,
        tags=[[1, 2]] * ROWS,
        income=rng.choice(10**6, ROWS, replace=False),
        store_id=rng.integers(0, 8, ROWS),
    ).reset_index(names="Unnamed: 0")
    facts, _ = read(table, id="key", weight="w")
    assert [feature.name for feature in facts.features] == ["income", "store_id"]
    assert facts.not_features == {
        "Unnamed: 0": "row_number",
        "y": "truth",
        "p": "model",
        "key": "id",
        "w": "design",
        "serial": "id",
        "customer_id": "id",
        "note": "free_text",
        "opened": "dates",
        "version": "constant",
        "empty": "blank",
        "tags": "nested",
    }


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        ("Y", "is the truth"),
        ("p", "a model's own column"),
        ("note", "ids or free text"),
        ("tags", "lists, objects"),
        ("price", "data.decimal"),
        ("balance", "plain numbers"),
        ("agee", 'Did you mean "age"'),
    ],
)
def test_a_listed_column_that_cannot_be_a_feature_is_refused(column, cause):
    table = frame(note=[f"n{n}" for n in range(ROWS)], tags=[[1]] * ROWS, price="1,234", age=3)
    table["balance"] = [f"({n}.50)" if n % 70 == 0 else f"{n}.25" for n in range(ROWS)]
    with pytest.raises(ReportgenError, match=cause):
        read(table, ["age", column])


def test_a_field_of_a_nested_column_can_be_listed():
    table = frame(20, meta=[{"lang": "en"}, {"lang": "fr"}] * 10)
    assert [found.label for found in read(table, ["meta.lang"])[1]["meta.lang"]] == ["en", "fr"] * 10


def test_too_many_columns_are_refused():
    with pytest.raises(ReportgenError, match="the limit is 1,000"):
        read(pa.table({**scored(10), **{f"x{n}": range(10) for n in range(1001)}}))


def test_features_change_no_estimate():
    table = mixed_bag().assign(odd=["inf", "?", None] * (ROWS // 3))
    plain, with_features = (results(binary(**settings), table) for settings in ({}, {"features": "all"}))
    assert with_features["metrics"] == plain["metrics"]


def test_samples_share_the_first_ones_bins_and_tell_a_new_category_apart():
    later = np.arange(ROWS) >= ROWS // 2
    table = frame(
        split=np.where(later, "test", "train"),
        x=np.linspace(0.01, 200, ROWS),
        channel=np.where(later & (np.arange(ROWS) % 2 == 0), "app", "web"),
    )
    samples = [{"name": name, "where": {"split": name}} for name in ("train", "test")]
    config = load_config(binary(features="all", samples=samples))
    with open_samples(config, task_named("binary").data, table) as data:
        first, last = (dataset.facts.features for dataset in data.datasets)
    assert first == last
    assert first[0].binning.cuts == tuple(range(10, 100, 10))
    assert first[1].binning.categories == ("app", "web")


def test_features_follow_their_rows_through_exclusions_and_a_join(tmp_path):
    table = mixed_bag().assign(key=range(ROWS))
    table.loc[::7, "y"] = np.nan
    table[["key", "p"]][::-2].to_csv(tmp_path / "own.csv", index=False)
    models = [{"score": "p", "data": str(tmp_path / "own.csv")}]
    _, bins = read(table.drop(columns="p"), ["children"], id="key", models=models)
    assert [found.value for found in bins["children"]] == list(table[1::2].dropna(subset="y").children)


def test_rows_lead_back_to_their_cells_and_to_other_bins():
    table = mixed_bag()
    table.loc[0, "y"] = np.nan
    other = Feature.of("age", Binning(numeric=True, cuts=(50,)))
    with open_data(load_config(binary(features="all")), table) as dataset:
        rows = dataset.aggregate(lambda rows: rows)
    assert rows.as_read.at(np.array([8, 2])).features["age"].cells() == list(table.age[[9, 3]])
    assert list(rows.as_read.codes(other)) == list(table.age[1:] >= 50)


def test_a_sample_of_streamed_rows_stays_small_and_stands_for_all(tmp_path, monkeypatch):
    monkeypatch.setattr(passes, "HELD_LINES", 10)
    monkeypatch.setattr(subsample, "MOST_LINES", 2000)
    for part in range(12):
        frame(1000, x=np.linspace(part, part + 1, 1000)).to_parquet(tmp_path / f"{part}.parquet")
    facts, _ = read(data=str(tmp_path))
    assert np.allclose(facts.features[0].binning.cuts, np.arange(1, 10) * 1.2, atol=0.6)


def test_the_samples_of_unequal_parts_add_up_to_a_fair_one(monkeypatch):
    monkeypatch.setattr(subsample, "MOST_LINES", 2000)
    config, total = load_config(binary(features="all")), None
    for part, rows in enumerate([20_000, 5000, 5000]):
        values = as_values(pa.array(part + np.random.default_rng(part).random(rows)), lambda: ".")
        chunk = Chunk(rows, {}, {}, {}, cell=lambda row, column: "", features={"x": values})
        travelling = pickle.dumps(subsample.Subsample.of(chunk, config).for_one_of(4))
        assert len(travelling) < 20_000  # of 1,000 numbers and their ranks
        total = add(total, pickle.loads(travelling))
    drawn = total.rows(config)
    assert drawn.cases_in_data.sum() == pytest.approx(30_000, rel=0.1)
    assert np.mean(drawn.chunks[0].features["x"].numbers < 1) == pytest.approx(2 / 3, abs=0.05)
