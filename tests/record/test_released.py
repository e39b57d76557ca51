"""What version 0.1.0 stored still opens, verifies and sets the level."""

import json
import shutil
from math import log

import jsonschema
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.record.results import as_plain, parse_results, results_schema
from tests.support import ROOT

NAMES = ["banded", "classes", "weighted", "points"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "tests/record/released", tmp_path / "released")


def stored(folder, name):
    return sorted(folder.glob("history/*/results.json"))[NAMES.index(name)]


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("name", NAMES)
def test_results_open_whole_and_verify(folder, name):
    content = stored(folder, name).read_bytes()
    jsonschema.validate(json.loads(content), results_schema())
    assert holds(as_plain(parse_results(content)), json.loads(content))
    verification = reportgen.verify(folder / f"{name}.yaml", stored(folder, name))
    assert verification.differences == []
    assert "version 0.1.0" in verification.notes[0] and "intervals" in verification.notes[0]


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (lambda found: found["metrics"][-1].update(value=0.123), "value: was 0.123"),
        (lambda found: found["provenance"].update(level=0.5), "level"),
        (lambda found: found["provenance"]["config"].update(truth="z"), "config"),
        (lambda found: found.update(passed=False), "passed"),
    ],
)
def test_edited_results_do_not_verify(folder, edit, named):
    found = json.loads(stored(folder, "banded").read_bytes())
    edit(found)
    (difference,) = reportgen.verify(folder / "banded.yaml", found).differences
    assert named in difference


def test_bands_keep_the_cuts_that_their_names_show(folder):
    then = pd.read_csv(folder / "rows.csv")
    names = [record["group"] for record in json.loads(stored(folder, "banded").read_bytes())["metrics"]]
    cut = int(names[-1].split()[0])
    old = then[then["age"] >= cut]
    now = pd.concat([then[then["age"] < cut], *[old.assign(p=1 - old["p"], age=old["age"] + 20)] * 2])
    gate = reportgen.evaluate(folder / "banded.yaml", now).to_dict()["gates"][0]
    assert (gate["status"], gate["failed_groups"]) == ("fail", [f"{cut} to {now['age'].max()}"])
    assert gate["value"] == pytest.approx(1 - 2 * roc_auc_score(old["y"], old["p"]))


def test_classes_are_paired_by_name(folder):
    then = pd.read_csv(folder / "rows.csv")
    now = then.replace({"kind": {"a": "z"}, "guess": {"a": "z"}})
    share, empty = (then["guess"] == "a").mean(), 0.5 / len(then)
    drift = reportgen.evaluate(folder / "classes.yaml", now).to_dict()["drift"]
    assert drift["psi"] == pytest.approx(2 * (share - empty) * log(share / empty))
