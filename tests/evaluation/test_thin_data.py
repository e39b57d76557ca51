"""Intervals and confident gates where errors, clusters or independent days are few."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import signal, special, stats

from reportgen.dataset import passes
from reportgen.metrics import intervals
from reportgen.summaries.clusters import effective_clusters
from tests.support import binary, evaluate, page_text, record, regression, results, scored, write_case

QUICK = {"intervals": {"replicates": 400}}
Z = stats.norm.ppf(0.975)


def ends(found, metric, **address):
    estimate = record(found["metrics"], metric, **address)
    return estimate["lower"], estimate["upper"]


def width(found, metric, **address):
    lower, upper = ends(found, metric, **address)
    return upper - lower


def perfect(rows=200):
    truth = np.arange(rows) % 2
    return {"y": truth, "p": 0.1 + 0.7 * truth + np.arange(rows) / (10 * rows), "c": np.arange(rows) // 4}


@pytest.mark.parametrize("settings", [{}, {"cluster": "c"}])
def test_a_perfect_model_passes_confident_gates_but_not_at_certainty(settings):
    metrics = ["roc_auc", "gini", "average_precision", "ks", "recall", "precision", "f1", "mcc"]
    gates = [{"metric": m, "at_least": floor, "confident": True} for floor in (0.85, 0.999) for m in metrics]
    found = results(binary(gates=gates, **QUICK, **settings), perfect())
    assert [gate["status"] for gate in found["gates"][:16]] == ["pass"] * 8 + ["fail"] * 8


def test_a_perfect_auc_is_as_sure_as_three_trials_for_each_harmonic_row():
    trials = 3 / (1 / 100 + 1 / 100)
    assert ends(results(binary(**QUICK), perfect()), "roc_auc") == approx((trials / (trials + Z**2), 1))


def test_no_miss_in_clusters_is_as_sure_as_one_trial_for_each():
    lower, upper = ends(results(binary(cluster="c", **QUICK), perfect()), "recall", threshold=0.5)
    assert (lower, upper) == approx(
        (stats.binomtest(50, 50).proportion_ci(method="wilson").low, 1), abs=0.006
    )


def test_clusters_are_counted_past_the_number_of_buckets():
    buckets = np.bincount(np.random.default_rng(0).integers(0, 1000, 50_000)).astype(float)
    assert effective_clusters(buckets) == approx(50_000, rel=0.12)


def test_auc_from_ten_positives_is_covered():
    """DeLong's interval covers about 80% of these."""
    rng, truth = np.random.default_rng(0), 0.95
    positives = rng.normal(np.sqrt(2) * stats.norm.ppf(truth), 1, (1000, 10, 1))
    in_order = positives > rng.standard_normal((1000, 1, 190))
    variances = in_order.mean(2).var(1, ddof=1) / 10 + in_order.mean(1).var(1, ddof=1) / 190
    lower, upper = np.transpose(
        [
            intervals.wilson(auc, intervals.implied_size(auc, variance, 3 / (1 / 10 + 1 / 190)), 0.95)
            for auc, variance in zip(in_order.mean((1, 2)), variances, strict=True)
        ]
    )
    assert np.mean((lower <= truth) & (truth <= upper)) >= 0.93
    assert np.mean(lower > truth) <= 0.05


@pytest.mark.parametrize("separation", [1, 3])
def test_with_a_thousand_positives_auc_is_hardly_wider_than_delongs(separation):
    rows = scored(3300, separation)
    ours, theirs = (
        width(results(binary(intervals={"replicates": 0, "auc": method}), rows), "roc_auc")
        for method in ("score", "delong")
    )
    assert 0.99 < ours / theirs < 1.05


@pytest.mark.parametrize("clusters", [2, 3, 4])
def test_very_few_clusters_get_students_interval_and_pass_no_confident_gate(clusters):
    means = np.array([1.0, 3.0, -2.0, 0.5])[:clusters]
    cluster = np.arange(20 * clusters) % clusters
    rows = {"y": np.arange(len(cluster)), "p": np.arange(len(cluster)) + means[cluster], "c": cluster}
    found = results(
        regression(cluster="c", gates=[{"metric": "bias", "at_most": 99, "confident": True}]), rows
    )
    student = stats.ttest_1samp(means, 0).confidence_interval()
    assert 0.96 < width(found, "bias") / (student.high - student.low) < 1.1
    reason = f"an interval needs 10 clusters, and there are {clusters}"
    assert record(found["metrics"], "bias")["caution"] == found["gates"][0]["reason"] == reason


