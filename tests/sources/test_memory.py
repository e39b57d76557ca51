from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from reportgen.errors import ReportgenError
from reportgen.sources import Need, open_table
from tests.sources.support import NEEDS, TABLE, batches_of, read_table

TABLES = {
    "pandas": lambda: pd.DataFrame(TABLE),
    "objects": lambda: pd.DataFrame({**TABLE, "odd": [object(), {1}, 2]}, dtype=object),
    "nullable": lambda: pd.DataFrame(TABLE).convert_dtypes(),
    "backed by Arrow": lambda: pd.DataFrame(TABLE).convert_dtypes(dtype_backend="pyarrow"),
    "categories": lambda: pd.DataFrame(TABLE).astype("category"),
    "index": lambda: pd.DataFrame(TABLE).set_index("sex"),
    "index and column": lambda: pd.DataFrame(TABLE).set_index(["sex", "score"], drop=False),
    "mixed": lambda: pd.DataFrame({**TABLE, "score": [np.float32(0.85), "12,5%", 0.07]}),
    "Polars": lambda: pl.DataFrame(TABLE),
    "Polars categories": lambda: pl.DataFrame(TABLE).cast({"sex": pl.Categorical}),
    "lazy Polars": lambda: pl.LazyFrame(TABLE),
    "Arrow": lambda: pa.table(TABLE),
    "Arrow in pieces": lambda: pa.concat_tables([pa.table(TABLE)[:1], pa.table(TABLE)[1:]]),
    "Arrow batch": lambda: pa.record_batch(TABLE),
    "Arrow views": lambda: pa.table({**TABLE, "sex": pa.array(TABLE["sex"], pa.string_view())}),
}


def sha256(table):
    with open_table(table, NEEDS) as opened:
        return opened.fingerprint().sha256


@pytest.mark.parametrize("kind", TABLES)
def test_every_kind_of_table_gives_the_same_rows_and_fingerprint(kind):
    assert read_table(TABLES[kind]()) == TABLE
    assert sha256(TABLES[kind]()) == sha256(pa.table(TABLE))


def test_the_fingerprint_follows_the_content():
    changes = [{}, {"score": [0.85, 0.125, 0.08]}, {"sex": ["femalem", "ale", "male"]}, {"sex": [None] * 3}]
    assert len({sha256(pa.table(TABLE | change)) for change in changes}) == len(changes)


def test_odd_columns_as_labels():
    frame = pd.DataFrame(
        {
            0: [1, 1.0, "1", True, pd.NA],
            1: [date(2024, 1, 2), datetime(2024, 1, 2, 3), pd.NaT, np.nan, 2**70],
            2: pd.period_range("2024-01", periods=5, freq="M"),
            3: pd.cut([1, 1, 3, 3, 9], [0.5, 2.5, 4.5]),
            4: pd.array([1, None, 0, 0, 1], "Int64"),
        }
    )
    before = frame.copy()
    assert read_table(frame, [Need(str(name), "label", "") for name in frame]) == {
        "0": ["1", "1", "1", "true", None],
        "1": ["2024-01-02", "2024-01-02T03:00:00", None, None, "1180591620717411303424"],
        "2": ["2024-01", "2024-02", "2024-03", "2024-04", "2024-05"],
        "3": ["(0.5, 2.5]", "(0.5, 2.5]", "(2.5, 4.5]", "(2.5, 4.5]", None],
        "4": ["1", None, "0", "0", "1"],
    }
    pd.testing.assert_frame_equal(frame, before)


def test_an_unused_category_is_no_label():
    frame = pd.DataFrame({**TABLE, "sex": pd.Categorical(TABLE["sex"], ["other", "male", "female"])})
    with open_table(frame, NEEDS) as opened:
        assert batches_of(opened)[0].labels["sex"].dictionary.to_pylist() == ["female", "male"]


def test_a_batch_cannot_write_to_the_callers_table():
    frame = pd.DataFrame(TABLE)
    with open_table(frame, NEEDS) as opened, pytest.raises(ValueError, match="read-only"):
        batches_of(opened)[0].numbers["score"][0] = 0


@pytest.mark.parametrize(
    ("table", "phrase"),
    [
        ([1, 2], "not list"),
        (pd.Series([1]), "not Series"),
        (pa.table({**TABLE, "score": ["1", "x", "2"]}), 'the table, row 2: column "score": "x"'),
        (pd.DataFrame([[1, 2, "a"]], columns=["score", "score", "sex"]), "repeated"),
    ],
)
def test_faults(table, phrase):
    with pytest.raises(ReportgenError, match=phrase):
        read_table(table)


@pytest.mark.parametrize("labels", [["1", "0", " ", "1"], ["", "10", "1"], ["é", ""], ["1", None]])
def test_short_labels(labels):
    table = pa.table({"sex": ["skipped", *labels], "score": range(len(labels) + 1)})[1:]
    assert read_table(table)["sex"] == [(label or "").strip() or None for label in labels]
