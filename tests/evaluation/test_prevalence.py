"""Precision and NPV where the positive class is rarer or commoner."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score

from reportgen.metrics import intervals
from reportgen.metrics.combining import Span, ratio, total
from tests.evaluation.test_passes import bound
from tests.support import binary, evaluate, page_text, record, results, scored


@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_reweighting_the_classes(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(scored(300, seed=seed)).round(1)
    rows = rows.assign(w=rng.uniform(0.2, 5, 300), c=rng.integers(60, size=300))
    if seed % 2:
        bound(monkeypatch)
    settings = {"cluster": "c"} if seed > 1 else {}
    found = results(binary(prevalence=[0.02, 0.6], thresholds=[0.3, 0.5], weight="w", **settings), rows)
    assert len(found["at_prevalence"]) == 4
    for there in found["at_prevalence"]:
        share = np.where(rows.y, there["prevalence"], 1 - there["prevalence"])
        weight = share * rows.w / rows.groupby("y").w.transform("sum")
        flagged = rows.p >= there["threshold"]
        assert there["precision"] == pytest.approx(precision_score(rows.y, flagged, sample_weight=weight))
        assert there["npv"] == pytest.approx(precision_score(1 - rows.y, ~flagged, sample_weight=weight))
        assert there["alerts_per_1000"] == pytest.approx(1000 * weight[flagged].sum())
        assert there["precision_lower"] < there["precision"] < there["precision_upper"]
        assert there["npv_lower"] < there["npv"] < there["npv_upper"]


def test_the_page_gives_the_figures_worked_out_by_hand():
    # Recall 80% and specificity 90%. Of 1,000 cases at 2%, 16 are found beside 98 false alarms.
    rows = {"y": [1] * 100 + [0] * 100, "p": [0.9] * 80 + [0.1] * 20 + [0.9] * 10 + [0.1] * 90}
    text = page_text(evaluate(binary(prevalence=0.02, thresholds=0.5), rows))
    assert "Where 2% are, threshold 0.5 would raise about 114 alerts for each 1,000 rows" in text
    assert "14.0% of them would be right" in text


def test_no_false_alarm_seen_does_not_promise_a_perfect_precision():
    rows = {"y": [1] * 50 + [0] * 50, "p": [0.9] * 40 + [0.1] * 60}
    found = results(binary(prevalence=0.01, thresholds=[0.5, 0.95]), rows)
    at_half, above_all = found["at_prevalence"]
    assert at_half["precision"] == at_half["precision_upper"] == 1
    most_false = record(found["metrics"], "false_positive_rate", threshold=0.5)["upper"]
    assert at_half["precision_lower"] == pytest.approx(0.008 / (0.008 + 0.99 * most_false), rel=0.03)
    assert above_all["precision"] is above_all["precision_lower"] is None


@pytest.mark.parametrize(("first", "second"), [(0.8, 0.1), (0.95, 0.02), (0.1, 0.9)])
def test_ratios_and_sums_cover_the_truth(first, second):
    def seen(share, size):
        drawn = rng.binomial(size, share) / size
        return Span(drawn, *intervals.wilson(drawn, size, 0.95))

    rng = np.random.default_rng(0)
    pairs = [(seen(first, 40), seen(second, 150)) for _ in range(2000)]
    for combine, truth in [(ratio, first / second), (total, first + second)]:
        spans = [combine(*pair) for pair in pairs]
        assert 0.935 < np.mean([span.lower <= truth <= span.upper for span in spans]) < 0.985
