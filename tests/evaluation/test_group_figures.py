"""The ratios of groups' rates and the back-test, against pandas and on data whose truth is known."""

import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import brentq
from scipy.stats import binomtest

import reportgen
from reportgen.dataset import passes
from tests.evaluation.cases import QUICK
from tests.evaluation.test_passes import bound
from tests.review.conftest import nightly  # noqa: F401
from tests.support import binary, evaluate, findings, page_text, record, results, value

NAMES = ["under 25", "25 to 39", "40 to 61", "62 and over"]
AGE = {"column": "age", "bands": [25, 40, 62], "reference": "40 to 61"}


def applicants(seed, rows=600):
    """Scores of one decimal, so that many tie with the threshold."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": rng.integers(18, 80, rows), "p": rng.integers(0, 10, rows) / 10})
    frame["y"] = (rng.random(rows) < frame.p).astype(int)
    return frame.assign(w=rng.lognormal(8, 1, rows), c=rng.integers(0, rows // 3, rows))


def gaps_at(found, threshold):
    (gaps,) = [one for one in found["gaps"] if one["threshold"] == threshold]
    return gaps


def ratios(found, threshold):
    return {(one["group"], one["rate"]): one for one in gaps_at(found, threshold)["ratios"]}


def flagged_by_group(**counts):
    """Each group has 1,000 rows, of which so many score 0.9 and the rest 0.1."""
    flagged = np.concatenate([np.arange(1000) < count for count in counts.values()])
    return {
        "g": np.repeat(list(counts), 1000),
        "p": np.where(flagged, 0.9, 0.1),
        "y": np.arange(len(flagged)) % 2,
    }


@pytest.mark.parametrize("mode", ["held", "streamed", "bounded"])
@pytest.mark.parametrize(
    ("seed", "settings"),
    list(enumerate([{}, {"weight": "w"}, {"cluster": "c"}, {"weight": "w", "cluster": "c"}])),
)
def test_every_figure_agrees_with_pandas(seed, settings, mode, tmp_path, monkeypatch):
    frame = applicants(seed)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    if mode != "held":
        monkeypatch.setattr(passes, "HELD_LINES", 10)
    if mode == "bounded":
        bound(monkeypatch)
    config = binary(data=str(tmp_path / "rows.csv"), slices=[AGE], thresholds=[0.3], **QUICK, **settings)
    found = reportgen.evaluate(config).to_dict()

    weight = frame.w if "weight" in settings else pd.Series(1, frame.index)
    band = pd.cut(frame.age, [0, 25, 40, 62, 200], right=False, labels=NAMES)
    columns = frame.assign(flagged=frame.p >= 0.3, unflagged=frame.p < 0.3)[
        ["flagged", "unflagged", "p", "y"]
    ]
    means = columns.mul(weight, axis=0).groupby(band).sum().div(weight.groupby(band).sum(), axis=0)
    to_reference = (means / means.loc["40 to 61"]).drop("40 to 61")[["flagged", "unflagged"]].stack()
    assert {key: one["value"] for key, one in ratios(found, 0.3).items()} == approx(to_reference.to_dict())
    assert all(one["lower"] < one["value"] < one["upper"] for one in ratios(found, 0.3).values())
    judged = means[weight.groupby(band).sum() ** 2 / (weight**2).groupby(band).sum() >= 30]
    for rate in ("flagged", "unflagged"):
        assert gaps_at(found, 0.3)[f"{rate}_rate_ratio"] == approx(judged[rate].min() / judged[rate].max())
    for metric, expected in {
        "mean_probability": means.p,
        "observed_over_expected": means.y / means.p,
    }.items():
        assert [value(found, metric, group=name) for name in NAMES] == approx(expected.tolist())
    assert found["clusters"] == (frame.c.nunique() if "cluster" in settings else None)


def test_the_interval_is_where_the_two_wilson_intervals_put_it():
    rows = flagged_by_group(a=300, b=100)
    found = ratios(results(binary(slices=[{"column": "g", "reference": "b"}], **QUICK), rows), 0.5)
    for rate, (ours, theirs) in {"flagged": (300, 100), "unflagged": (700, 900)}.items():
        (low, high), (their_low, their_high) = (
            binomtest(k, 1000).proportion_ci(method="wilson") for k in (ours, theirs)
        )
        p, q = ours / 1000, theirs / 1000
        lower = brentq(lambda r: p - r * q - math.hypot(p - low, r * (their_high - q)), 0, 9)  # noqa: B023
        upper = brentq(lambda r: p - r * q + math.hypot(high - p, r * (q - their_low)), 0, 9)  # noqa: B023
        assert (found["a", rate]["lower"], found["a", rate]["upper"]) == approx((lower, upper))


def test_copies_in_a_cluster_and_uneven_weights_do_not_narrow_the_interval():
    def width(frame, **settings):
        found = results(binary(slices=[AGE], thresholds=[0.3], **settings), frame)
        ratio = ratios(found, 0.3)["25 to 39", "flagged"]
        return math.log(ratio["upper"] / ratio["lower"])

    once = applicants(0).assign(c=range(600))
    copied = pd.concat([once] * 9, ignore_index=True)
    assert width(copied, cluster="c") == approx(width(once), rel=0.2)
    assert width(copied) == approx(width(once) / 3, rel=0.05)
    assert width(once, weight="w") > 1.3 * width(once)


def test_the_two_ratios_are_named_apart():
    """Of the refused, the ratio is under four fifths; of the approved it is well over."""
    rows = flagged_by_group(a=100, b=50)
    result = evaluate(binary(slices=[{"column": "g", "reference": "b"}], thresholds=[0.5], **QUICK), rows)
    sentence = findings(result.to_dict())["rates_against_reference"]
    assert "against “b” of “g”, the lowest ratio of flagged rates is 2.00 (1.4" in sentence
    assert "that of unflagged rates is 0.947 (0.92" in sentence
    text = page_text(result)
    assert "Flagged rate Ratio of flagged rates Unflagged rate Ratio of unflagged rates a 10.0%" in text
    assert "do not show compliance with any law" in text

    text = page_text(evaluate(binary(slices=["g"], thresholds=[0.5], **QUICK), rows))
    assert (
        "ratio of flagged rates is 0.50 (0.36 to 0.69), for “b” against “a”; that of unflagged rates is 0.947"
        in text
    )


def test_a_reference_that_is_never_flagged_gives_no_ratio():
    result = evaluate(
        binary(slices=[{"column": "g", "reference": "b"}], **QUICK), flagged_by_group(a=100, b=0)
    )
    found = ratios(result.to_dict(), 0.5)
    assert [found["a", "flagged"][end] for end in ("value", "lower", "upper")] == [None] * 3
    assert found["a", "unflagged"]["value"] == approx(0.9)
    assert "A ratio is n/a where the reference group's rate is 0." in page_text(result)


def graded(**grades):
    """For each grade, its probability and the defaults among its 1,000 rows."""
    probabilities, defaults = zip(*grades.values(), strict=True)
    truth = np.concatenate([np.arange(1000) < count for count in defaults])
    p = np.repeat(probabilities, 1000)
    return {
        "grade": np.repeat(list(grades), 1000),
        "p": p,
        "points": -100 * np.log(p),
        "y": truth.astype(int),
    }


GRADES = graded(B=(0.2, 200), A=(0.02, 40), AA=(0.01, 0), AAA=(0.001, 1))


def test_grades_read_as_a_back_test():
    text = page_text(evaluate(binary(slices=["grade"]), GRADES))
    assert "In the back-test, the probabilities are too low for “A”, and too high for “AA”." in text
    assert "AAA too few to judge 1,000 1 1 0.10% 0.10%" in text
    low, high = binomtest(40, 1000).proportion_ci(method="wilson")
    assert f"A predicts too low 1,000 20 40 2.0% 4.0% ({100 * low:.1f} to {100 * high:.1f}) 2.00 (1." in text
    _, none_seen = binomtest(0, 1000).proportion_ci(method="wilson")
    assert f"(0.00 to {none_seen / 0.01:.2f})" in text
    page_one = text.partition("Data and baseline Of")[0]
    assert "In the back-test by “grade”, the probabilities are too low for “A”, and too high" in page_one
    assert "Each group of “grade”" not in text  # its skill, which a grade cannot have


def test_a_scorecards_grades_are_tested_on_the_first_model_with_probabilities():
    models = [{"score": "points", "direction": "lower"}, {"score": "p"}]
    text = page_text(evaluate(binary(models=models, slices=["grade"], **QUICK), GRADES))
    assert "the probabilities of “p” are too low for “A”" in text


def test_hospitals_that_are_the_clusters_still_have_intervals():
    rows = {**graded(north=(0.1, 100), south=(0.1, 160), west=(0.1, 95)), "p": np.tile([0.05, 0.15], 1500)}
    text = page_text(evaluate(binary(slices=["grade"], cluster="grade", **QUICK), rows))
    low, high = binomtest(160, 1000).proportion_ci(method="wilson")
    assert f"south predicts too low 1,000 100 160 10.0% 16.0% ({100 * low:.1f} to {100 * high:.1f})" in text
    assert "Each group is one cluster" in text


def test_page_one_names_the_filter_and_the_clusters(tmp_path):
    frame = applicants(0).assign(split=["test", "train"] * 300)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    data = {"path": str(tmp_path / "rows.csv"), "where": {"split": "test"}}
    text = page_text(evaluate(binary(data=data, cluster="c", **QUICK)))
    clusters = frame.c[frame.split == "test"].nunique()
    assert f"300 rows where “split” is “test”, in {clusters} clusters of “c”, none excluded" in text


def test_fixed_bands_are_matched_across_runs_until_they_change(nightly):  # noqa: F811
    def run(seed, bands):
        gate = {"metric": "roc_auc", "slice": "age", "versus": "previous", "at_least": -0.5}
        return nightly(binary(slices=[{**AGE, "bands": bands}], gates=[gate], **QUICK), applicants(seed))

    first, second = run(0, [25, 40, 62]), run(1, [25, 40, 62])
    changes = [
        record(second["metrics"], "roc_auc", group=name)["value"] - value(first, "roc_auc", group=name)
        for name in NAMES
    ]
    assert second["gates"][0]["value"] == approx(min(changes))
    moved = run(1, [30, 40, 62])
    assert moved["groupings"][0]["groups"][0] == "under 30"
    assert moved["gates"][0]["reason"] == "the earlier run's bands are cut at other values"
