import json
from math import log

import numpy as np
import pytest
from pytest import approx
from scipy.stats import chi2

from tests.evaluation.cases import QUICK, multiclass
from tests.support import binary, findings, regression, scored

GATED = {"gates": [{"metric": "roc_auc", "versus": "previous", "at_least": -0.1}], **QUICK}


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (regression(), "task"),
        (binary(truth="z"), "truth"),
        (binary(labels={"positive": "0"}), "positive class"),
    ],
)
def test_an_unlike_run_is_not_compared(nightly, other, reason):
    rows = scored()
    nightly(other | QUICK, {**rows, "z": rows["y"]})
    found = nightly(binary(**GATED), rows)
    assert (found["gates"][0]["status"], found["drift"]) == ("fail", None)
    assert f"another {reason}" in found["gates"][0]["reason"]
    assert reason in findings(found)["history_not_comparable"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(path.read_bytes()[:500]),
        lambda path: path.write_bytes(b"\xff\x00"),
        lambda path: path.write_text(json.dumps({**json.loads(path.read_text()), "metrics": 3})),
    ],
)
def test_a_damaged_entry_is_named_and_is_no_pass(nightly, tmp_path, damage):
    nightly(binary(**GATED), scored(seed=1))
    nightly(binary(**GATED), scored(seed=2))
    newest = max((tmp_path / "history").glob("2*"))
    damage(newest / "results.json")
    found = nightly(binary(**GATED), scored(seed=1))
    assert newest.name in findings(found)["history_damaged"]
    assert found["gates"][0]["value"] == 0
    assert newest.name in found["gates"][0]["reason"] and not found["passed"]


def test_a_renamed_model_is_still_held_to_the_last_run(nightly):
    nightly(binary(models=[{"name": "v1", "score": "p"}], **GATED), scored())
    found = nightly(binary(models=[{"name": "v2", "score": "p"}], **GATED), scored(separation=0.3))
    assert not found["passed"]
    assert "changed_since_last_run" in findings(found)


def test_a_gain_does_not_hide_a_loss(nightly):
    """The ranking improves, but the scores shrink, so that recall collapses."""
    nightly(binary(**QUICK), scored(2000))
    better = scored(2000, separation=2.5)
    found = nightly(binary(**QUICK), {**better, "p": better["p"] * 0.51})
    (change,) = [finding for finding in found["findings"] if finding["code"] == "changed_since_last_run"]
    assert change["severity"] == "warning" and "recall" in change["text"].lower()


def test_psi_of_few_values(nightly):
    config, rows = binary(count="n", **QUICK), {"y": [0, 1, 1], "p": [0.1, 0.5, 0.9]}
    nightly(config, {**rows, "n": [50, 30, 20]})
    drift = nightly(config, {**rows, "n": [60, 60, 80]})["drift"]
    assert drift["psi"] == approx(-0.2 * log(0.3 / 0.5) + 0.2 * log(0.4 / 0.2))
    assert drift["noise"] == approx((1 / 100 + 1 / 200) * chi2.ppf(0.95, 2))


def test_psi_is_over_the_earlier_deciles(nightly):
    """Every value of the lowest tenth comes a second time."""
    values = np.arange(1000.0)
    nightly(regression(**QUICK), {"y": values, "p": values})
    values = np.append(values, values[:100])
    drift = nightly(regression(**QUICK), {"y": values, "p": values})["drift"]
    assert drift["psi"] == approx((2 / 11 - 0.1) * log(20 / 11) + 9 * (1 / 11 - 0.1) * log(10 / 11))


def predicted(**rows):
    """A perfect multiclass model, with this many rows of each class."""
    return {"y": list(rows), "p": list(rows), "n": list(rows.values())}


@pytest.mark.parametrize(
    ("now", "psi"),
    [
        # A fifth of the predictions move to a new class, which takes the old one's position.
        (predicted(a=500, b=300, d=200), 2 * (0.2 - 0.0005) * log(0.2 / 0.0005)),
        # 2% move to a new class, which shifts every other's position.
        (predicted(A0=20, a=480, b=300, c=200), 0.0195 * log(0.02 / 0.0005) - 0.02 * log(0.48 / 0.5)),
        (predicted(C=200, B=300, A=500), 0),
    ],
)
def test_psi_pairs_classes_by_name(nightly, now, psi):
    config = multiclass(models=[{"prediction": "p"}], count="n", **QUICK)
    nightly(config, predicted(a=500, b=300, c=200))
    assert nightly(config, now)["drift"]["psi"] == approx(psi)
