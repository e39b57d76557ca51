import shutil

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from reportgen import ReportgenError
from tests.evaluation.cases import NO_BOOTSTRAP, QUICK, multiclass
from tests.support import binary, record, regression, results, scored

# At 0.5, p finds 9 of 10 positives in the east and 6 of 10 in the west, and flags 2 of 20 negatives.
# At 0.2 it finds them all. q finds 10 of the 20 at 0.5.
ROWS = {
    "g": ["east"] * 4 + ["west"] * 4,
    "y": [1, 1, 0, 0] * 2,
    "p": [0.9, 0.3, 0.6, 0.1] * 2,
    "q": [0.4, 0.3, 0.6, 0.1, 0.9, 0.8, 0.6, 0.1],
    "n": [9, 1, 1, 9, 6, 4, 1, 9],
}
RIVALS = [{"score": "p"}, {"score": "q"}]
TRIAGE = [{"name": "Triage", "at_least": {"recall": 0.9}}]


def judged(gate, rows=ROWS, **settings):
    count = {"count": "n"} if "n" in rows else {}
    found = results(binary(gates=[gate], **{**QUICK, **count, **settings}), rows)
    assert found["passed"] == (found["gates"][0]["status"] != "fail")
    return found["gates"][0]


@pytest.mark.parametrize(
    ("gate", "figure"),
    [
        ({"metric": "recall"}, 0.75),
        ({"metric": "sensitivity", "threshold": 0.25}, 1),
        ({"metric": "fp", "threshold": 0.5}, 2),
        ({"metric": "roc_auc"}, 1 - 5 * 2 / 400),
        ({"metric": "rows_used"}, 40),
        ({"metric": "prevalence"}, 0.5),
        ({"metric": "recall", "model": "q"}, 0.5),
        ({"metric": "recall", "versus": "q"}, 0.25),
        ({"metric": "recall", "versus": "q", "threshold": 0.35}, 0.75 - 0.95),
        ({"metric": "recall", "model": "q", "versus": "p"}, -0.25),
        ({"metric": "roc_auc", "versus": "q"}, (10 * 2 - 5 * 2) / 400),
        ({"metric": "false_positive_rate", "versus": "q"}, 0),
    ],
)
def test_a_limit_met_exactly_passes(gate, figure):
    exact = judged({**gate, "at_least": figure, "at_most": figure}, models=RIVALS)
    assert (exact["status"], exact["value"]) == ("pass", approx(figure))
    assert judged({**gate, "at_most": figure - 0.001}, models=RIVALS)["status"] == "fail"


def test_an_undefined_value_fails():
    gate = judged({"metric": "precision", "threshold": 0.95, "at_least": 0})
    assert (gate["status"], gate["reason"]) == ("fail", "no row is predicted positive")


@pytest.mark.parametrize(("margin", "status"), [(1e-6, "pass"), (-1e-6, "fail")])
def test_confident_is_judged_on_the_bound(margin, status):
    lower, upper = binomtest(15, 20).proportion_ci(method="wilson")
    for limit in ({"at_least": lower - margin}, {"at_most": upper + margin}):
        assert judged({"metric": "recall", "confident": True, **limit})["status"] == status


def test_confident_needs_an_interval():
    with pytest.raises(ReportgenError, match="comes from the bootstrap"):
        judged({"metric": "f1", "at_least": 0, "confident": True}, **NO_BOOTSTRAP)
    config = regression(gates=[{"metric": "rmse", "at_most": 1, "confident": True}], **QUICK)
    gate = results(config, {"y": np.arange(40), "p": np.arange(40)})["gates"][0]
    assert (gate["status"], gate["reason"]) == ("fail", "it has no interval")


@pytest.mark.parametrize(("limit", "failed"), [(0.6, []), (0.7, ["west"]), (0.95, ["east", "west"])])
def test_every_group_must_pass(limit, failed):
    gate = judged({"metric": "recall", "slice": "g", "at_least": limit})
    assert (gate["failed_groups"], gate["group"], gate["value"]) == (failed, "west", 0.6)
    assert gate["status"] == ("fail" if failed else "pass")


