import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import reportgen
from reportgen.cli.commands import app
from tests.evaluation.cases import QUICK
from tests.support import binary, scored, write_case

CONFIG = binary(gates=[{"metric": "roc_auc", "at_least": 0.99}], **QUICK)


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_an_override_that_relaxed_a_gate_is_named(tmp_path):
    config = write_case(tmp_path, CONFIG, scored())
    assert invoke("run", config, "--set", "gates[0].at_least=0.5", "--formats", "junit").exit_code == 0
    done = invoke("verify", config, tmp_path / "output/model/results.json")
    assert (done.exit_code, "--set gates[0].at_least=0.5" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (lambda found: found["findings"][0].update(text="All is well."), "findings["),
        (lambda found: found["findings"].clear(), "findings["),
        (lambda found: found["provenance"].update(level=0.99), "provenance.level"),
        (lambda found: found["provenance"].update(replicates=9999), "provenance.replicates"),
        (lambda found: found["provenance"]["config"]["gates"][0].update(at_least="0.5"), "config"),
        (
            lambda found: found["provenance"]["data"].append({"name": "more", "sha256": "0"}),
            "provenance.data",
        ),
        (lambda found: found["gates"][0].update(status="pass"), "status"),
        (lambda found: found["metrics"][-1].update(lower=0.001), "lower"),
        (lambda found: found.update(title="Approved"), "title"),
        (lambda found: found.update(passed=True), "passed"),
    ],
)
def test_any_edit_is_found(edit, named):
    frame = pd.DataFrame(scored())
    found = reportgen.evaluate(CONFIG, frame).to_dict()
    edit(found)
    verification = reportgen.verify(CONFIG, found, frame)
    assert not verification
    assert any(named in difference for difference in verification.differences)


def test_a_config_that_has_changed_does_not_match(tmp_path):
    frame = pd.DataFrame(scored())
    found = reportgen.evaluate(CONFIG, frame).to_dict()
    changed = {**CONFIG, "about": {"owner": "Risk"}}
    assert reportgen.verify(changed, found, frame).differences == ["config.about: is new"]


def test_a_report_from_a_table_verifies_against_that_table_alone(tmp_path):
    frame = pd.DataFrame(scored())
    reportgen.write(reportgen.evaluate(CONFIG, frame), tmp_path, formats=[])
    assert reportgen.verify(CONFIG, tmp_path / "results.json", frame.assign(unused=1))
    other = reportgen.verify(CONFIG, tmp_path / "results.json", frame[1:])
    assert "the data is not the same" in other.differences[0]


def test_every_entry_verifies_under_a_renamed_config(tmp_path):
    gates = [{"metric": "roc_auc", "versus": "previous", "at_least": -0.05}]
    config = write_case(tmp_path, binary(history="history", gates=gates, **QUICK), scored())
    for night, (separation, flags) in enumerate([(1.5, []), (0.3, []), (0.3, ["--accept"]), (0.3, [])]):
        write_case(tmp_path, {}, scored(separation=separation), f"night{night}")
        invoke("run", config, "--data", tmp_path / f"night{night}.csv", "--formats", "junit", *flags)
    entries = sorted(tmp_path.glob("history/*/results.json"))
    assert [json.loads(entry.read_bytes())["passed"] for entry in entries] == [True, False, False, True]
    renamed = config.rename(tmp_path / "config.yaml")
    verifications = [reportgen.verify(renamed, entry) for entry in entries]
    assert [found.differences for found in verifications] == [[]] * 4
    assert ["--accept" in " ".join(found.notes) for found in verifications] == [False, False, True, False]
