"""`features` in the Python calls: what is searched, and what must not break a call."""

import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import reportgen
from reportgen import ReportgenError
from tests.support import page_text, scored

ROWS = 200
Y, P = scored(ROWS).values()
RNG = np.random.default_rng(1)
X = pd.DataFrame({"age": RNG.integers(18, 80, ROWS), "channel": RNG.choice(["app", "web"], ROWS)})
QUICK = {"intervals": {"replicates": 0}}


class Model:
    classes_ = (0, 1)

    def predict_proba(self, _):
        return np.column_stack([1 - P, P])


def names(result):
    return [feature.name for feature in result._report.evaluation.facts.features]


def of_predictions(features, truth=Y, predictions=P, **settings):
    return names(reportgen.from_predictions(truth, predictions, features=features, **QUICK, **settings))


def of_inputs(inputs, **settings):
    return names(reportgen.from_estimators(Model(), inputs, Y, **QUICK, **settings))


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_a_tables_columns_are_the_features(kind):
    assert of_predictions(kind(X)) == of_inputs(kind(X)) == ["age", "channel"]


def test_an_arrays_columns_are_numbered():
    array = RNG.normal(size=(ROWS, 2))
    assert of_predictions(array) == of_inputs(array) == ["x0", "x1"]
    assert of_predictions(X["age"]) == ["age"]
    errors = reportgen.from_predictions(Y, P, features=array, **QUICK).errors()
    assert errors["x1"].tolist() == array[errors.index, 1].tolist()


def test_names_choose_among_the_columns_at_hand_and_false_turns_it_off():
    assert of_inputs(X, features=["channel"]) == of_predictions(["channel"], data=X) == ["channel"]
    assert of_inputs(X, features=X.columns) == of_predictions("all", data=X) == ["age", "channel"]
    assert of_inputs(X, features=False, slices="channel") == of_inputs(X, features=[]) == []
    assert of_predictions(None, data=X, slices="channel") == []
    with pytest.raises(ReportgenError, match="no table of them"):
        of_predictions("all")
    with pytest.raises(ReportgenError, match='Did you mean "channel"'):
        of_inputs(X, features=["chanel"])


def test_a_table_of_features_stands_in_for_encoded_inputs_which_can_still_be_named():
    assert of_inputs(pd.get_dummies(X), features=X, slices="channel_app", weight=X["age"] + 1.5) == list(X)


def test_the_truth_and_the_models_outputs_are_never_features():
    held = X.assign(
        y=Y.astype(bool), b=P.astype(np.float32), c=1 - P, label=pd.Categorical(Y), y_pred=P > 0.5
    )
    assert of_predictions(held) == list(X)
    assert of_inputs(held.drop(columns="y_pred")) == of_inputs(held, features=[*X, "y", "b"]) == list(X)
    words = X.assign(status=np.where(Y, "fraud", "ok"))
    assert of_predictions(words, words["status"] == "fraud") == list(X)
    assert of_predictions(words, words["status"], positive="fraud") == list(X)


def test_a_copy_of_the_truth_under_another_name_is_a_leak():
    found = reportgen.from_predictions(Y, P, features=X.assign(refunded=Y), **QUICK).to_dict()["findings"]
    assert [one["about"] for one in found if one["code"] == "likely_leak"] == [["refunded"]]


def test_a_feature_that_starts_as_the_truth_does_is_kept():
    assert of_predictions(pd.DataFrame({"nearly": np.append(Y[:-1], 1 - Y[-1])})) == ["nearly"]


@pytest.mark.parametrize(
    "inputs",
    [
        sparse.eye(ROWS, format="csr"),
        np.zeros((ROWS, 8, 8)),
        RNG.random((ROWS, 64)),
        pd.DataFrame(RNG.random((ROWS, 201))).add_prefix("embedding"),
        [f"text {n}" for n in range(ROWS)],
        pd.Series([f"text {n}" for n in range(ROWS)]),
        pd.DataFrame({"text": ["word " * 100] * ROWS, "image": list(np.zeros((ROWS, 8, 8)))}),
        pd.DataFrame.sparse.from_spmatrix(sparse.eye(ROWS, 5)),
    ],
    ids=["sparse", "images", "pixels", "embeddings", "list", "series", "documents", "sparse frame"],
)
def test_inputs_that_are_no_ordinary_table_are_not_read(inputs):
    result = reportgen.from_estimators(Model(), inputs, Y, **QUICK)
    assert "features" not in result.to_dict()["provenance"]["config"]