def test_a_group_without_the_figure_fails():
    gate = judged({"metric": "recall", "slice": "g", "at_least": 0}, {**ROWS, "y": [1, 1, 0, 0, 0, 0, 0, 0]})
    assert gate["failed_groups"] == ["west"]


def test_groups_against_a_rival():
    gate = judged({"metric": "recall", "slice": "g", "versus": "q", "at_least": 0}, models=RIVALS)
    assert (gate["failed_groups"], gate["value"]) == (["west"], approx(-0.4))


def test_a_fixed_use_case():
    gate = {"metric": "recall", "use_case": "Low", "at_least": 1}
    found = judged(gate, use_cases=[{"name": "High", "threshold": 0.7}, {"name": "Low", "threshold": 0.2}])
    assert (found["status"], found["threshold"], found["corrected"]) == ("pass", 0.2, False)


def test_a_searched_use_case_is_judged_on_the_corrected_figure():
    gate = {"metric": "youden_j", "use_case": "Best", "at_least": 0}
    found = results(binary(gates=[gate], use_cases=[{"name": "Best", "maximize": "youden_j"}]), scored())
    figure = record(found["metrics"], "youden_j", threshold=found["use_cases"][0]["threshold"])
    assert found["gates"][0]["value"] == approx(figure["corrected"])
    assert found["gates"][0]["corrected"] and figure["corrected"] < figure["value"]


def test_a_group_takes_its_share_of_the_correction_to_a_count():
    rows = scored() | {"g": ["small"] * 40 + ["large"] * 360}
    gate = {"metric": "tp", "use_case": "Triage", "slice": "g", "at_least": 0}
    found = results(binary(gates=[gate], use_cases=TRIAGE), rows)
    threshold = found["use_cases"][0]["threshold"]
    whole, small = (record(found["metrics"], "tp", threshold=threshold, group=g) for g in (None, "small"))
    assert found["gates"][0]["value"] == approx(small["value"] + (whole["corrected"] - whole["value"]) / 10)


def test_a_use_case_that_cannot_be_judged_is_no_pass():
    gate = {"metric": "recall", "use_case": "Triage", "at_least": 0}
    found = judged(gate, use_cases=[{"name": "Triage", "at_least": {"recall": 1, "precision": 1}}])
    assert found["status"] == "fail" and "no threshold" in found["reason"]
    with pytest.raises(ReportgenError, match="is searched for"):
        judged(gate, use_cases=TRIAGE, **NO_BOOTSTRAP)


def test_each_model_meets_a_use_case_at_its_own_threshold():
    rows = scored()
    gate = {"metric": "precision", "use_case": "Triage", "versus": "q", "at_least": 0}
    found = judged(gate, {**rows, "q": rows["p"] / 7}, models=RIVALS, use_cases=TRIAGE, intervals={})
    assert found["value"] == approx(0, abs=0.005)


@pytest.mark.parametrize(
    ("gate", "figure"),
    [
        ({"metric": "accuracy"}, 4 / 6),
        ({"metric": "recall", "class": "B"}, 1 / 2),
        ({"metric": "recall"}, (1 + 1 / 2 + 0) / 3),
        ({"metric": "precision", "average": "weighted"}, (3 * 3 / 4 + 2 * 1 / 2) / 6),
        ({"metric": "f1", "average": "micro"}, 4 / 6),
        ({"metric": "prevalence", "class": "c"}, 1 / 6),
        ({"metric": "recall", "class": "b", "slice": "g"}, 0),
    ],
)
def test_multiclass(gate, figure):
    config = multiclass(models=[{"prediction": "p"}], gates=[{**gate, "at_least": 0.4}], min_group=1)
    found = results(config, {"y": list("aaabbc"), "p": list("aaabab"), "g": list("xxzxzz")})["gates"][0]
    assert (found["value"], found["status"]) == (approx(figure), "pass" if figure >= 0.4 else "fail")


