"""A gate with `warn` is shown wherever the verdict is, fails no run, and never lowers a bar."""

import json
from xml.etree import ElementTree

import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

from reportgen.cli.commands import app
from tests.evaluation.cases import NO_BOOTSTRAP
from tests.support import binary, evaluate, page_text, results, scored, write_case

GOOD, FAIR, BAD = scored(separation=2), scored(separation=1.6), scored(separation=0.3)
MISSED = {"metric": "roc_auc", "at_least": 0.99, "warn": True}
MET = {"metric": "roc_auc", "at_least": 0.6}
SINCE = {"metric": "roc_auc", "versus": "previous", "at_least": -0.02}


def gated(*gates, **settings):
    return binary(gates=list(gates), **NO_BOOTSTRAP, **settings)


def statuses(found):
    return [gate["status"] for gate in found["gates"] if not gate["by_default"]]


def auc(rows):
    return roc_auc_score(rows["y"], rows["p"])


def test_page_one_says_pass_with_amber():
    result = evaluate(gated(MISSED, {**MET, "warn": True}), GOOD)
    assert result.passed and statuses(result.to_dict()) == ["warn", "pass"]
    text = page_text(result)
    assert "PASS, with 1 amber 2 of 3 criteria met" in text
    assert f"Amber, not met: ROC AUC at least 0.99. It is {auc(GOOD):.3f}." in text
    assert "AMBER ROC AUC at least 0.99" in text and "Missing it would be amber." in text
    assert "Look into the amber criterion" in text


def test_a_failure_comes_before_an_amber():
    result = evaluate(gated(MISSED, {**MET, "at_least": 0.98}), GOOD)
    assert not result.passed
    assert "FAIL, with 1 amber 1 of 3 criteria met Not met: ROC AUC at least 0.98." in page_text(result)


def test_what_page_one_has_no_room_for_is_counted_there_and_named_in_the_console(tmp_path):
    config = gated(*({**MISSED, "at_least": 0.95 + n / 100} for n in range(5)), output={"formats": []})
    assert "(And 2 more, under Criteria.)" in page_text(evaluate(config, GOOD))
    run = CliRunner().invoke(app, ["run", str(write_case(tmp_path, config, GOOD))])
    assert run.stdout.count("Amber, not met") == 5


def test_every_output_shows_it_and_the_exit_code_is_0(tmp_path):
    output = {"formats": ["md", "junit"]}
    paths = [
        write_case(tmp_path, gated(gate, output=output), GOOD, name)
        for name, gate in {"a": MISSED, "b": MET}.items()
    ]
    run = CliRunner().invoke(app, ["run", *map(str, paths), "--out", str(tmp_path / "out")])
    assert run.exit_code == 0, run.output
    assert "PASS, with 1 amber  Evaluation of p: 1 of 2 criteria met" in run.stdout
    folder = tmp_path / "out" / "a"
    assert json.loads((folder / "results.json").read_text())["passed"] is True
    summary = (folder / "summary.md").read_text()
    assert "**PASS, with 1 amber**" in summary and "| AMBER | ROC AUC at least 0.99 |" in summary
    suite = ElementTree.parse(folder / "junit.xml").find("testsuite")
    assert suite.get("failures") == "0" and suite.find("testcase/skipped").text.startswith("Amber, not met")
    assert (tmp_path / "out" / "index.html").read_text().count("with 1 amber") == 1


def test_one_that_cannot_be_judged_is_amber_and_says_why():
    found = results(gated({"metric": "precision", "threshold": 1, "at_least": 0, "warn": True}), GOOD)
    assert found["passed"] and statuses(found) == ["warn"]
    assert found["gates"][0]["reason"] == "no row is predicted positive"


@pytest.mark.parametrize(("limit", "passed"), [(0.01, False), (0.08, True)])
def test_an_early_warning_on_exclusions_leaves_the_default_limit(limit, passed):
    rows = {**GOOD, "p": [None] * 40 + list(GOOD["p"][40:])}
    found = results(gated({"metric": "excluded_rate", "at_most": limit, "warn": True}), rows)
    assert statuses(found) == ["warn"] and found["passed"] is passed


def test_an_amber_run_is_not_the_level_until_it_is_accepted(nightly):
    config = gated({**SINCE, "warn": True})
    assert statuses(nightly(config, GOOD)) == ["skipped"]
    for accept in (False, False, True):
        gate = nightly(config, BAD, accept=accept)["gates"][0]
        assert (gate["status"], gate["value"]) == ("warn", approx(auc(BAD) - auc(GOOD)))
    assert statuses(nightly(config, BAD)) == ["pass"]


def test_an_amber_run_is_not_the_level_of_the_same_gate_turned_red(nightly):
    for rows in (GOOD, BAD):
        nightly(gated({**SINCE, "warn": True}), rows)
    assert statuses(nightly(gated(SINCE), BAD)) == ["fail"]


def test_nor_is_it_the_level_of_a_gate_on_a_queue(nightly):
    config = gated({**SINCE, "metric": "recall", "warn": True}, use_cases=[{"name": "Queue", "top": 50}])
    assert [statuses(nightly(config, rows)) for rows in (GOOD, BAD, BAD)] == [["skipped"], ["warn"], ["warn"]]


def test_two_tiers_keep_a_level_each(nightly):
    config = gated({**SINCE, "warn": True}, {**SINCE, "at_least": -0.2})
    nightly(config, GOOD)
    for _ in range(3):
        found = nightly(config, FAIR)
        assert statuses(found) == ["warn", "pass"]
    assert [gate["value"] for gate in found["gates"][:2]] == approx([auc(FAIR) - auc(GOOD), 0])


def test_a_group_that_is_gone_stays_amber(nightly):
    config = gated({**SINCE, "at_least": -0.5, "slice": "g", "warn": True})
    nightly(config, {**GOOD, "g": ["a", "b"] * 200})
    for _ in range(2):
        gate = nightly(config, {**GOOD, "g": ["a"] * 400})["gates"][0]
        assert (gate["status"], gate["missing_groups"]) == ("warn", ["b"])


def test_another_gates_amber_does_not_hold_the_level_back(nightly):
    config = gated(SINCE, MISSED)
    for rows in (FAIR, GOOD):
        nightly(config, rows)
    assert statuses(nightly(config, FAIR)) == ["fail", "warn"]
