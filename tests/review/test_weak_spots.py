"""Groups, folds and periods whose truth is known: less skill and bias are found, and risk is not blamed."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.evaluation.standings.risk_curve import Cells, fit, implied_auc
from reportgen.evaluation.trends import slope
from reportgen.summaries.scores import ScoreTable
from reportgen.summaries.weights import Weights
from tests.situations.cases import binary, days, draw_classes, outcomes, regression
from tests.support import findings, results, scored

CODES = {"group_worse", "group_biased", "fold_worse", "trend", "no_skill_within_groups"}
ROWS = 3600
RANDOM = np.random.default_rng(0)
G = RANDOM.integers(0, 3, ROWS)
X, NOISE = RANDOM.normal(0, 2, ROWS), RANDOM.normal(size=ROWS)
SHUFFLED = RANDOM.permutation(X)
AGE = np.linspace(0, 1, ROWS)
SPREAD = X * np.array([0.25, 1, 1.5])[G]
LEVEL = 100 + 10 * X
SCALED = LEVEL * 3.0**G
LOGITS = RANDOM.normal(0, 2, (ROWS, 4))
LABELS = {"models": [{"prediction": "p"}]}
BY_GROUP, BY_MONTH = {"slices": ["g"]}, {"time": "day"}


def table(**columns):
    return pd.DataFrame({"g": G, "day": days(360, ROWS // 360), **columns})


def risks(true_logit, score, **settings):
    rows = table(y=outcomes(np.random.default_rng(1), expit(true_logit)), p=score, w=1e-4 * np.exp(NOISE / 2))
    return binary(**settings), rows


def numbers(truth, prediction, **settings):
    return regression(**settings), table(y=truth, p=prediction)


def classes(true_logits, logits, *, labels=False):
    probabilities = softmax(logits, axis=1)
    truth = draw_classes(np.random.default_rng(1), softmax(true_logits, axis=1))
    model = {"prediction": "p"} if labels else {"scores": dict(zip("0123", "abcd", strict=True))}
    rows = table(y=truth, p=probabilities.argmax(1), **dict(zip("abcd", probabilities.T, strict=True)))
    return {"task": "multiclass", "truth": "y", "models": [model], **BY_GROUP}, rows


BROKEN = np.where(G == 1, SHUFFLED, X)
BROKEN_CLASSES = np.where(G[:, None] == 1, LOGITS[::-1], LOGITS)
EASIER_CLASSES = LOGITS * (0.4 + G[:, None])
CASES = {
    "harder cases": (risks(SPREAD, expit(SPREAD), **BY_GROUP), set()),
    "harder cases, raw scores": (risks(SPREAD, 100 * np.exp(SPREAD), **BY_GROUP), set()),
    "all overconfident": (risks(SPREAD - G, expit(2 * (SPREAD - G) + 1), **BY_GROUP), set()),
    "riskier, labels only": (risks(X - G, (X > G).astype(int), **BY_GROUP, **LABELS), set()),
    "random, squashed scores": (risks(X, expit(BROKEN / 10), **BY_GROUP), {"group_worse:1"}),
    "random, raw scores": (risks(X, 50 * BROKEN, **BY_GROUP), {"group_worse:1"}),
    "random, labels only": (risks(X, (BROKEN > 0).astype(int), **BY_GROUP, **LABELS), {"group_worse:1"}),
    "random fold": (risks(X, expit(BROKEN), folds="g"), {"fold_worse:1"}),
    "biased, weighted": (risks(X + (G == 2), expit(X), weight="w", **BY_GROUP), {"group_biased:2"}),
    "skill between groups": (
        risks(3 * G - 3, expit(3 * G - 3 + NOISE), **BY_GROUP),
        {"no_skill_within_groups:g"},
    ),
    "counts": (numbers(RANDOM.poisson(SCALED / 200), SCALED / 200, **BY_GROUP), set()),
    "all a fifth too low": (numbers(SCALED * (1 + NOISE / 10), 0.8 * SCALED, **BY_GROUP), set()),
    "noisy group": (
        numbers(LEVEL + 5 * NOISE, LEVEL + 4 * SHUFFLED * (G == 0), **BY_GROUP),
        {"group_worse:0"},
    ),
    "offset is not less skill": (
        numbers(LEVEL + NOISE, LEVEL + 30 * (G == 0), **BY_GROUP),
        {"group_biased:0"},
    ),
    "biased fold": (numbers(LEVEL + NOISE, LEVEL + (G == 0), folds="g"), {"fold_worse:0"}),
    "easier classes": (classes(EASIER_CLASSES, EASIER_CLASSES), set()),
    "random classes": (classes(LOGITS, BROKEN_CLASSES), {"group_worse:1"}),
    "random labels": (classes(LOGITS, BROKEN_CLASSES, labels=True), {"group_worse:1"}),
    "growing target": (numbers(LEVEL * 4**AGE * (1 + NOISE / 10), LEVEL * 4**AGE, **BY_MONTH), set()),
    "growing errors": (numbers(LEVEL + NOISE * (5 + 5 * AGE), LEVEL, **BY_MONTH), {"trend:day"}),
    "drifting risk": (risks(X + 1.5 * AGE, expit(X), **BY_MONTH), {"trend:day"}),
    "one bad month": (
        risks(X, expit(np.where(days(360, 10).month == 7, SHUFFLED, X)), **BY_MONTH),
        {"group_worse:2025-07"},
    ),
}


def found_in(case):
    config, rows = case
    return reportgen.evaluate({**config, "intervals": {"replicates": 100}}, rows).to_dict()["findings"]


@pytest.mark.parametrize("name", CASES)
def test_each_fault_is_one_finding_and_nothing_else_is(name):
    case, expected = CASES[name]
    ours = [finding for finding in found_in(case) if finding["code"] in CODES]
    assert {f"{finding['code']}:{about}" for finding in ours for about in finding["about"]} == expected
    assert len(ours) == len(expected) and all(finding["action"] for finding in ours)


def test_one_biased_group_is_not_also_an_overall_bias():
    alone = {finding["code"] for finding in found_in(numbers(LEVEL + NOISE, LEVEL + 3 * (G == 0)))}
    sliced = found_in(numbers(LEVEL + NOISE, LEVEL + 3 * (G == 0), **BY_GROUP))
    assert "biased" in alone and "biased" not in {finding["code"] for finding in sliced}


def test_a_crossed_slice_does_not_repeat_its_column():
    config, rows = risks(X, expit(BROKEN), slices=["g", ["g", "h"]])
    (worse,) = [one for one in found_in((config, rows.assign(h=NOISE > 0))) if one["code"] == "group_worse"]
    assert worse["about"][0] == "1" and len(worse["about"]) == 3


def test_groups_are_judged_where_the_negatives_were_undersampled():
    rows, odd = scored(1000), np.arange(1000) % 2
    rows |= {"g": odd, "w": 1 + 999 * (1 - rows["y"])}
    config = binary(slices=["g"], weight="w", intervals={"replicates": 200})
    assert "group_worse" not in findings(results(config, rows))
    rows["p"] = np.where(odd, np.random.default_rng(2).random(1000), rows["p"])
    assert "group_worse" in findings(results(config, rows))


def test_a_small_difference_is_no_finding_however_many_the_rows():
    """Recall is 80% in one group and 79% in the other, on a million positives each."""
    rows = {
        "g": np.repeat(["a", "b"], 4),
        "y": [1, 1, 0, 0] * 2,
        "p": [1, 0, 1, 0] * 2,
        "n": np.array([80, 20, 10, 90, 79, 21, 10, 90]) * 10_000,
    }
    found = results(binary(count="n", slices=["g"], **LABELS), rows)
    assert min(test["p_adjusted"] for test in found["group_tests"]) < 1e-9
    assert not {"group_worse", "group_rates_differ"} & set(findings(found))


@pytest.fixture(scope="module")
def cells():
    truth, scores = risks(X / 2 + G, X)[1]["y"].to_numpy() == 1, expit(X)

    def table_of(kept):
        exact = ScoreTable.of(scores[kept], truth[kept], Weights(mass=None, squares=None))
        return exact.merged(exact.scores, probability=True)

    return Cells.of([table_of(group == G) for group in range(3)], table_of(slice(None))), truth


def test_the_risk_curve_is_a_logistic_regression(cells):
    cells, truth = cells
    ours = fit(cells, 0 * cells.logit, cells.logit[:, None])
    theirs = LogisticRegression(C=1e9, fit_intercept=False, tol=1e-8).fit(np.c_[np.eye(3)[G], X], truth)
    assert [*ours.levels, *ours.slopes] == pytest.approx(theirs.coef_[0], abs=1e-3)


def test_the_implied_auc_counts_each_row_in_both_classes(cells):
    cells, _ = cells
    risk = expit(X[G == 2])
    expected = roc_auc_score(
        np.repeat([1, 0], len(risk)), np.tile(logit(risk), 2), sample_weight=np.append(risk, 1 - risk)
    )
    assert implied_auc(cells, expit(cells.logit))[2] == pytest.approx(expected)


def test_one_odd_step_is_no_steady_slope():
    errors = np.full(6, 0.01)
    steady, odd = slope(np.arange(6.0), errors), slope(np.array([0, 0, 0, 0, 0, 5.0]), errors)
    assert (steady.change, steady.p_steady) == pytest.approx((5, 0))
    assert odd.p_value < 1e-9 and odd.p_steady > 0.1