def test_a_difference_is_the_model_minus_the_rival_even_where_lower_is_better():
    models, gate = [{"prediction": "p"}, {"prediction": "q"}], {"metric": "mae", "versus": "q", "at_most": 0}
    found = results(regression(models=models, gates=[gate]), {"y": [1, 2], "p": [2, 3], "q": [4, 5]})
    assert (found["gates"][0]["value"], found["passed"]) == (-2, True)


@pytest.mark.parametrize(
    ("blank", "gates", "statuses"),
    [
        (5, [{"metric": "roc_auc", "at_least": 0}], ["pass", "pass"]),
        (6, [{"metric": "roc_auc", "at_least": 0}], ["pass", "fail"]),
        (6, [{"metric": "excluded_rate", "at_most": 0.1}], ["pass"]),
        (50, [], []),
    ],
)
def test_excluded_rows_are_gated_wherever_there_are_gates(blank, gates, statuses):
    rows = scored(100)
    rows["p"][:blank] = np.nan
    assert [gate["status"] for gate in results(binary(gates=gates, **QUICK), rows)["gates"]] == statuses


def auc(rows):
    return roc_auc_score(rows["y"], rows["p"])


def test_previous_is_the_last_run_that_passed(nightly):
    config = binary(gates=[{"metric": "roc_auc", "versus": "previous", "at_least": -0.1}], **QUICK)
    first, second, degraded = scored(seed=1), scored(seed=2), scored(separation=0.3)
    gates = [nightly(config, rows)["gates"][0] for rows in (first, second, degraded, degraded, first)]
    assert [gate["status"] for gate in gates] == ["skipped", "pass", "fail", "fail", "pass"]
    assert [gate["value"] for gate in gates[3:]] == approx(
        [auc(degraded) - auc(second), auc(first) - auc(second)]
    )


def test_a_use_case_is_set_against_its_earlier_threshold(nightly):
    gate = {"metric": "precision", "use_case": "Triage", "versus": "previous", "at_least": -0.01}
    config, rows = binary(gates=[gate], use_cases=TRIAGE), scored()
    nightly(config, rows)
    assert nightly(config, {**rows, "p": rows["p"] / 7})["gates"][0]["value"] == approx(0, abs=0.005)


def test_a_gate_follows_a_changed_headline_threshold(nightly):
    gates, rows = [{"metric": "recall", "versus": "previous", "at_least": -0.1}], dict(ROWS)
    nightly(binary(gates=gates, thresholds=[0.2], count="n", **QUICK), rows)
    gate = nightly(binary(gates=gates, thresholds=[0.5], count="n", **QUICK), rows)["gates"][0]
    assert (gate["status"], gate["value"]) == ("fail", -0.25)


def test_a_pinned_run(nightly, tmp_path):
    nightly(binary(**QUICK), approved := scored(seed=1))
    pinned = str(shutil.copy(tmp_path / "out" / "results.json", tmp_path / "approved.json"))
    gate = {"metric": "roc_auc", "versus": pinned, "at_least": -0.03}
    worse = judged(gate, degraded := scored(separation=0.3))
    assert (worse["status"], worse["value"]) == ("fail", approx(auc(degraded) - auc(approved)))
    assert judged(gate, approved)["status"] == "pass"
    assert judged({**gate, "confident": True}, approved)["status"] == "fail"
    assert judged({**gate, "metric": "recall", "threshold": 0.33}, approved)["status"] == "fail"
    with pytest.raises(ReportgenError, match="another positive class"):
        judged(gate, approved, labels={"positive": "0"})


@pytest.mark.parametrize(
    ("gate", "message"),
    [
        ({"metric": "roc_auk"}, 'Did you mean "roc_auc"'),
        ({"metric": "rmse"}, "not a metric that can be used here"),
        ({"metric": "recall", "at_least": 90}, "write 0.9"),
        ({"metric": "roc_auc", "threshold": 0.5}, "does not depend on a threshold"),
        ({"metric": "roc_auc", "versus": "nowhere.json"}, "nowhere.json"),
    ],
)
def test_a_gate_that_cannot_be_meant(gate, message):
    with pytest.raises(ReportgenError, match=message):
        judged({"at_least": 0, **gate})