def test_no_column_of_the_inputs_fails_a_call():
    steps = np.arange(ROWS)
    odd = X.assign(
        id=steps,
        note=[f"note {n}" for n in steps],
        when=pd.date_range("2026-01-01", periods=ROWS, tz="Europe/Oslo"),
        month=pd.period_range("2026-01", periods=2, freq="M").repeat(ROWS // 2),
        waited=pd.to_timedelta(steps % 3, "D"),
        clock=[datetime.time(n % 3) for n in steps],
        band=pd.cut(X["age"], 3),
        span=pd.cut(X["age"], 3).astype("interval"),
        ratio=np.where(steps % 9, RNG.random(ROWS), np.inf),
        huge=[10**30 + n % 2 for n in range(ROWS)],
        money=[decimal.Decimal(n % 4) for n in range(ROWS)],
        mixed=[1, "a", None, 2.5] * (ROWS // 4),
        late_list=["a"] * (ROWS - 1) + [[1]],
        wave=steps * 1j,
        half=np.float16(steps % 5),
        blank=None,
        nullable=pd.array([1, None] * (ROWS // 2), "Int64"),
        **{" ": 1, "Age": steps % 7, "a.b[0]": steps % 2, "${HOME}": steps % 3},
    )
    twice = pd.DataFrame(np.ones((ROWS, 2)), columns=["twice", "twice"])
    result = reportgen.from_estimators(Model(), pd.concat([odd, twice], axis=1), Y, **QUICK)
    assert {"age", "channel", "band", "ratio", "mixed", "nullable"} <= set(names(result))
    assert not {"id", "note", "when", "wave", "blank", "twice"} & set(names(result))
    assert len(result.errors(3)) == 3


def test_a_table_of_no_features_still_gives_a_page():
    result = reportgen.from_estimators(
        Model(), pd.DataFrame({"id": [f"n{n}" for n in range(ROWS)]}), Y, **QUICK
    )
    assert names(result) == [] and "ROC AUC" in page_text(result)


def test_a_table_over_the_limit_is_only_looked_up_in():
    wide = pd.DataFrame(np.tile(np.arange(ROWS)[:, None] % 2, 1001)).add_prefix("c")
    with pytest.warns(UserWarning, match="1,001 columns, and the limit is 1,000") as warned:
        assert of_predictions(wide, slices="c7") == []
    assert warned[0].filename == __file__


def test_segments_and_stability_are_tables_that_have_their_columns_even_when_empty():
    truth, score = scored(4000, separation=2).values()
    late = np.arange(4000) >= 1000
    cases = pd.DataFrame(
        {"channel": np.where(np.arange(4000) % 6, "web", "app"), "age": RNG.normal(40, 9, 4000) + 15 * late}
    )
    score = np.where(cases["channel"] == "app", 1 - score, score)
    samples = [{"name": "Then", "where": ~late}, {"name": "Now", "where": late}]
    result = reportgen.from_predictions(truth, score, features=cases, samples=samples, **QUICK)
    assert result.segments.loc[0, ["columns", "rows"]].tolist() == [["channel"], 500]
    psi = result.stability.set_index("column")["psi"]
    assert psi["age"] > 1 and psi["channel"] < 0.01
    plain = reportgen.from_predictions(Y, P, **QUICK)
    assert plain.segments.empty and list(plain.segments) == list(result.segments)
    assert plain.stability.empty and list(plain.stability) == list(result.stability)


def test_the_readers_words_and_the_authors_go_by_keyword(tmp_path):
    (tmp_path / "scope.md").write_text("Only cards are in scope.")
    result = reportgen.from_predictions(
        Y,
        P,
        terms={"row": "patient"},
        headline=["gini", "ks"],
        about={"opinion": "Fit for use", "actions": [{"action": "Refit", "due": datetime.date(2027, 6, 30)}]},
        output={"own_sections": [{"title": "Scope", "markdown": tmp_path / "scope.md"}]},
        **QUICK,
    )
    text = page_text(result)
    assert all(
        words in text for words in ("200 patients", "Fit for use", "Refit", "Only cards are in scope.")
    )
    assert result.to_dict()["provenance"]["config"]["headline"] == ["gini", "ks"]


def test_every_column_that_is_left_out_is_reported():
    odd = X.assign(score=RNG.random(ROWS), twin=1 - P, label=Y, essay="word " * 100, tags=[[1]] * ROWS)
    result = reportgen.from_predictions(Y, P, features=odd, **QUICK)
    expected = {"score": "model", "twin": "model", "label": "truth", "essay": "free_text", "tags": "nested"}
    assert result.to_dict()["not_features"] == expected
    assert "“score” and “twin” (model output)" in page_text(result)
    alone = reportgen.from_predictions(Y, P, features=odd[["score"]], **QUICK)
    assert alone.to_dict()["not_features"] == {"score": "model"}


def test_a_sparse_column_is_described_as_a_dense_one_is():
    dense, thin = (pd.get_dummies(X, sparse=is_sparse, dtype=float) for is_sparse in (False, True))
    of_dense, of_thin = (reportgen.from_estimators(Model(), one, Y, **QUICK) for one in (dense, thin))
    assert names(of_thin) == ["age", "channel_app", "channel_web"]
    assert of_thin.to_dict()["cohorts"] == of_dense.to_dict()["cohorts"]
    assert set(of_thin.errors()["channel_app"]) == {0, 1}


def test_durations_are_not_read_as_numbers_without_a_unit():
    waiting = X.assign(waited=pd.to_timedelta(X["age"], "D"))
    found = reportgen.from_predictions(Y, P, features=waiting, **QUICK).to_dict()
    assert found["not_features"] == {"waited": "durations"}
    with pytest.raises(ReportgenError, match="a number of days or seconds"):
        of_predictions(["waited"], data=waiting)
