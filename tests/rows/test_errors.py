"""`result.errors` and `result.disagreements`: which rows, in what order, and with what values."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import LinearRegression

import reportgen
from reportgen import ReportgenError
from tests.support import binary, regression, scored

QUICK = {"intervals": {"replicates": 0}}


def customers(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(scored(rows, seed=seed))
    frame["q"] = np.clip(frame["p"] + rng.normal(0, 0.2, rows), 0.01, 0.99)
    frame["day"] = rng.choice(["mon", "tue", "wed"], rows)
    frame["age"] = rng.integers(18, 80, rows)
    return frame.set_axis([f"c{n}" for n in rng.permutation(rows)])


def run(frame, config=binary, **settings):
    return reportgen.evaluate(config(**QUICK, **settings), frame)


def worst_first(frame, flagged):
    return list((frame["p"] - frame["y"]).abs()[flagged != frame["y"]].sort_values(ascending=False).index)


def test_the_most_confident_mistakes_keep_the_callers_index_and_values():
    frame = customers().astype({"day": "category", "y": bool})
    frame.loc[frame.index[::7], "p"] = np.nan
    result = run(frame, labels={"positive": True}, thresholds=[0.3], features=["day", "age"])
    errors, used = result.errors(20), frame.dropna()
    assert list(errors.index) == worst_first(used, used["p"] >= 0.3)[:20]
    assert list(errors.columns) == ["y", "predicted", "p", "day", "age"]
    pd.testing.assert_frame_equal(
        errors.drop(columns="predicted"), frame.loc[errors.index, ["y", "p", "day", "age"]]
    )
    assert errors["predicted"].dtype == bool and (errors["predicted"] != errors["y"]).all()


def test_a_wholly_blank_row_shifts_no_label():
    frame = customers(60)[["y", "p"]].astype(float)
    frame.iloc[:5] = np.nan
    used = frame.dropna()
    assert list(run(frame, thresholds=[0.5]).errors(None).index) == worst_first(used, used["p"] >= 0.5)


@pytest.mark.parametrize(
    "use_case",
    [{"threshold": 0.15}, {"at_least": {"recall": 0.9}}, {"costs": {"fp": 1, "fn": 9}}],
)
def test_a_mistake_is_judged_at_the_first_use_case(use_case):
    frame = customers()
    result = run(frame, use_cases=[{"name": "First", **use_case}, {"name": "Other", "threshold": 0.9}])
    choice = result.to_dict()["use_cases"][0]
    errors = result.errors(None)
    assert list(errors.index) == worst_first(frame, frame["p"] >= choice["threshold"])
    assert len(errors) == choice["counts"]["fp"] + choice["counts"]["fn"]


def test_a_mistake_is_judged_at_the_threshold_that_stands_in_for_a_useless_default():
    frame = pd.DataFrame(scored(3000, separation=1, prevalence=0.03))
    result = run(frame)
    leading = result._report.review.of_task.headline
    assert leading.threshold < 0.2
    assert result.errors(None)["y"].value_counts().to_dict() == {0: leading.fp, 1: leading.fn}


def test_a_queue_flags_the_top_of_each_day():
    frame = customers()
    result = run(frame, use_cases=[{"name": "Queue", "top": 10, "per": "day"}])
    flagged = frame.groupby("day")["p"].rank(ascending=False) <= 10
    assert list(result.errors(None).index) == worst_first(frame, flagged)


def test_rows_that_share_a_queues_last_place_come_last_with_no_class():
    frame = pd.DataFrame({"y": [1, 0, 0, 1, 1, 0], "p": [0.5, 0.5, 0.9, 0.1, 0.95, 0.2]})
    errors = run(frame, use_cases=[{"name": "Queue", "top": 3}]).errors()
    assert list(errors.index) == [2, 3, 0, 1]
    assert errors["predicted"].isna().tolist() == [False, False, True, True]


def test_points_where_lower_is_riskier_stay_points():
    frame = pd.DataFrame(
        {"y": ["bad", "good", "bad", "good", "good", "bad"], "p": [500, 600, 790, 420, 700, 601]}
    )
    models = [{"score": "p", "direction": "lower"}]
    errors = run(frame, labels={"positive": "bad"}, models=models, thresholds=[600]).errors(None)
    assert errors["p"].tolist() == [790, 420, 601, 600]
    assert errors["predicted"].to_dict() == {1: "bad", 2: "good", 3: "bad", 5: "good"}


def test_logits_stay_logits():
    frame = pd.DataFrame({"y": [0, 1, 0, 1, 0, 1], "p": [3.0, -4.0, -0.5, 0.1, -2.0, -1.5]})
    errors = run(frame, models=[{"score": "p", "logits": True}], thresholds=[0.3]).errors()
    assert errors["p"].tolist() == [-4.0, 3.0, -1.5, -0.5]


def test_a_float32_score_meets_its_threshold():
    frame = pd.DataFrame({"y": [0, 1, 0, 1], "p": np.float32([0.7, 0.7, 0.1, 0.9])})
    assert list(run(frame, thresholds=[0.7]).errors().index) == [0]


def test_a_model_of_labels_is_listed_in_the_datas_order_and_its_own_spelling():
    frame = pd.DataFrame({"y": ["ham", "spam", "spam", "ham"], "said": ["L1", "L1", "L0", "L0"]})
    models = [{"prediction": "said", "map": {"L0": "ham", "L1": "spam"}}]
    errors = run(frame, labels={"positive": "spam"}, models=models).errors()
    assert errors.to_dict("index") == {
        0: {"y": "ham", "predicted": "spam", "said": "L1"},
        2: {"y": "spam", "predicted": "ham", "said": "L0"},
    }


def test_multiclass_mistakes_go_by_the_probability_of_the_wrong_class():
    rng = np.random.default_rng(0)
    scores, truth = rng.dirichlet([1, 1, 1], 90), pd.Series(rng.choice([10, 20, 30], 90), range(500, 590))
    rival = rng.choice([10, 20, 30], 90)
    result = reportgen.from_predictions(truth, {"net": scores, "rule": rival}, **QUICK)
    predicted = pd.Series(np.array([10, 20, 30])[scores.argmax(1)], truth.index)
    sureness = pd.Series(scores.max(1), truth.index)[predicted != truth]
    errors = result.errors(7)
    assert list(errors.index) == list(sureness.nlargest(7).index)
    assert errors["predicted"].equals(predicted[errors.index])
    assert list(result.errors(None, model="rule").index) == list(truth.index[rival != truth])
    only_one = (predicted == truth) != (rival == truth)
    assert set(result.disagreements("rule").index) == set(truth.index[only_one])


def test_a_regression_lists_its_largest_errors_and_is_right_within_its_mean_error():
    frame = pd.DataFrame({"y": [10, 20, 30, 40, 50], "p": [10, 26, 29, 32, 50], "q": [19, 21, 30, 60, 54]})
    result = run(frame, regression, models=[{"prediction": "p"}, {"prediction": "q"}])
    assert result.errors()["error"].to_dict() == {3: -8, 1: 6, 2: -1}
    split = result.disagreements("q")  # the mean absolute error is 3
    assert list(split["right"].items()) == [(0, "p"), (1, "q"), (4, "p")]
    assert split["q: error"].tolist() == [9, 1, 4]


def test_disagreements_are_those_that_the_report_counts():
    frame = customers()
    use_cases = [{"name": "Triage", "at_least": {"recall": 0.9}}]
    result = run(frame, models=[{"score": "p"}, {"score": "q"}], use_cases=use_cases)
    ours, theirs = (choice["threshold"] for choice in result.to_dict()["use_cases"])
    is_right = (frame["p"] >= ours) == frame["y"]
    expected = is_right[is_right != ((frame["q"] >= theirs) == frame["y"])].map({True: "p", False: "q"})
    split = result.disagreements("q")
    assert split["right"].to_dict() == expected.to_dict()
    (counted,) = [found for found in result.to_dict()["agreements"] if found["use_case"] == "Triage"]
    assert split["right"].value_counts().to_dict() == {
        "p": counted["only_model"],
        "q": counted["only_versus"],
    }
    assert result.disagreements(n=3).equals(split.head(3))


def test_only_the_judged_sample_is_listed_at_the_threshold_chosen_before_it():
    frame = customers().assign(split=["train", "test"] * 150)
    samples = [{"name": name, "where": {"split": name}} for name in ("train", "test")]
    result = run(frame, samples=samples, use_cases=[{"name": "Triage", "at_least": {"recall": 0.9}}])
    test = frame[frame["split"] == "test"]
    flagged = test["p"] >= result.to_dict()["use_cases"][0]["threshold"]
    assert list(result.errors(None).index) == worst_first(test, flagged)


def test_a_fitted_model_is_listed_on_the_rows_that_it_was_not_fitted_on():
    frame = customers(80).assign(split=["train", "test"] * 40)
    samples = [{"name": name, "where": {"split": name}} for name in ("train", "test")]
    result = run(frame, regression, truth="p", models=[{"name": "ols", "fit": "~ q"}], samples=samples)
    train, test = frame[::2], frame[1::2]
    expected = LinearRegression().fit(train[["q"]], train["p"]).predict(test[["q"]]) - test["p"]
    errors = result.errors(5)
    assert list(errors.index) == list(expected.abs().nlargest(5).index)
    np.testing.assert_allclose(errors["ols"] - errors["p"], expected[errors.index])


def test_a_line_that_stands_for_many_cases_is_listed_once_with_its_count():
    frame = pd.DataFrame({"y": [0, 0, 1, 1, 0], "p": [0.1, 0.8, 0.1, 0.9, 0.99], "n": [50, 7, 3, 40, 0]})
    assert list(run(frame, count="n", thresholds=[0.5]).errors()["n"].items()) == [(2, 3), (1, 7)]


@pytest.mark.parametrize("kind", [pa.table, pl.DataFrame, pl.LazyFrame])
def test_a_table_without_an_index_gives_positions(kind):
    errors = run(kind({"y": [0, 1, 1, 0], "p": [0.1, 0.3, 0.9, 0.8]}), thresholds=[0.5]).errors()
    assert list(errors["p"].items()) == [(3, 0.8), (1, 0.3)]


def test_a_repeated_or_many_levelled_index_is_kept():
    index = pd.MultiIndex.from_tuples([("a", 1), ("a", 1), ("b", 2), ("b", 2)], names=["site", None])
    truth = pd.Series([0, 1, 1, 0], index)
    errors = reportgen.from_predictions(truth, [0.1, 0.3, 0.9, 0.8], thresholds=[0.5], **QUICK).errors()
    assert errors.index.equals(index[[3, 1]]) and errors["truth"].tolist() == [0, 1]


def test_an_id_in_the_index_is_not_repeated_as_a_column():
    errors = run(customers(60).rename_axis("id"), id="id").errors()
    assert list(errors.reset_index().columns) == ["id", "y", "predicted", "p"]


def test_a_list_of_logits_is_listed_item_by_item():
    frame = pd.DataFrame({"y": ["a", "b", "c"], "z": [[0.0, 2.0, 1.0], [0.0, 5.0, 1.0], [9.0, 1.0, 2.0]]})
    config = {"task": "multiclass", "truth": "y", "labels": {"classes": ["a", "b", "c"]}, **QUICK}
    for model in ({"scores": "z", "logits": True}, {"scores": "z"}):
        errors = reportgen.evaluate({**config, "models": [model]}, frame).errors()
        assert list(errors.columns) == ["y", "predicted", "z[0]", "z[1]", "z[2]"]
        assert errors.to_numpy().tolist() == [["c", "a", 9, 1, 2], ["a", "b", 0, 2, 1]]


def test_a_model_without_a_mistake_gives_the_columns_and_no_row():
    errors = run(pd.DataFrame({"y": [0, 1], "p": [0.1, 0.9]})).errors()
    assert errors.empty and list(errors.columns) == ["y", "predicted", "p"]


def test_a_column_of_the_data_keeps_its_name_beside_ours():
    frame = pd.DataFrame({"y": [0, 1, 1], "predicted": [0.7, 0.9, 0.8]})
    errors = run(frame, models=[{"score": "predicted"}], thresholds=[0.5]).errors()
    assert errors.to_dict("records") == [{"y": 0, "predicted (2)": 1, "predicted": 0.7}]


def test_wrong_arguments_say_what_to_give():
    one = run(customers(40))
    two = run(customers(40), models=[{"name": "gbm", "score": "p"}, {"name": "forest", "score": "q"}])
    for call, message in [
        (lambda: one.errors(0), "n: expected a number of rows from 1"),
        (lambda: one.errors("gbm"), "n: expected"),
        (one.disagreements, "this report has one model"),
        (lambda: two.disagreements("forrest"), 'Did you mean "forest"'),
        (lambda: two.disagreements("gbm"), "is the model under review"),
    ]:
        with pytest.raises(ReportgenError, match=message):
            call()
