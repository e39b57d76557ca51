"""`direction: lower`, and models whose scores are on different scales."""

import re

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

from reportgen import ReportgenError
from reportgen.dataset import passes
from reportgen.evaluation import evaluator
from tests.support import binary, evaluate, findings, page_text, record, results, scored, value

POINTS = {"name": "Scorecard", "score": "points", "direction": "lower"}
RISK = {"name": "Challenger", "score": "p"}


def loans(rows=600, seed=0):
    """Whole points, so many are tied. The defaults have few."""
    columns = scored(rows, seed=seed)
    noise = np.random.default_rng(seed + 1).normal(0, 15, rows)
    points = np.round(600 - 25 * np.log(columns["p"] / (1 - columns["p"])) + noise)
    return columns | {"points": points, "negated": -points, "w": 1 + np.arange(rows) % 3}


def counts(found, model, threshold):
    return [value(found, name, model=model, threshold=threshold) for name in ("tn", "fp", "fn", "tp")]


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_a_row_is_flagged_at_or_below_the_threshold(seed, streamed, monkeypatch):
    if streamed:
        monkeypatch.setattr(passes, "HELD_LINES", 0)
        monkeypatch.setattr(evaluator, "EXACT_LINES", 0)
    data = loans(seed=seed)
    cases = [{"name": "Triage", "at_least": {"recall": 0.9}}]
    found = results(binary(models=[POINTS], thresholds=[600, 620], use_cases=cases, weight="w"), data)
    chosen = found["use_cases"][0]["threshold"]
    for threshold in (600, 620, chosen):
        expected = confusion_matrix(data["y"], data["points"] <= threshold, sample_weight=data["w"])
        assert counts(found, "Scorecard", threshold) == pytest.approx(expected.ravel())
    bad = data["y"] == 1
    assert np.average(data["points"][bad] <= chosen, weights=data["w"][bad]) >= 0.9
    assert np.average(data["points"][bad] < chosen, weights=data["w"][bad]) < 0.9
    auc = roc_auc_score(data["y"], data["negated"], sample_weight=data["w"])
    assert value(found, "roc_auc") == pytest.approx(auc)


@pytest.mark.parametrize("use_cases", [[], [{"name": "Lend", "costs": {"fp": 1, "fn": 4}}]])
def test_it_mirrors_the_report_of_the_negated_scores(use_cases):
    lower = evaluate(binary(models=[POINTS], use_cases=use_cases), loans())
    higher = evaluate(
        binary(models=[{"name": "Scorecard", "score": "negated"}], use_cases=use_cases), loans()
    )

    def estimates(result, sign):
        return {
            (one["metric"], one["threshold"] and sign * one["threshold"]): (one["value"], one["lower"])
            for one in result.to_dict()["metrics"]
        }

    assert estimates(lower, 1) == estimates(higher, -1)
    assert findings(lower.to_dict()).keys() == findings(higher.to_dict()).keys()
    assert not re.search(r"[-−][5-7]\d\d", page_text(lower))
    assert "at or below the threshold" in page_text(lower)
    assert "lowest-scoring" in page_text(lower)


def test_curves_and_charts_are_in_points():
    data = loans()
    result = evaluate(binary(models=[POINTS], thresholds=[600]), data)
    for point in result.curves.query("curve == 'roc'").dropna(subset="threshold").itertuples():
        assert point.y == pytest.approx(np.mean(data["points"][data["y"] == 1] <= point.threshold))
    bars = result.curves.query("curve == 'scores' and series == 'positive'")
    centre = np.nansum(bars.y.to_numpy()[:-1] * (bars.x.to_numpy()[:-1] + bars.x.to_numpy()[1:]) / 2)
    assert centre == pytest.approx(data["points"][data["y"] == 1].mean(), abs=2)
    low, high = result.chart("threshold_sweep").axes[0].get_xlim()
    assert 450 < low < 600 < high < 800


def test_the_advice_points_the_right_way():
    found = results(binary(models=[POINTS], thresholds=[100]), loans())
    (finding,) = [one for one in found["findings"] if one["code"] == "threshold_flags_nothing"]
    assert finding["action"].startswith("Raise the threshold")
    forgotten = results(binary(models=[{"score": "points"}]), loans())
    assert "set “direction: lower”" in forgotten["findings"][0]["action"]


def test_each_model_has_its_own_fixed_threshold():
    data = loans()
    case = {"name": "Decline", "threshold": {"Scorecard": 620, "Challenger": 0.3}}
    gate = {"metric": "recall", "versus": "Challenger", "at_least": -1}
    found = results(binary(models=[POINTS, RISK], use_cases=[case], gates=[gate]), data)
    assert counts(found, "Scorecard", 620) == list(confusion_matrix(data["y"], data["points"] <= 620).ravel())
    assert counts(found, "Challenger", 0.3) == list(confusion_matrix(data["y"], data["p"] >= 0.3).ravel())
    bad = data["y"] == 1
    gap = np.mean(data["points"][bad] <= 620) - np.mean(data["p"][bad] >= 0.3)
    compared = record(found["comparisons"], "recall", threshold=620, versus_threshold=0.3)
    assert compared["difference"] == found["gates"][0]["value"] == pytest.approx(gap)


def test_shared_thresholds_go_to_the_models_whose_scale_they_are_on():
    found = results(binary(models=[POINTS, RISK], thresholds=[620, 0.3]), loans())
    used = {(one["model"], one["threshold"]) for one in found["metrics"] if one["metric"] == "recall"}
    assert used == {("Scorecard", 620), ("Challenger", 0.3)}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"use_cases": [{"name": "A", "threshold": 620}]},
            '`threshold: {"Scorecard": ..., "Challenger": ...}`',
        ),
        ({"use_cases": [{"name": "A", "threshold": 0.3}]}, 'those of "Scorecard" run from'),
        ({"use_cases": [{"name": "A", "threshold": {"Scorecard": 620}}]}, 'has none for "Challenger"'),
        (
            {"gates": [{"metric": "f1", "threshold": 620, "versus": "Challenger", "at_least": 0}]},
            "`use_case`",
        ),
        ({"models": [POINTS | {"probability": True}]}, "does not go with `direction: lower`"),
    ],
)
def test_a_threshold_on_the_wrong_scale_is_refused(settings, message):
    with pytest.raises(ReportgenError, match=re.escape(message)):
        results(binary(**{"models": [POINTS, RISK], **settings}), loans())


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"thresholds": [0.5, 50]}, "thresholds[1]"),
        ({"models": [{"score": "p", "thresholds": [50]}]}, "models[0].thresholds[0]"),
        ({"use_cases": [{"name": "Triage", "threshold": 50}]}, "use_cases[0].threshold"),
        ({"gates": [{"metric": "recall", "threshold": 50, "at_least": 0.5}]}, "gates[0].threshold"),
    ],
)
def test_a_threshold_of_50_is_for_other_scores(settings, key):
    with pytest.raises(ReportgenError, match=re.escape(f": {key}: ") + ".*write 0.5"):
        results(binary(**settings), {"y": [1, 0], "p": [0.1, 0.9]})
    assert value(results(binary(**settings), {"y": [1, 0], "p": [10, 90]}), "fp", threshold=50) == 1
