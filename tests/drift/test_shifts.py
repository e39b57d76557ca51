"""Each feature's PSI, its noise, and the finding `input_drift`."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, chi2_contingency

import reportgen
from reportgen.metrics.stability import Shares, precision_of, shares_p_value
from reportgen.report.sections import drift
from tests.drift.drawn import CONFIGS, FEATURES, cases, compared, in_clusters
from tests.samples.drawn import by_split, raised, stacked
from tests.support import findings, page_text

BEFORE, NOW = cases("regression", 1500, seed=1), cases("regression", 1500, seed=2)


def stability(found, column):
    (record,) = [one for one in found["stability"] if one["column"] == column]
    return record


def with_channels(frame, **rows):
    return frame[: sum(rows.values())].assign(channel=np.repeat(list(rows), list(rows.values())))


def test_psi_and_its_noise_by_hand():
    before, now = with_channels(BEFORE, a=500, b=300, c=200), with_channels(NOW, a=100, b=150, c=250)
    record = stability(compared("regression", before, now), "channel")
    assert record["psi"] == pytest.approx(2 * 0.3 * np.log(2.5))
    assert record["noise"] == pytest.approx((1 / 1000 + 1 / 500) * chi2.ppf(0.95, 2))
    assert record["versus"] == "Development"


def test_psi_of_a_number_is_over_the_earlier_deciles():
    before, now = BEFORE.assign(age=np.arange(1500) % 100), NOW.assign(age=20 + np.arange(1500) % 100)
    shares = np.array([0.5 / 1500] * 2 + [0.1] * 7 + [0.3])
    expected = np.sum((shares - 0.1) * np.log(shares / 0.1))
    assert stability(compared("regression", before, now), "age")["psi"] == pytest.approx(expected)


def test_the_test_of_shares_is_pearsons():
    counts = np.array([[50, 30, 20, 0], [60, 20, 60, 10]])
    shares = Shares(before=counts[0] / 100, now=counts[1] / 150, rows_before=100, rows_now=150)
    assert shares_p_value(shares, 1, None) == pytest.approx(chi2_contingency(counts).pvalue)


def test_clusters_that_each_lie_in_one_bin_count_as_one_row():
    clusters, size = np.array([10, 30, 60]), 7
    assert precision_of(size * clusters, np.diag(size**2 * clusters)) == pytest.approx((100, 1))


def test_counts_are_rows_and_weights_are_not():
    def channel(before, now, **settings):
        return stability(compared("regression", before, now, features=["channel"], **settings), "channel")

    before, now = BEFORE.assign(n=3), NOW.assign(n=3)
    plain, counted, weighted = (
        channel(before, now),
        channel(before, now, count="n"),
        channel(before, now, weight="n"),
    )
    assert counted["noise"] == pytest.approx(plain["noise"] / 3)
    assert weighted == pytest.approx(plain)


def test_weights_decide_the_shares():
    before, now = with_channels(BEFORE, a=500, b=500), with_channels(NOW, a=500, b=500)
    found = compared("regression", before.assign(w=1), now.assign(w=np.repeat([4, 1], 500)), weight="w")
    assert stability(found, "channel")["psi"] == pytest.approx(0.3 * np.log(4))
    assert "from 50.0% to 80.0%" in findings(found)["input_drift"]


def test_clusters_raise_the_noise_only_of_the_features_that_they_share():
    before, now = (in_clusters("regression", 20, 75, seed) for seed in (1, 2))
    clustered, naive = (
        compared("regression", before, now, cluster="site"),
        compared("regression", before, now),
    )
    assert "input_drift" in findings(naive) and "input_drift" not in findings(clustered)
    assert stability(clustered, "region")["noise"] > 50 * stability(naive, "region")["noise"]
    assert stability(clustered, "amount")["noise"] < 1.5 * stability(naive, "amount")["noise"]


def test_a_column_that_went_blank_shows_with_few_clusters():
    before, now = (in_clusters("regression", 5, 200, seed) for seed in (1, 2))
    (finding,) = raised(
        compared("regression", before, now.assign(amount=np.nan), cluster="site"), "input_drift"
    )
    assert finding["about"] == ["amount"]


def test_a_shift_that_is_sure_but_small_is_no_finding():
    found = compared("regression", with_channels(BEFORE, a=750, b=750), with_channels(NOW, a=900, b=600))
    assert stability(found, "channel")["p_adjusted"] < 1e-6
    assert "input_drift" not in findings(found)


@pytest.mark.parametrize(
    ("column", "values", "words", "action"),
    [
        ("amount", np.nan, "amount is missing went from 0.0% to 100.0%", "joins that fill “amount”"),
        (
            "region",
            NOW.region.mask(NOW.index < 300, "isles"),
            "isles, which is new, went from 0.0% to 20.0%",
            "renamed",
        ),
        ("amount", NOW.amount * 1000, "or more went from", "source or unit"),
    ],
)
def test_what_moved_is_said(column, values, words, action):
    (finding,) = raised(compared("regression", BEFORE, NOW.assign(**{column: values})), "input_drift")
    assert finding["about"] == [column]
    assert words in finding["text"] and action in finding["action"]


def test_moved_inputs_and_the_outputs_that_follow_are_one_finding():
    now = NOW.assign(amount=NOW.amount * 9, p=NOW.p + 3, y=NOW.y + 3)
    assert "sample_shift" in findings(compared("regression", BEFORE, now, features=[]))
    found = findings(compared("regression", BEFORE, now))
    assert "sample_shift" not in found and "The predictions have shifted too" in found["input_drift"]


def test_rare_categories_are_never_named():
    now = NOW.assign(region=NOW.region.mask(NOW.index < 600, "secret" + (NOW.index // 3).astype(str)))
    config = {**CONFIGS["regression"], "features": FEATURES, "samples": by_split("train", "later")}
    result = reportgen.evaluate(config, stacked(train=BEFORE, later=now))
    assert "region is a rare or new value went from 0.0% to 40.0%" in page_text(result)
    assert "secret" not in page_text(result) + json.dumps(result.to_dict())


def test_many_features_make_a_short_section():
    before, now = (
        pd.DataFrame(np.random.default_rng(n).normal(size=(300, 60))).add_prefix("x") for n in (1, 2)
    )
    now.iloc[:, :40] += 1
    frame = stacked(train=before.join(BEFORE[["y", "p"]]), later=now.join(NOW[["y", "p"]]))
    config = {**CONFIGS["regression"], "features": "all", "samples": by_split("train", "later")}
    result = reportgen.evaluate(config, frame)
    (finding,) = raised(result.to_dict(), "input_drift")
    assert sorted(finding["about"]) == sorted(now.columns[:40]) and len(finding["text"]) < 300
    assert len(result.to_dict()["stability"]) == 60
    assert "The 25 of 60 features that have moved most" in page_text(result)


@pytest.mark.parametrize(
    ("then", "later", "words", "drawn"),
    [
        ({"a": 997, "b": 3}, {"a": 700, "b": 300}, "b went from under 5 rows to 30.0%", ["a", "b"]),
        ({"a": 700, "b": 300}, {"a": 997, "b": 3}, "b went from 30.0% to under 5 rows", ["a"]),
    ],
)
def test_no_share_is_given_of_too_few_rows(tmp_path, then, later, words, drawn):
    config = {**CONFIGS["regression"], "features": "channel", "samples": by_split("train", "later")}
    frame = stacked(train=with_channels(BEFORE, **then), later=with_channels(NOW, **later))
    result = reportgen.evaluate({**config, "history": str(tmp_path)}, frame)
    assert words in findings(result.to_dict())["input_drift"]
    _, table, figure, *_ = drift.blocks(result._report)
    assert {cell.text for cell in table.rows[0][2:4]} == {"30.0%", "under 5 rows"}
    (chart,) = figure.charts
    assert chart.rows == drawn and 0.003 not in chart.panels[0].marks
    (stored,) = result.to_dict()["feature_profiles"]["features"]
    assert stored["binning"]["categories"] == drawn
