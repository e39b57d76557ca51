"""Real fitted models, against what scikit-learn computes from their outputs."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from lightgbm import Dataset, LGBMClassifier, train
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import IsolationForest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier, train_test_split
from sklearn.multiclass import OutputCodeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeRegressor

import reportgen
from reportgen import ReportgenError
from tests.support import value

RNG = np.random.default_rng(1)
ROWS = pd.DataFrame(RNG.normal(size=(400, 2)), columns=["a", "b"]).assign(
    channel=RNG.choice(["app", "web"], 400), noise=RNG.normal(size=400)
)
RISK = ROWS["a"] + ROWS["b"] + ROWS["noise"]
ROWS["status"] = np.where(RISK > 0.8, "fraud", "ok")
ROWS["grade"] = pd.cut(RISK, [-np.inf, -1, 1, np.inf], labels=["low", "mid", "high"]).astype(str)
ROWS["claims"] = RISK.round().clip(0).astype(int)
TRAIN, TEST = train_test_split(ROWS, test_size=0.5, random_state=0)
X, X_TRAIN = TEST[["a", "b"]], TRAIN[["a", "b"]]
FRAUD = TEST["status"] == "fraud"
SMALL = {"verbose": -1, "n_jobs": 1}


def report(estimators, inputs, truth, **settings):
    return reportgen.from_estimators(estimators, inputs, truth, intervals={"replicates": 0}, **settings)


def test_a_pipeline_and_lightgbm_on_string_classes():
    columns = ["a", "b", "channel"]
    encoder = make_column_transformer((OneHotEncoder(), ["channel"]), remainder="passthrough")
    inputs, fitted_on = (rows[columns].astype({"channel": "category"}) for rows in (TEST, TRAIN))
    models = {
        "lr": make_pipeline(encoder, LogisticRegression()).fit(fitted_on, TRAIN["status"]),
        "gbm": LGBMClassifier(n_estimators=10, **SMALL).fit(fitted_on, TRAIN["status"]),
    }
    result = report(models, inputs, TEST["status"], positive="fraud", thresholds=[0.1], slices=["channel"])
    found, app = result.flat_metrics(), TEST["channel"] == "app"
    for name, model in models.items():
        fraud = model.predict_proba(inputs)[:, 0]
        assert found[f"{name}/log_loss"] == pytest.approx(metrics.log_loss(FRAUD, fraud))
        assert found[f"{name}/0.1/precision"] == pytest.approx(metrics.precision_score(FRAUD, fraud >= 0.1))
        in_app = value(result.to_dict(), "roc_auc", model=name, group="app")
        assert in_app == pytest.approx(metrics.roc_auc_score(FRAUD[app], fraud[app]))


def test_a_booster_gives_its_probabilities_through_predict():
    booster = train({"objective": "binary", **SMALL}, Dataset(X_TRAIN, TRAIN["status"] == "fraud"), 5)
    found = report(booster, X, FRAUD).flat_metrics()
    assert found["Booster/brier"] == pytest.approx(metrics.brier_score_loss(FRAUD, booster.predict(X)))


@pytest.mark.parametrize("method", ["predict", "predict_proba", "decision_function"])
def test_one_score_from_a_model_without_classes_is_never_taken_for_the_first_class(method):
    risk = (X["a"] + X["b"]).rank(pct=True)
    models = {"m": SimpleNamespace(**{method: lambda rows: risk})}
    for truth, positive in [(FRAUD.astype(int), 0), (TEST["status"], "fraud")]:
        with pytest.raises(ReportgenError, match="has no `classes_`"):
            report(models, X, truth, positive=positive)
    found = report(models, X, TEST["status"], positive="fraud", classes=["ok", "fraud"]).flat_metrics()
    assert found["m/roc_auc"] == pytest.approx(metrics.roc_auc_score(FRAUD, risk))


@pytest.mark.parametrize("positive", ["fraud", "ok"])
def test_a_decision_function_is_cut_at_zero_and_is_no_probability(positive):
    svm = LinearSVC().fit(X_TRAIN, TRAIN["status"])
    lr = LogisticRegression().fit(X_TRAIN, TRAIN["status"])
    found = report({"svm": svm, "lr": lr}, X, TEST["status"], positive=positive, thresholds=[0.1])
    found = found.flat_metrics()
    assert found["svm/roc_auc"] == pytest.approx(metrics.roc_auc_score(~FRAUD, svm.decision_function(X)))
    assert found["svm/0/f1"] == pytest.approx(
        metrics.f1_score(TEST["status"], svm.predict(X), pos_label=positive)
    )
    assert "lr/0.1/f1" in found


def test_margins_between_zero_and_one_are_still_no_probabilities():
    model = SimpleNamespace(classes_=[False, True], decision_function=lambda rows: rows["a"].rank(pct=True))
    found = report({"m": model}, X, FRAUD, thresholds=[0.7]).flat_metrics()
    assert found["m/0.7/recall"] == pytest.approx(metrics.recall_score(FRAUD, X["a"].rank(pct=True) >= 0.7))
    assert "m/brier" not in found


def test_a_model_with_a_threshold_of_its_own_is_also_judged_on_its_decisions():
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.15)
    model.fit(X_TRAIN, TRAIN["status"] == "fraud")
    found = report({"m": model}, X, FRAUD).flat_metrics()
    assert found["m/recall"] == pytest.approx(metrics.recall_score(FRAUD, model.predict(X)))
    assert found["m/recall"] > found["m/0.5/recall"]


@pytest.mark.parametrize(("anomaly", "normal", "positive"), [(1, 0, None), (-1, 1, -1), (-1, 1, 1)])
def test_an_isolation_forest_scores_anomalies_low(anomaly, normal, positive):
    forest = IsolationForest(n_estimators=10, random_state=0).fit(X_TRAIN)
    is_odd = np.hypot(X["a"], X["b"]) > 2
    found = report({"m": forest}, X, np.where(is_odd, anomaly, normal), positive=positive).flat_metrics()
    flagged = forest.predict(X) == -1
    recall = metrics.recall_score(is_odd, flagged, pos_label=positive != 1)
    assert found["m/roc_auc"] == pytest.approx(metrics.roc_auc_score(is_odd, -forest.decision_function(X)))
    assert found["m/roc_auc"] > 0.9
    assert found["m/0/recall"] == pytest.approx(recall)


def test_several_classes_by_each_method_with_one_class_absent_from_the_rows():
    kinds = {"lr": LogisticRegression(), "ridge": RidgeClassifier(), "codes": OutputCodeClassifier(SVC())}
    models = {name: model.fit(X_TRAIN, TRAIN["grade"]) for name, model in kinds.items()}
    rows = TEST[TEST["grade"] != "low"]
    inputs, truth = rows[["a", "b"]], rows["grade"]
    found = report(models, inputs, truth).flat_metrics()
    for name, model in models.items():
        assert found[f"{name}/accuracy"] == pytest.approx(model.score(inputs, truth))
    loss = metrics.log_loss(truth, models["lr"].predict_proba(inputs), labels=models["lr"].classes_)
    assert found["lr/log_loss"] == pytest.approx(loss)
    margin = models["ridge"].decision_function(inputs)[:, 0]
    assert found["ridge/high/roc_auc"] == pytest.approx(metrics.roc_auc_score(truth == "high", margin))


def test_margins_by_pair_of_classes_are_not_taken_for_those_of_the_classes():
    svm = SVC(decision_function_shape="ovo").fit(X_TRAIN, TRAIN["grade"])
    with pytest.warns(UserWarning, match="only `predict` is judged"):
        found = report(svm, X, TEST["grade"]).flat_metrics()
    assert found["SVC/accuracy"] == pytest.approx(svm.score(X, TEST["grade"]))
    assert not [name for name in found if "roc_auc" in name]


def test_a_regressor_that_predicts_whole_numbers_is_a_regressor():
    tree = DecisionTreeRegressor(random_state=0).fit(X_TRAIN.to_numpy(), TRAIN["claims"])
    found = report({"m": tree}, X.to_numpy(), TEST["claims"]).flat_metrics()
    assert found["m/mae"] == pytest.approx(np.abs(tree.predict(X.to_numpy()) - TEST["claims"]).mean())


def test_texts_go_to_the_model_as_they_are_and_features_stand_beside_them():
    texts = TEST["grade"] + " " + TEST["channel"]
    model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(texts, FRAUD)
    found = report(model, texts, FRAUD, features=TEST, weight=None, slices="channel").to_dict()
    assert value(found, "rows_used", group="web") == (TEST["channel"] == "web").sum()
    with pytest.raises(ReportgenError, match="y: its index has the labels of that of X in another order"):
        report(model, texts, FRAUD.sort_index())


def test_a_model_and_a_truth_that_spell_the_classes_differently_are_refused():
    model = LogisticRegression().fit(X_TRAIN, (TRAIN["status"] == "fraud").astype(int))
    with pytest.raises(ReportgenError, match='its classes are "0", "1", and the truth has'):
        report(model, X, TEST["status"], positive="fraud")
    mapped = report({"m": model}, X, TEST["status"], positive="fraud", map={0: "ok", 1: "fraud"})
    expected = metrics.roc_auc_score(FRAUD, model.predict_proba(X)[:, 1])
    assert mapped.flat_metrics()["m/roc_auc"] == pytest.approx(expected)
    counted_from_one = LogisticRegression().fit(X, FRAUD + 1)
    with pytest.raises(ReportgenError, match='its classes are "1", "2", and the truth has'):
        report(counted_from_one, X, FRAUD.astype(int))
    with pytest.raises(ReportgenError, match="Pass arrays to `from_predictions`"):
        report(model.predict(X), X, FRAUD)
    with pytest.raises(ReportgenError, match="Pass a fitted model to `from_estimators`"):
        reportgen.from_predictions(FRAUD, model)
