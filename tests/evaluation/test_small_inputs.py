"""Inputs that can be worked out by hand, of kinds that have tripped other tools."""

import numpy as np
import pytest
from pytest import approx

from reportgen import ReportgenError
from tests.evaluation.cases import class_scores, multiclass
from tests.support import binary, findings, record, regression, results, value

LABELS_ONLY = [{"name": "p", "prediction": "p"}]


def test_named_classes():
    rows = {"y": ["fraud", "ok", "fraud", "ok", "ok"], "p": [0.9, 0.8, 0.6, 0.3, 0.1]}
    found = results(binary(labels={"positive": "fraud"}), rows)
    assert (value(found, "roc_auc"), value(found, "average_precision")) == approx((5 / 6, 5 / 6))


def test_auc_is_never_flipped():
    found = results(binary(), {"y": [1, 1, 0, 0], "p": [0.1, 0.6, 0.5, 0.9]})
    assert value(found, "roc_auc") == 0.25
    assert "scores_inverted" in findings(found)


def test_no_positives():
    found = results(binary(), {"y": [0, 0, 0], "p": [0.1, 0.2, 0.3]})
    assert [value(found, name, threshold=0.2) for name in ("tp", "fp", "tn", "fn")] == [0, 2, 1, 0]
    for name in ("roc_auc", "average_precision"):
        assert value(found, name) is None
        assert record(found["metrics"], name)["undefined"]


def test_losses_with_one_class():
    found = results(binary(), {"y": [1, 1], "p": [0.1, 0.2]})
    assert (value(found, "log_loss"), value(found, "brier")) == approx((1.9560, 0.725), abs=5e-5)


def test_constant_scores():
    found = results(binary(), {"y": [1] + [0] * 9, "p": [0.5] * 10})
    assert (value(found, "average_precision"), value(found, "roc_auc")) == (0.1, 0.5)


def test_threshold_above_every_score():
    found = results(binary(), {"y": [1, 0, 1], "p": [0.1, 0.2, 0.3]})
    figures = [value(found, name, threshold=0.8) for name in ("precision", "mcc", "recall", "f1")]
    assert figures == [None, None, 0, 0]


def test_infinite_score(tmp_path):
    (tmp_path / "rows.csv").write_text("y,p\n0,.2\n1,.7\n1,inf\n")
    with pytest.raises(ReportgenError, match=r'rows\.csv:4.*"?p"?'):
        results(binary(data=str(tmp_path / "rows.csv")))


@pytest.mark.parametrize("scale", [10_000, 10**13])
def test_large_counts_do_not_overflow(scale):
    rows = {"y": [1, 0, 0, 1], "p": [1, 0, 1, 0], "n": np.array([9, 9, 1, 1]) * scale}
    found = results(binary(models=LABELS_ONLY, count="n"), rows)
    assert (value(found, "mcc"), value(found, "kappa")) == approx((0.8, 0.8))


def test_single_precision_score_meets_its_threshold():
    found = results(binary(thresholds=[0.7]), {"y": [1, 0], "p": np.array([0.7, 0.1], np.float32)})
    assert value(found, "tp", threshold=0.7) == 1


def test_log_loss_is_clipped():
    found = results(binary(), {"y": [1, 0], "p": [0.0, 0.0]})
    assert value(found, "log_loss") == approx(52 * np.log(2) / 2)


def test_an_interval_without_width_is_not_estimable():
    found = results(binary(intervals={"auc": "delong"}), {"y": [0, 0, 1, 1], "p": [0.1, 0.2, 0.8, 0.9]})
    auc = record(found["metrics"], "roc_auc")
    assert (auc["value"], auc["lower"], auc["method"]) == (1, None, "not estimable")


def test_group_of_one_class():
    rows = {"y": [1] * 15 + [0] * 5, "p": np.linspace(0.9, 0.1, 20), "g": ["all"] * 10 + ["mixed"] * 10}
    found = results(binary(slices=["g"]), rows)
    assert [value(found, "roc_auc", group=group) for group in ("all", "mixed")] == [None, 1]


@pytest.mark.parametrize("order", ["low mid high", "high low mid"])
def test_class_columns_in_any_order(order):
    classes = ["low", "mid", "high"]
    rows = {"y": classes, **dict(zip(classes, 0.1 + 0.7 * np.eye(3), strict=True))}
    found = results(multiclass(models=[{"scores": {label: label for label in order.split()}}]), rows)
    assert value(found, "log_loss") == approx(-np.log(0.8))


def test_mapped_class_that_never_occurs():
    config = multiclass(models=LABELS_ONLY, labels={"map": {"0": "ant", "1": "bee", "2": "cow"}})
    found = results(config, {"y": [0, 2], "p": [0, 2]})
    assert [value(found, "tp", label=label) for label in ("ant", "bee", "cow")] == [1, 0, 1]


def test_macro_average_covers_the_classes_in_the_truth():
    scores = [[0.7, 0.2, 0.1], [0.3, 0.5, 0.2], [0.4, 0.4, 0.2], [0.1, 0.8, 0.1]]
    found = results(multiclass(), {"y": list("aabb"), **class_scores(scores)})
    assert value(found, "roc_auc", label="c") is None
    assert value(found, "roc_auc", average="macro") == 0.75
    assert "2 of" in findings(found)["classes_absent"]


def test_one_class_predicted():
    found = results(multiclass(models=LABELS_ONLY), {"y": list("abc"), "p": list("aaa")})
    assert found["confusion_matrices"]["p"] == [[1, 0, 0]] * 3
    assert value(found, "accuracy") == 1 / 3


def test_class_never_predicted_counts_as_precision_zero():
    found = results(multiclass(models=LABELS_ONLY), {"y": list("aabc"), "p": list("aabb")})
    assert value(found, "precision", label="c") is None
    macro = record(found["metrics"], "precision", average="macro")
    assert (macro["value"], macro["baseline"]) == (0.5, None)


def test_rounded_probabilities():
    found = results(multiclass(), {"y": list("abc"), **class_scores(np.full((3, 3), 0.33))})
    assert value(found, "log_loss") == approx(-np.log(0.33))


def test_constant_truth():
    found = results(regression(), {"y": [0.1, 0.1, 0.1], "p": [0.1, 0.2, 0.1]})
    assert (value(found, "r2"), value(found, "rsq")) == (None, None)


def test_one_zero_leaves_mape_undefined():
    mape = record(results(regression(), {"y": [0, 100], "p": [1, 110]})["metrics"], "mape")
    assert (mape["value"], mape["undefined"]) == (None, "a true value is zero")


def test_targets_near_a_billion():
    found = results(regression(), {"y": 1e9 + np.array([1, 2, 3, 4]), "p": 1e9 + np.array([1, 3, 2, 5])})
    # Σ error² = 3; the sums of squares about the means are 5 and 8.75, and of products 5.5.
    expected = {"rmse": 0.75**0.5, "r2": 0.4, "rsq": 5.5**2 / 5 / 8.75, "bias": 0.25, "ccc": 11 / 14}
    assert {name: value(found, name) for name in expected} == approx(expected, rel=1e-12)
