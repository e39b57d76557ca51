"""Features against those of the previous run."""

import json
import shutil

import numpy as np
import pytest

import reportgen
from reportgen.dataset import passes
from reportgen.errors import ReportgenError
from tests.drift.drawn import CONFIGS, FEATURES, cases, compared
from tests.samples.drawn import raised
from tests.support import ROOT, findings, page_text, write_case

BEFORE, NOW = cases("regression", 1500, seed=1), cases("regression", 1500, seed=2)
BOTH = cases("regression", 1500, seed=2, app=0.45, broken="south")


@pytest.fixture
def nightly(tmp_path):
    def run(frame, *, task="regression", accept=False, **settings):
        config = {**CONFIGS[task], "features": "all", "history": str(tmp_path / "history"), **settings}
        result = reportgen.evaluate({**config, "intervals": {"replicates": 200}}, frame, accept=accept)
        result.write(tmp_path / "out", formats=[])
        return result

    return run


def status(result):
    (criterion,) = result.to_dict()["fail_on"]
    return criterion["status"]


def test_a_run_is_compared_as_a_sample_would_be(nightly):
    assert nightly(BEFORE).to_dict()["stability"] == []
    found, as_samples = nightly(BOTH).to_dict(), compared("regression", BEFORE, BOTH)
    assert found["stability"] == [
        pytest.approx(one | {"versus": "previous"}) for one in as_samples["stability"]
    ]
    why = findings(as_samples)["sample_gap"].partition("About")[2]
    assert "is south" in why and findings(found)["changed_since_last_run"].endswith(why)


def test_a_gain_is_split_too(nightly):
    nightly(BOTH)
    text = findings(nightly(BEFORE).to_dict())["changed_since_last_run"]
    assert "also does better on like cases" in text and "is south" in text


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        (NOW.assign(amount=np.nan), "amount is missing went from 0.0% to 100.0%"),
        (NOW.assign(region="north"), "region is north went from"),
        (NOW.assign(amount=np.where(NOW.amount > 50, "high", "low")), "amount is a rare or new value"),
        (
            NOW.assign(region=NOW.region.mask(NOW.index < 450, "isles")),
            "such as “isles”, went from 0.0% to 30.0%",
        ),
        (NOW.drop(columns="age"), "“age” was a feature of the previous run"),
    ],
    ids=["blank", "constant", "text", "new category", "gone"],
)
def test_a_broken_column_is_named(nightly, changed, words):
    nightly(BEFORE)
    (finding,) = raised(nightly(changed).to_dict(), "input_drift")
    assert len(finding["about"]) == 1 and words in finding["text"]


def test_the_table_names_a_new_category(nightly):
    nightly(BEFORE)
    page = page_text(nightly(NOW.assign(region=NOW.region.mask(NOW.index < 450, "isles"))))
    assert "region (other), such as isles 0.0% 30.0%" in page


def test_bins_follow_the_data_from_run_to_run(nightly):
    nightly(BEFORE)
    nightly(NOW.assign(amount=NOW.amount * 1000))
    assert "input_drift" in findings(nightly(BEFORE.assign(amount=BEFORE.amount * 4000)).to_dict())


def test_another_list_of_features_is_compared_where_it_can_be(nightly):
    nightly(BEFORE, features=["age", "amount"])
    result = nightly(NOW, features=["amount", "region"])
    assert [one["column"] for one in result.to_dict()["stability"]] == ["amount"]
    assert "input_drift" not in findings(result.to_dict())
    assert "“region” is new, and not compared" in page_text(result)


def test_fail_on_holds_until_the_change_is_accepted(nightly):
    watched = {"fail_on": ["input_drift"]}
    blank = NOW.assign(age=NOW.age.mask(NOW.index < 500))
    statuses = [status(nightly(frame, **watched)) for frame in (BEFORE, NOW, blank, blank)]
    assert statuses == ["skipped", "pass", "fail", "fail"]
    nightly(blank, accept=True, **watched)
    assert status(nightly(blank, **watched)) == "pass"


def test_fail_on_does_not_pass_on_a_run_without_features(nightly):
    nightly(BEFORE, features=[])
    result = nightly(NOW, fail_on=["input_drift"])
    assert status(result) == "fail" and "--accept" in result.to_dict()["fail_on"][0]["reason"]


def test_fail_on_needs_rows_to_compare_with():
    watched = {"features": FEATURES, "fail_on": ["input_drift"]}
    with pytest.raises(ReportgenError, match="Add `history` or `samples`"):
        reportgen.evaluate({**CONFIGS["regression"], **watched}, NOW)
    assert [compared("regression", BEFORE, now, **watched)["passed"] for now in (NOW, BOTH)] == [True, False]


def test_another_series_is_not_compared(nightly):
    nightly(BOTH, series="other")
    assert nightly(NOW, series="own").to_dict()["stability"] == []


def test_a_damaged_profile_is_a_damaged_entry(nightly, tmp_path):
    nightly(BEFORE)
    (path,) = tmp_path.glob("history/2*/results.json")
    stored = json.loads(path.read_text("utf-8"))
    stored["feature_profiles"]["features"][0]["shares"].pop()
    path.write_text(json.dumps(stored), "utf-8")
    assert "history_damaged" in findings(nightly(NOW).to_dict())


def test_a_history_of_the_first_release_is_not_compared(tmp_path):
    folder = shutil.copytree(ROOT / "tests/record/released", tmp_path / "released")
    path = folder / "banded.yaml"
    path.write_text(path.read_text("utf-8") + "\nfeatures: all\n", "utf-8")
    result = reportgen.evaluate(path)
    assert result.to_dict()["provenance"]["previous"] and result.to_dict()["stability"] == []
    assert "The previous run has none of these features" in page_text(result)


def test_what_is_stored_gives_no_row_away(nightly):
    frame = BEFORE.assign(region=BEFORE.region.mask(BEFORE.index == 0, "secret"))
    frame.loc[0, "y"] = 1000
    profiles = nightly(frame, features=["region"]).to_dict()["feature_profiles"]
    (region,) = profiles["features"]
    assert "secret" not in json.dumps(profiles) and max(region["errors"]) < 10
    assert np.dot(region["shares"], region["errors"]) == pytest.approx((frame.y - frame.p).abs().mean())


def test_a_stored_run_verifies_and_streaming_gives_the_same(tmp_path, monkeypatch):
    config = {
        **CONFIGS["regression"],
        "features": "all",
        "history": "history",
        "intervals": {"replicates": 200},
    }
    for frame in (BEFORE, BOTH):
        path = write_case(tmp_path, config, frame)
        held = reportgen.evaluate(path)
        if frame is BOTH:
            with monkeypatch.context() as patch:
                patch.setattr(passes, "HELD_LINES", 10)
                streamed = reportgen.evaluate(path).to_dict()
        held.write(tmp_path / "out", formats=[])
    assert reportgen.verify(path, tmp_path / "out" / "results.json").differences == []
    assert streamed["stability"] == held.to_dict()["stability"]
    assert "the mix of cases" in findings(streamed)["changed_since_last_run"]
    assert findings(streamed)["changed_since_last_run"] == findings(held.to_dict())["changed_since_last_run"]
