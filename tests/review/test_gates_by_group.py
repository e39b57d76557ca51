"""A slice's groups against those of an earlier run."""

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from tests.evaluation.cases import NO_BOOTSTRAP
from tests.support import binary, evaluate, findings, page_text, regression, results, scored


def gated(by, **settings):
    gate = {"metric": "roc_auc", "slice": by, "versus": "previous", "at_least": -0.15}
    return binary(gates=[gate], **NO_BOOTSTRAP, **settings)


def inverted(rows, where):
    return {**rows, "p": np.where(where, 1 - rows["p"], rows["p"])}


def test_a_band_is_still_judged_once_a_new_extreme_renames_it(nightly):
    rows = scored(1200, 2) | {"age": np.resize(np.arange(20, 80), 1200)}
    nightly(gated("age"), rows)
    oldest = rows["age"] >= 65
    now = inverted(rows, oldest) | {"age": np.append(rows["age"][:-1], 90)}
    gate = nightly(gated("age"), now)["gates"][0]
    assert (gate["status"], gate["failed_groups"]) == ("fail", ["65 to 90"])
    assert gate["value"] == approx(1 - 2 * roc_auc_score(rows["y"][oldest], rows["p"][oldest]))


@pytest.mark.parametrize("by", ["x", ["x", "g"]])
def test_a_continuous_column_is_judged_every_night(nightly, by):
    def night(seed):
        x = np.random.default_rng(100 + seed).normal(seed / 10, 1, 4000)
        return scored(4000, 2, seed=seed) | {"x": x, "g": np.resize(["a", "b"], 4000)}

    gates = [nightly(gated(by), night(seed))["gates"][0] for seed in range(3)]
    assert [(gate["status"], gate["new_groups"]) for gate in gates[1:]] == [("pass", [])] * 2
    last = night(3)
    assert nightly(gated(by), inverted(last, last["x"] > 0.7))["gates"][0]["status"] == "fail"


def test_another_number_of_bands_is_no_pass_until_it_is_accepted(nightly):
    rows = scored(1200, 2) | {"age": np.resize(np.arange(20, 80), 1200)}
    nightly(gated("age"), rows)
    thirds = gated({"column": "age", "bands": 3})
    found = nightly(thirds, rows, accept=True)
    assert (found["passed"], len(found["groupings"][0]["groups"])) == (False, 3)
    assert nightly(thirds, rows)["passed"]


ROWS = scored(900, 2) | {"g": np.resize(["A", "B", "C"], 900)}


def test_a_respelt_group_is_the_same_group(nightly):
    nightly(gated("g"), ROWS)
    now = inverted(ROWS, ROWS["g"] == "C") | {"g": np.resize(["A", "B", "c"], 900)}
    gate = nightly(gated("g"), now)["gates"][0]
    assert (gate["failed_groups"], gate["missing_groups"], gate["new_groups"]) == (["c"], [], [])


@pytest.mark.parametrize("left", [0, 2])
def test_a_group_that_is_gone_fails_and_is_named(nightly, tmp_path, left):
    nightly(gated("g"), ROWS)
    kept = (ROWS["g"] != "C") | (np.arange(900) < 3 * left)
    now = {name: column[kept] for name, column in ROWS.items()}
    result = evaluate(gated("g", history=str(tmp_path / "history"), output={"sections": []}), now)
    found = result.to_dict()
    assert (found["passed"], found["gates"][0]["missing_groups"]) == (False, ["C"])
    assert "“C” is gone" in page_text(result)
    assert "“C”" in findings(found)["group_missing"]


def test_a_new_group_is_named_as_not_compared(nightly, tmp_path):
    nightly(gated("g"), ROWS)
    now = ROWS | {"g": np.append(ROWS["g"][:-90], ["D"] * 90)}
    result = evaluate(gated("g", history=str(tmp_path / "history"), output={"sections": []}), now)
    assert (result.passed, result.to_dict()["gates"][0]["new_groups"]) == (True, ["D"])
    assert "Not compared with the earlier run, which has no ROC AUC for it: “D”" in page_text(result)


def test_a_new_group_without_a_value_fails(nightly):
    nightly(gated("g"), ROWS)
    now = ROWS | {"g": np.where((np.arange(900) < 100) & (ROWS["y"] == 1), "D", ROWS["g"])}
    assert nightly(gated("g"), now)["gates"][0]["failed_groups"] == ["D"]


def test_a_group_that_lost_every_score_fails_a_gate_on_every_group():
    rows = ROWS | {
        "g": np.append(ROWS["g"][:-30], ["Z"] * 30),
        "p": np.append(ROWS["p"][:-30], [np.nan] * 30),
    }
    gates = results(
        binary(gates=[{"metric": "roc_auc", "slice": "g", "at_least": 0.8}], **NO_BOOTSTRAP), rows
    )["gates"]
    assert [(gate["status"], gate["failed_groups"]) for gate in gates] == [("fail", ["Z"]), ("pass", [])]


def test_a_rare_group_may_come_and_go(nightly):
    nightly(gated("g"), ROWS | {"g": np.append(ROWS["g"][:-8], ["rare"] * 8)})
    assert nightly(gated("g"), ROWS)["passed"]


def test_periods_that_share_nothing_with_the_earlier_run_are_no_pass(nightly):
    config = gated("day", time="day")
    nightly(config, ROWS | {"day": ["2026-01-05"] * 900})
    gate = nightly(config, ROWS | {"day": ["2026-02-05"] * 900})["gates"][0]
    assert (gate["status"], gate["missing_groups"], gate["new_groups"]) == ("fail", [], ["2026-02"])


def test_a_group_under_min_group_is_named_and_gives_no_figure_away():
    config = regression(gates=[{"metric": "mae", "slice": "g", "at_most": 2}], **NO_BOOTSTRAP)
    rows = {"y": [1, 2, 3, 4, 5, 777], "p": [2, 3, 4, 5, 6, 0], "g": [*"aaaaa", "b"]}
    gate = results(config, rows)["gates"][0]
    assert (gate["value"], gate["small_groups"]) == (1, ["(other)"])
    assert results(config, rows | {"g": list("abcdef")})["gates"][0]["status"] == "fail"
