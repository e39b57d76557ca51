"""The threshold search, and the correction for its optimism."""

from fractions import Fraction

import numpy as np
import pytest

from tests.evaluation.cases import NO_BOOTSTRAP, rows_for
from tests.support import binary, evaluate, record, results, scored, value

# Each goal, with exact arithmetic on the counts: whether it is met, and what is then least.
GOALS = [
    ({"at_least": {"recall": 0.8}}, lambda tp, fp, tn, fn: (5 * tp >= 4 * (tp + fn), (fp, fn))),
    ({"at_most": {"fn": 3}}, lambda tp, fp, tn, fn: (fn <= 3, (fp, fn))),
    ({"at_least": {"npv": 0.9}}, lambda tp, fp, tn, fn: (tn > 0 and tn >= 9 * fn, (fp, fn))),
    ({"at_least": {"precision": 0.9}}, lambda tp, fp, tn, fn: (tp >= 9 * fp, (fn, fp))),
    ({"at_most": {"flagged_rate": 0.2}}, lambda tp, fp, tn, fn: (4 * (tp + fp) <= tn + fn, (fn, fp))),
    (
        {"at_least": {"recall": 0.5}, "at_most": {"false_positive_rate": 0.1}},
        lambda tp, fp, tn, fn: (tp >= fn and 9 * fp <= tn, (fn, fp)),
    ),
    ({"costs": {"fp": 1, "fn": 4}}, lambda tp, fp, tn, fn: (True, fp + 4 * fn)),
    ({"maximize": "f1"}, lambda tp, fp, tn, fn: (True, Fraction(-tp, 2 * tp + fp + fn))),
    ({"maximize": "youden_j"}, lambda tp, fp, tn, fn: (True, Fraction(fp, fp + tn) - Fraction(tp, tp + fn))),
]
USE_CASES = [{"name": f"Goal {index}", **goal} for index, (goal, _) in enumerate(GOALS)]
COUNTS = ("tp", "fp", "tn", "fn")


def counts(rows, threshold):
    flagged, positive = rows["p"] >= rows["p"].dtype.type(threshold), rows["y"] == 1
    cells = (flagged & positive, flagged & ~positive, ~flagged & ~positive, ~flagged & positive)
    return [int(rows["n"][cell].sum()) for cell in cells]


@pytest.mark.parametrize("seed", range(15))
def test_against_brute_force(seed):
    rows = rows_for("binary", 15 + 8 * seed, seed, digits=seed % 3)
    found = results(binary(use_cases=USE_CASES, count="n", **NO_BOOTSTRAP), rows)
    for choice, (goal, judge) in zip(found["use_cases"], GOALS, strict=True):
        judged = {score: judge(*counts(rows, score)) for score in np.unique(rows["p"])[::-1]}
        feasible = {score: rank for score, (met, rank) in judged.items() if met}
        assert choice["threshold"] == min(feasible, key=feasible.get, default=None), goal


@pytest.mark.parametrize(
    "scale",
    [
        lambda p: p,
        lambda p: p.astype(np.float32),
        lambda p: 1 - 1e-12 * (1 - p),
        lambda p: 1e-30 * p,
        lambda p: 1e6 * p - 7e5,
    ],
)
def test_a_printed_threshold_reproduces_its_counts(scale):
    rows = rows_for("binary", 400, digits=9)
    rows["p"] = scale(rows["p"])
    result = evaluate(binary(use_cases=USE_CASES, count="n", **NO_BOOTSTRAP), rows)
    found, model = result.to_dict(), result._report.evaluation.model
    for threshold, text in model.points.items():
        reported = [value(found, name, threshold=threshold) for name in COUNTS]
        assert reported == counts(rows, float(text)) == counts(rows, threshold)
    for index, text in enumerate(model.explorer.thresholds):
        assert [model.explorer.metrics[name][index] for name in COUNTS] == counts(rows, float(text))
    flagged = np.cumsum([decile.rows for decile in model.deciles]).tolist()
    assert flagged == [sum(counts(rows, float(decile.lowest))[:2]) for decile in model.deciles]


def test_correction_moves_a_noise_model_towards_chance():
    """The true J of noise is 0, and its true cost here at least 0.5."""
    cases = [{"name": "J", "maximize": "youden_j"}, {"name": "Cost", "costs": {"fp": 1, "fn": 1}}]
    apparent, corrected = [], []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        rows = {"y": rng.integers(0, 2, 200), "p": rng.random(200)}
        found = results(binary(use_cases=cases, intervals={"replicates": 100}), rows)
        best, cheapest = found["use_cases"]
        figure = record(found["metrics"], "youden_j", threshold=best["threshold"])
        assert cheapest["cost_corrected"] > cheapest["cost"]
        apparent.append(figure["value"])
        corrected.append(figure["corrected"])
    assert all(np.less(corrected, apparent))
    assert abs(np.mean(corrected)) < 0.7 * np.mean(apparent)


def test_a_cost_of_zero_is_optimistic_too():
    rows = {"y": [0] * 10 + [1] * 10, "p": np.linspace(0.05, 0.95, 20)}
    (choice,) = results(binary(use_cases=[{"name": "Cost", "costs": {"fp": 1, "fn": 1}}]), rows)["use_cases"]
    assert choice["cost"] == 0 < choice["cost_corrected"]


def test_a_fixed_threshold_needs_no_correction():
    found = results(binary(use_cases=[{"name": "Fixed", "threshold": 0.3}]), scored())
    assert record(found["metrics"], "recall", threshold=0.3)["corrected"] is None


@pytest.mark.parametrize(
    ("goal", "threshold"),
    [({"at_most": {"fp": 0}}, 0.9), ({"at_most": {"fn": 0}}, 0.2), ({"at_least": {"tp": 2e-15}}, 0.2)],
)
def test_small_weights_do_not_meet_a_limit_by_rounding(goal, threshold):
    rows = {"y": [1, 0, 1, 0], "p": [0.9, 0.6, 0.2, 0.1], "w": [1e-15] * 4}
    found = results(binary(weight="w", use_cases=[{"name": "Goal", **goal}], **NO_BOOTSTRAP), rows)
    assert found["use_cases"][0]["threshold"] == threshold


def test_a_small_limit_is_not_met_by_rounding():
    """The highest score is a negative's, so every threshold has a false positive rate of 1e-13 or more."""
    rows = {"y": [0, 1, 0], "p": [0.9, 0.6, 0.1], "n": [1, 1, 10**13]}
    case = {"name": "Goal", "at_most": {"false_positive_rate": 1e-14}}
    found = results(binary(count="n", use_cases=[case], **NO_BOOTSTRAP), rows)
    assert found["use_cases"][0]["threshold"] is None


def test_a_limit_that_is_met_exactly_is_met():
    """In floating point, 0.1 + 0.7 is less than 0.8."""
    rows = {"y": [1, 1, 0, 1], "p": [0.9, 0.8, 0.5, 0.1], "w": [0.1, 0.7, 1, 0.2]}
    case = {"name": "Goal", "at_least": {"tp": 0.8, "recall": 0.8, "youden_j": 0.8}}
    found = results(binary(weight="w", use_cases=[case], **NO_BOOTSTRAP), rows)
    assert found["use_cases"][0]["threshold"] == 0.8