@pytest.mark.parametrize(("tails", "status"), [(3, "fail"), (1000, "pass")])
def test_heavy_tails_take_the_confidence_from_rmse_and_leave_it_to_mae(tails, status):
    rows = {"y": np.arange(200), "p": np.arange(200) + stats.t.ppf((np.arange(200) + 0.5) / 200, tails)}
    gates = [{"metric": metric, "at_most": 10, "confident": True} for metric in ("rmse", "mae")]
    result = evaluate(regression(gates=gates, **QUICK), rows)
    assert [gate["status"] for gate in result.to_dict()["gates"][:2]] == [status, "pass"]
    assert ("a few large errors dominate it" in page_text(result)) == (status == "fail")


def test_a_repeated_id_is_a_cluster_and_still_a_finding():
    rows = {name: np.tile(column, 4) for name, column in (scored(100) | {"c": np.arange(100)}).items()}
    by_id = results(binary(id="c", fail_on=["repeated_ids"], **QUICK), rows)
    assert ends(by_id, "roc_auc") == ends(results(binary(cluster="c", **QUICK), rows), "roc_auc")
    assert (by_id["clusters"], by_id["passed"]) == (100, False)


def test_blank_ids_are_not_one_cluster():
    rows = scored(100) | {"c": ["a", "a", *[None] * 98]}
    assert results(binary(id="c", **QUICK), rows)["clusters"] == 99


def daily(errors):
    """From errors as (days, rows in a day)."""
    days = pd.date_range("2025-01-01", periods=len(errors)).repeat(errors.shape[1]).strftime("%Y-%m-%d")
    truth = np.arange(errors.size) % 50.0
    return {"y": truth, "p": truth + errors.ravel(), "day": list(days)}


def persistent(days, rows):
    """The shocks' mean has the standard error 5 / √days, as if their variance were 1 / (1 - 0.8)²."""
    rng = np.random.default_rng(0)
    shocks = signal.lfilter([1], [1, -0.8], rng.standard_normal(days))
    return daily(shocks[:, None] + rng.standard_normal((days, rows)) * (rows > 1))


@pytest.mark.parametrize("rows", [1, 10])
def test_errors_that_persist_widen_the_whole_and_each_period(rows):
    result = evaluate(regression(time="day", **QUICK), persistent(730, rows))
    found = result.to_dict()
    assert width(found, "bias") == approx(2 * Z * 5 / np.sqrt(730), rel=0.3)
    assert width(found, "bias", group="2025-06") == approx(2 * Z * 5 / np.sqrt(30), rel=0.3)
    assert "are correlated, so blocks of" in page_text(result)


def test_streamed_data_gets_the_same_blocks(tmp_path, monkeypatch):
    config, rows = regression(time="day", **QUICK), persistent(365, 2)
    held = results(config, rows)
    monkeypatch.setattr(passes, "HELD_LINES", 10)
    assert ends(results(write_case(tmp_path, config, rows)), "bias") == approx(ends(held, "bias"))


CHANGES = {
    "none": np.zeros(90),
    "a drift": np.linspace(0, 2, 90),
    "a step": np.arange(90) > 70,
    "a bad month": (np.arange(90) >= 31) & (np.arange(90) < 59),
    "a bad day": 5.0 * (np.arange(90) == 40),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_over_time_is_not_taken_for_persistence(change):
    errors = np.random.default_rng(0).standard_normal((90, 40)) + CHANGES[change][:, None]
    assert results(regression(time="day", intervals={"replicates": 0}), daily(errors))["clusters"] is None


@pytest.mark.parametrize("probability", [True, False])
def test_seasons_in_the_share_of_positives_are_not_persistent_errors(probability):
    rng, prior = np.random.default_rng(0), np.repeat(-2 + 1.5 * np.sin(np.arange(365) / 10), 40)
    truth = rng.random(len(prior)) < special.expit(prior)
    evidence = 1.5 * rng.normal(1.5 * (truth - 0.5))
    score = special.expit(prior + evidence) if probability else evidence
    rows = daily(np.zeros((365, 40))) | {"y": truth.astype(int), "p": score}
    assert results(binary(time="day", intervals={"replicates": 0}), rows)["clusters"] is None
