"""`class: each` holds every class to the limit."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.evaluation.cases import NO_BOOTSTRAP
from tests.support import evaluate, page_text, results

EACH = {"metric": "recall", "class": "each"}


def with_recalls(**recalls):
    """100 rows of each class. Those that are missed are taken for the next class."""
    names = list(recalls)
    predicted = [
        name if row < round(100 * recall) else names[(place + 1) % len(names)]
        for place, (name, recall) in enumerate(recalls.items())
        for row in range(100)
    ]
    return {"y": np.repeat(names, 100), "p": predicted}


def config(gate, models=("p",), **settings):
    return {
        "task": "multiclass",
        "truth": "y",
        "models": [{"prediction": column} for column in models],
        "gates": [{**EACH, **gate}],
        **NO_BOOTSTRAP,
        **settings,
    }


def test_the_worst_class_decides_and_every_failing_one_is_named():
    rows = with_recalls(ant=0.95, bee=0.7, cat=0.6)
    result = evaluate(config({"at_least": 0.8}, labels={"classes": ["ant", "bee", "cat"]}), rows)
    gate = result.to_dict()["gates"][0]
    assert (gate["status"], gate["class"], gate["value"]) == ("fail", "cat", approx(0.6))
    assert gate["failed_classes"] == ["bee", "cat"]
    assert (
        "Not met: recall at least 80% for every class. The worst is 60.0% for “cat”. "
        "Fails for “bee” and “cat”." in page_text(result)
    )
    assert "The closest is “cat”." in page_text(evaluate(config({"at_least": 0.6}), rows))


@pytest.mark.parametrize("seed", range(4))
def test_versus_a_model_in_each_group_agrees_with_pandas(seed):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"y": rng.choice(list("abc"), 300), "g": rng.choice(list("xy"), 300)})
    for model in ("p", "q"):
        rows[model] = rows.y.where(rng.random(300) < 0.7, rng.choice(list("abc"), 300))
    rows["w"] = rng.uniform(1, 5, 300)
    rows["lead"] = rows.w * (1.0 * (rows.p == rows.y) - (rows.q == rows.y))
    sums = rows.groupby(["y", "g"])[["lead", "w"]].sum()
    leads = sums.lead / sums.w

    gate = {"versus": "q", "slice": "g", "at_least": -0.05}
    found = results(config(gate, models="pq", weight="w"), rows)["gates"][0]
    assert (found["class"], found["group"], found["value"]) == (*leads.idxmin(), approx(leads.min()))
    assert found["failed_classes"] == sorted({label for label, _ in leads[leads < -0.05].index})


def test_a_class_without_a_value_does_not_pass():
    rows = with_recalls(ant=0.9, bee=0.9, cat=0.9)
    rows["p"][0] = "dog"
    gate = results(config({"at_least": 0.5}), rows)["gates"][0]
    assert (gate["status"], gate["failed_classes"]) == ("fail", ["dog"])


def test_a_class_that_is_named_each_is_meant():
    gate = results(config({"at_least": 0.8}), with_recalls(each=0.9, box=0.5, kilo=0.5))["gates"][0]
    assert (gate["status"], gate["class"], gate["each_class"]) == ("pass", "each", False)


def test_each_class_is_held_to_the_last_good_run(nightly):
    since = config({"versus": "previous", "at_least": -0.1})
    assert nightly(since, with_recalls(ant=0.9, bee=0.9, cat=0.6))["gates"][0]["status"] == "skipped"
    assert nightly(since, with_recalls(ant=0.9, bee=0.95, cat=0.55))["passed"]
    lax = config({"versus": "previous", "at_least": -0.9})
    for each_run in (since, lax, since):
        gate = nightly(each_run, with_recalls(ant=1, bee=0.8, cat=0.9))["gates"][0]
    assert (gate["status"], gate["class"], gate["value"]) == ("fail", "bee", approx(-0.15))


def test_a_new_class_is_named_and_one_that_is_gone_fails(nightly):
    since = config({"versus": "previous", "at_least": -0.1})
    nightly(since, with_recalls(ant=0.9, bee=0.9, cat=0.9))
    gate = nightly(since, with_recalls(ape=0.1, ant=0.9, bee=0.9, cat=0.9))["gates"][0]
    assert (gate["status"], gate["new_classes"]) == ("pass", ["ape"])
    gate = nightly(since, with_recalls(ape=0.1, ant=0.9, cat=0.9))["gates"][0]
    assert (gate["status"], gate["missing_classes"]) == ("fail", ["bee"])
