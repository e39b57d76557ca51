"""Random rows with ties, with and without weights."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn import metrics as sk
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from reportgen.metrics.calibration import reliability
from reportgen.metrics.significance import holm
from tests.evaluation.cases import CLASSES, NO_BOOTSTRAP, alike, config_for, rows_for
from tests.support import binary, evaluate, record, results, scored, value

OF_LABELS = {
    "accuracy": sk.accuracy_score,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "mcc": sk.matthews_corrcoef,
    "kappa": sk.cohen_kappa_score,
}
OF_A_CLASS = {"precision": sk.precision_score, "recall": sk.recall_score, "f1": sk.f1_score}
OF_RANKS = {"roc_auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}
OF_PROBABILITIES = {"brier": sk.brier_score_loss, "log_loss": sk.log_loss}


@pytest.fixture(params=range(6))
def case(request):
    def case(task):
        rows, weighted = rows_for(task, 60 * (1 + request.param), request.param), request.param % 2
        config = config_for(task, **NO_BOOTSTRAP, **({"weight": "w"} if weighted else {}))
        return evaluate(config, rows), rows, rows["w"] if weighted else None

    return case


def check(found, oracles, truth, given, weight, **address):
    options = {"average": address["average"]} if "average" in address else {}
    for name, oracle in oracles.items():
        expected = oracle(truth, given, sample_weight=weight, **options)
        assert value(found, name, **address) == alike(expected), (name, address)


def test_binary(case):
    result, rows, weight = case("binary")
    found, y, p = result.to_dict(), rows["y"], rows["p"]
    check(found, OF_RANKS | OF_PROBABILITIES, y, p, weight)
    for threshold in (0.2, 0.5, 0.8):
        check(found, OF_LABELS | OF_A_CLASS, y, p >= threshold, weight, threshold=threshold)
    alarms, recall, _ = sk.roc_curve(y, p, sample_weight=weight, drop_intermediate=False)
    assert value(found, "ks") == alike(np.abs(recall - alarms).max())
    roc = result._report.evaluation.model.curve("roc")
    assert (roc.x, roc.y) == (alike(alarms), alike(recall))


def test_reliability_curve(case):
    result, rows, weight = case("binary")
    curve = result._report.evaluation.model.curve("isotonic")
    assert curve.x == alike(np.unique(rows["p"]))
    assert curve.y == alike(
        IsotonicRegression().fit(rows["p"], rows["y"], weight).predict(np.unique(rows["p"]))
    )


def test_reliability_of_many_replicates_at_once():
    mass = np.random.default_rng(0).poisson(1, (30, 2, 25)).astype(float)
    for (negatives, positives), fitted in zip(mass, reliability(mass), strict=True):
        (cells,) = np.nonzero(total := negatives + positives)
        expected = IsotonicRegression().fit_transform(
            cells, positives[cells] / total[cells], sample_weight=total[cells]
        )
        assert fitted[cells] == alike(expected)


@pytest.mark.parametrize("rows", [300, 50_000])
def test_calibration_slope(rows):
    """The larger sample has too many scores to be fitted one by one."""
    columns = scored(rows)
    logit, weight = 1.7 * special.logit(columns["p"]) + 0.4, np.random.default_rng(1).lognormal(size=rows)
    found = results(binary(weight="w", **NO_BOOTSTRAP), {**columns, "p": special.expit(logit), "w": weight})
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
    slope = fit.fit(logit[:, None], columns["y"], weight).coef_.item()
    assert value(found, "calibration_slope") == pytest.approx(slope, abs=1e-6)


def test_multiclass(case):
    result, rows, weight = case("multiclass")
    found, y, p = result.to_dict(), rows["y"], np.column_stack([rows[f"p{label}"] for label in CLASSES])
    predicted, is_class = np.array(CLASSES)[p.argmax(1)], y[:, None] == CLASSES
    check(found, OF_LABELS, y, predicted, weight)
    check(found, OF_PROBABILITIES, y, p, weight)
    for average in ("macro", "weighted", "micro"):
        check(found, OF_A_CLASS, y, predicted, weight, average=average)
    for average in ("macro", "weighted"):
        check(found, OF_RANKS, is_class, p, weight, average=average)
    weight = np.ones(len(y)) if weight is None else weight
    pairs = [(own, is_class[:, own] | is_class[:, other]) for own in range(3) for other in {0, 1, 2} - {own}]
    aucs = [sk.roc_auc_score(is_class[both, k], p[both, k], sample_weight=weight[both]) for k, both in pairs]
    assert value(found, "roc_auc", average="hand_till") == alike(np.mean(aucs))
    assert value(found, "observed_over_expected") == alike(weight @ (predicted == y) / (weight @ p.max(1)))


def test_regression(case):
    result, rows, weight = case("regression")
    found, y, p = result.to_dict(), rows["y"], rows["p"]
    oracles = {"rmse": sk.root_mean_squared_error, "mae": sk.mean_absolute_error, "r2": sk.r2_score}
    check(found, oracles, y, p, weight)
    assert value(found, "mape") == alike(100 * sk.mean_absolute_percentage_error(y, p, sample_weight=weight))
    (yy, yp), (_, pp) = np.cov(y, p, aweights=weight, ddof=0)
    assert value(found, "rsq") == alike(yp**2 / yy / pp)
    assert record(found["metrics"], "rmse")["baseline"] == alike(yy**0.5)
    least = min(np.average(np.abs(y - constant), weights=weight) for constant in y)
    assert record(found["metrics"], "mae")["baseline"] == alike(least)


def test_wilson_takes_the_effective_size_of_its_denominator():
    """The positives' weights 1, 1, 1, 3 count as 36 / 12 = 3 rows, and 2 of the 6 are found."""
    rows = {"y": [1, 1, 1, 1, 0], "p": [0.9, 0.9, 0.1, 0.1, 0.1], "w": [1, 1, 1, 3, 50]}
    recall = record(results(binary(weight="w"), rows)["metrics"], "recall", threshold=0.5)
    assert (recall["lower"], recall["upper"]) == alike(
        tuple(stats.binomtest(1, 3).proportion_ci(method="wilson"))
    )


def test_holm_leaves_out_tests_that_were_not_made():
    adjusted = holm([0.04, np.nan, 0.01, 0.03, 0.6])
    assert adjusted == pytest.approx([0.09, np.nan, 0.04, 0.09, 0.6], nan_ok=True)
