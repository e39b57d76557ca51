"""Gates and findings that must not be fooled by how samples, runs or groups differ."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.support import binary, findings, results, scored

SAMPLES = [{"name": "Dev", "where": {"s": "a"}}, {"name": "Later", "where": {"s": "b"}}]
QUICK = {"intervals": {"replicates": 200}}


def two(earlier, later):
    rows = pd.concat([pd.DataFrame(earlier).assign(s="a"), pd.DataFrame(later).assign(s="b")])
    return rows.reset_index(drop=True)


def gate(rows, metric, settings=None, **limits):
    gates = [{"metric": metric, "versus": "Dev", **limits}]
    return results(binary(samples=SAMPLES, gates=gates, **QUICK) | (settings or {}), rows)


@pytest.mark.parametrize("moved_to", [0.45, 0.55])
def test_psi_sees_a_shared_score_move_either_way(moved_to):
    # Half the rows leave one bin for an empty one, and half a row stands in for each empty bin.
    earlier = {"y": [0, 1] * 50, "p": [0.5] * 50 + [0.9] * 50}
    later = earlier | {"p": [moved_to] * 50 + [0.9] * 50}
    found = gate(two(earlier, later), "psi", at_most=0.25)
    assert found["gates"][0]["value"] == pytest.approx(2 * (0.5 - 0.005) * np.log(100))


def test_a_total_is_scaled_to_the_judged_samples_size():
    # Every positive is missed in both, at a cost of 5: 10 of 100 rows, and then 4 of 20.
    rows = two({"y": [1] * 10 + [0] * 90, "p": 0.1}, {"y": [1] * 4 + [0] * 16, "p": 0.1})
    case = {"name": "Act", "threshold": 0.5, "costs": {"fp": 0, "fn": 5}}
    found = gate(rows, "total_cost", {"use_cases": [case]}, at_most=0)
    assert (found["gates"][0]["value"], found["passed"]) == (pytest.approx(20 - 50 / 5), False)


def test_a_gate_does_not_rest_on_a_sample_that_lost_its_rows():
    rows = two(scored(400), scored(400, seed=1))
    rows.loc[:39, "p"] = None
    found = gate(rows, "gini", at_least=-0.9)
    assert not found["passed"] and "10.0% of the earlier sample is excluded" in found["gates"][0]["reason"]
    assert "40 rows of “Dev” (10.0%) were excluded" in findings(found)["sample_incomplete"]
    gates = [
        {"metric": "gini", "versus": "Dev", "at_least": -0.9},
        {"metric": "excluded_rate", "at_most": 0.2},
    ]
    assert results(binary(samples=SAMPLES, gates=gates, **QUICK), rows)["passed"]


def test_a_class_that_the_earlier_sample_lacks_is_named():
    rows = two({"y": list("ab") * 20, "h": list("ab") * 20}, {"y": list("abc") * 20, "h": list("abc") * 20})
    settings = {"task": "multiclass", "labels": {}, "models": [{"prediction": "h"}]}
    found = gate(rows, "recall", settings, at_least=-0.1, **{"class": "each"})
    assert (found["passed"], found["gates"][0]["new_classes"]) == (True, ["c"])


def test_a_sample_of_one_class_chooses_no_threshold():
    rows = two(scored(50) | {"y": 0}, scored(50))
    with pytest.raises(reportgen.ReportgenError, match="only one class"):
        results(binary(samples=SAMPLES, use_cases=[{"name": "A", "maximize": "f1"}], **QUICK), rows)


def test_a_loss_in_money_alone_or_from_a_stuck_score_is_not_called_overfitting():
    same = scored(1500)
    case = {"name": "Act", "threshold": 0.3, "value": "amount"}
    missed_grow = same | {"amount": np.where(same["p"] < 0.3, 20, 1)}
    found = results(
        binary(samples=SAMPLES, use_cases=[case], **QUICK), two(same | {"amount": 1}, missed_grow)
    )
    assert "the amounts have moved" in findings(found)["sample_gap"]
    found = results(binary(samples=SAMPLES, **QUICK), two(same, same | {"p": 0.1}))
    assert "every row of “Later” the same output" in findings(found)["sample_gap"]


@pytest.mark.parametrize(
    ("change", "failing"),
    [
        ({"note": "Reworded"}, []),
        ({"top": 60}, ["recall", "value_found", "total_cost"]),
        ({"value": "p"}, ["value_found"]),
        ({"costs": {"fp": 1, "fn": 2}}, ["total_cost"]),
    ],
)
def test_a_changed_queue_is_not_compared_with_the_old_one(change, failing, tmp_path):
    rows = pd.DataFrame(scored(200)).assign(amount=10)
    case = {"name": "Queue", "top": 20, "value": "amount", "costs": {"fp": 1, "fn": "amount"}}
    gates = [{"metric": name, "versus": "previous", "at_least": -1} for name in ("recall", "value_found")]
    gates.append({"metric": "total_cost", "versus": "previous", "at_most": 0})
    config = binary(gates=gates, history=str(tmp_path / "history"), **QUICK)
    reportgen.evaluate(config | {"use_cases": [case]}, rows).write(tmp_path / "out", formats=[])
    found = results(config | {"use_cases": [case | change]}, rows)
    assert [one["metric"] for one in found["gates"] if one["status"] == "fail"] == failing


@pytest.mark.parametrize("too_low_by", [1, 2.5])
@pytest.mark.parametrize(
    "settings", [{"cluster": "site"}, {"models": [{"score": "points", "direction": "lower"}, {"score": "p"}]}]
)
def test_page_one_names_a_group_that_fails_its_back_test(settings, too_low_by):
    rows = pd.DataFrame(scored(3600)).assign(site=np.arange(3600) % 12)
    rows = rows.assign(points=-rows.p, p=rows.p / np.where(rows.site == 3, too_low_by, 1))
    found = results(binary(slices=["site"], **QUICK) | settings, rows)
    raised = [one for one in found["findings"] if one["code"] == "back_test_failed"]
    assert [one["about"] for one in raised] == ([] if too_low_by == 1 else [["3"]])
    assert all("too low" in one["text"] for one in raised)


def test_the_lowest_ratio_names_the_group_that_it_leaves_out():
    rows = pd.DataFrame(scored(220)).assign(age=[20] * 20 + [30.5] * 100 + [50] * 100)
    by_age = {"column": "age", "bands": [25, 40, 62], "reference": "25 to 39"}
    text = findings(results(binary(slices=[by_age], thresholds=0.3, **QUICK), rows))[
        "rates_against_reference"
    ]
    assert "against “25 to under 40”" in text and "leaves out “under 25”" in text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weight": "p", "use_cases": [{"name": "A", "top": 5, "value": "p"}]}, "would be squared"),
        ({"use_cases": [{"name": "A", "costs": {"fp": 0, "fn": 1}}]}, "above 0"),
        (
            {
                "models": [{"score": "points", "direction": "lower"}],
                "gates": [{"metric": "flagged_rate", "threshold": 0.2, "at_most": 0.1}],
            },
            "suits probabilities",
        ),
    ],
)
def test_settings_that_would_pass_by_accident_are_refused(settings, message):
    with pytest.raises(reportgen.ReportgenError, match=message):
        results(binary(**settings), scored(20) | {"points": np.arange(600, 620)})
