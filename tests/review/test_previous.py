"""No bad run passes a `previous` gate, whatever came between it and the last good one."""

import json
import random
import shutil

import numpy as np
import pyarrow as pa
import pytest
import yaml
from pytest import approx
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

import reportgen
from reportgen import ReportgenError
from reportgen.cli.commands import app
from tests.evaluation.cases import NO_BOOTSTRAP
from tests.s3 import bucket, s3_client, s3_server  # noqa: F401
from tests.support import binary, findings, page_text, scored, write_case

GOOD, BAD = scored(separation=2), scored(separation=0.3)
GATE = {"metric": "roc_auc", "versus": "previous", "at_least": -0.1}
GATED, UNGATED = binary(gates=[GATE], **NO_BOOTSTRAP), binary(**NO_BOOTSTRAP)


def auc(rows):
    return roc_auc_score(rows["y"], rows["p"])


def status(found):
    return found["gates"][0]["status"]


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.mark.parametrize("first", [GATED, UNGATED])
@pytest.mark.parametrize(
    "between",
    [
        UNGATED,
        binary(gates=[{"metric": "roc_auc", "at_least": 0.1}], **NO_BOOTSTRAP),
        binary(gates=[{**GATE, "at_least": -0.9}], **NO_BOOTSTRAP),
        binary(gates=[{**GATE, "metric": "gini", "at_least": -1.9}], **NO_BOOTSTRAP),
    ],
)
def test_a_run_without_the_gate_does_not_lower_the_bar(nightly, first, between):
    nightly(first, GOOD)
    assert status(nightly(GATED, BAD)) == "fail"
    assert nightly(between, BAD)["passed"] and nightly(between, BAD)["passed"]
    gate = nightly(GATED, BAD)["gates"][0]
    assert (gate["status"], gate["value"]) == ("fail", approx(auc(BAD) - auc(GOOD)))


def test_a_run_without_confidence_does_not_lower_a_confident_bar(nightly):
    gate, slightly_worse = {**GATE, "at_least": -0.06}, scored(separation=1.7)
    confident = binary(gates=[{**gate, "confident": True}], **NO_BOOTSTRAP)
    nightly(confident, GOOD)
    configs = (confident, binary(gates=[gate], **NO_BOOTSTRAP), confident)
    assert [status(nightly(config, slightly_worse)) for config in configs] == ["fail", "pass", "fail"]


def test_a_tightened_gate_is_held_to_the_latest_run_that_was_within_it(nightly):
    for rows in (BAD, GOOD):
        nightly(GATED, rows)
    found = nightly(binary(gates=[{**GATE, "at_least": -0.01}], **NO_BOOTSTRAP), BAD)
    assert found["gates"][0]["value"] == approx(auc(BAD) - auc(GOOD))


def test_a_gate_that_names_its_model_follows_it_to_the_front(nightly):
    config, p, q = {**GATED, "gates": [{**GATE, "model": "p"}]}, {"score": "p"}, {"score": "q"}
    nightly({**config, "models": [q, p]}, {**GOOD, "q": BAD["p"]})
    assert status(nightly({**config, "models": [p, q]}, {**BAD, "q": BAD["p"]})) == "fail"


def test_a_first_run_with_an_undefined_value_sets_no_level(nightly):
    assert status(nightly(GATED, {**GOOD, "y": np.ones(400, int)})) == "fail"
    assert status(nightly(GATED, GOOD)) == "skipped"


def test_a_new_gate_is_held_to_the_latest_passing_run(nightly):
    nightly(UNGATED, BAD)
    nightly(UNGATED, GOOD)
    assert nightly(GATED, BAD)["gates"][0]["value"] == approx(auc(BAD) - auc(GOOD))


def test_an_accepted_run_keeps_its_verdict_and_sets_the_level(nightly):
    nightly(GATED, GOOD)
    accepted = nightly(GATED, BAD, accept=True)
    assert (accepted["passed"], accepted["accepted"]) == (False, True)
    assert nightly(GATED, BAD)["gates"][0]["value"] == 0
    with pytest.raises(ReportgenError, match="history: is needed"):
        reportgen.evaluate(UNGATED, pa.table(BAD), accept=True)


def with_use_case(name, **goal):
    gate = {"metric": "precision", "use_case": name, "versus": "previous", "at_least": -0.1}
    return binary(use_cases=[{"name": name, **goal}], gates=[gate], intervals={"replicates": 20})


@pytest.mark.parametrize("name", ["triage", "First look"])
def test_a_respelt_use_case_is_still_compared(nightly, name):
    nightly(with_use_case("Triage", at_least={"recall": 0.9}), GOOD)
    gate = nightly(with_use_case(name, at_least={"recall": 0.9}), BAD)["gates"][0]
    assert (gate["status"], gate["reason"]) == ("fail", None)
    assert gate["value"] < -0.2


def test_a_figure_that_no_earlier_run_has_is_no_pass_until_it_is_accepted(nightly):
    nightly(with_use_case("Triage", at_least={"recall": 0.9}), GOOD)
    other = with_use_case("Queue", at_most={"flagged_rate": 0.1})
    assert [status(nightly(other, GOOD)) for _ in range(2)] == ["fail", "fail"]
    assert "--accept" in nightly(other, GOOD, accept=True)["gates"][0]["reason"]
    assert status(nightly(other, GOOD)) == "pass"


def test_a_promoted_rival_is_held_to_the_model_that_it_replaces(nightly):
    rows = {**GOOD, "q": BAD["p"]}
    nightly({**GATED, "models": [{"score": "p"}, {"score": "q"}]}, rows)
    assert status(nightly({**GATED, "models": [{"score": "q"}, {"score": "p"}]}, rows)) == "fail"


def test_a_damaged_only_entry_is_no_pass_then_or_on_a_retry(nightly, tmp_path):
    nightly(GATED, GOOD)
    (entry,) = tmp_path.glob("history/2*")
    (entry / "results.json").write_text("{")
    assert [status(nightly(GATED, BAD)) for _ in range(2)] == ["fail", "fail"]
    shutil.rmtree(entry)
    assert status(nightly(GATED, BAD)) == "fail"
    nightly(GATED, GOOD, accept=True)
    assert status(nightly(GATED, GOOD)) == "pass"


def test_damage_from_before_the_last_good_run_is_only_named(nightly, tmp_path):
    nightly(GATED, GOOD)
    nightly(GATED, GOOD)
    (min(tmp_path.glob("history/2*")) / "results.json").unlink()
    found = nightly(GATED, GOOD)
    assert found["passed"] and "history_damaged" in findings(found)


def test_a_run_that_never_passed_sets_no_level(nightly):
    floor = {"metric": "roc_auc", "at_least": 0.8}
    config = binary(gates=[GATE, floor], **NO_BOOTSTRAP)
    assert not nightly(config, BAD)["passed"]
    assert [status(nightly(config, GOOD)) for _ in range(2)] == ["skipped", "pass"]


def test_the_order_of_runs_does_not_rest_on_the_clock(tmp_path, monkeypatch):
    config = {**GATED, "history": str(tmp_path / "history")}
    for year, rows in [(2099, BAD), (2027, GOOD), (2026, BAD)]:
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str((year - 1970) * 31_557_600))
        result = reportgen.evaluate(config, pa.table(rows))
        reportgen.write(result, tmp_path / "out", formats=[])
    assert result.to_dict()["gates"][0]["value"] == approx(auc(BAD) - auc(GOOD))


def test_page_one_says_that_a_gate_was_skipped(tmp_path):
    result = reportgen.evaluate(
        {**GATED, "history": str(tmp_path), "output": {"sections": []}}, pa.table(BAD)
    )
    assert "Skipped, since there is no earlier run: ROC AUC" in page_text(result)


def test_what_changed_is_measured_from_the_gates_run(nightly):
    nightly(GATED, GOOD)
    nightly(GATED, BAD)
    found = nightly(GATED, BAD)
    assert found["provenance"]["previous"] == found["gates"][0]["previous"]
    assert f"from {auc(GOOD):.3f} to {auc(BAD):.3f}" in findings(found)["changed_since_last_run"]


def test_a_gate_against_the_runs_own_output_is_refused(tmp_path):
    config = write_case(tmp_path, UNGATED, GOOD)
    assert invoke("run", config, "--formats", "junit").exit_code == 0
    approved = (tmp_path / "output/model/results.json").read_bytes()
    write_case(tmp_path, {**UNGATED, "gates": [{**GATE, "versus": "output/model/results.json"}]}, BAD)
    for verb in ("run", "check"):
        done = invoke(verb, config)
        assert (done.exit_code, "judged against itself" in done.stderr) == (2, True)
    with pytest.raises(ReportgenError, match="judged against itself"):
        reportgen.write(reportgen.evaluate(config), formats=[])
    assert (tmp_path / "output/model/results.json").read_bytes() == approved
    assert invoke("run", config, "--out", tmp_path / "elsewhere", "--formats", "junit").exit_code == 1


def test_configs_that_share_a_history_are_not_judged_against_each_other(tmp_path):
    rows = {name: np.append(GOOD[name], BAD[name]) for name in GOOD} | {"region": ["eu"] * 400 + ["us"] * 400}
    write_case(tmp_path, {**GATED, "history": "history"}, rows, "base")

    def run(region, **settings):
        config = {"extends": "base.yaml", "data": {"where": {"region": region}}, **settings}
        (tmp_path / f"{region}.yaml").write_text(yaml.safe_dump(config))
        result = reportgen.evaluate(tmp_path / f"{region}.yaml")
        reportgen.write(result, formats=[])
        return result.to_dict()

    run("eu")
    with pytest.raises(ReportgenError, match=r'holds runs of "eu", and none of "us".*`series: eu`'):
        run("us")
    first = run("us", series="us")
    assert (status(first), first["drift"], first["series"]) == ("skipped", None, "us")
    assert [run(region)["gates"][0]["value"] for region in ("eu", "us")] == [0, 0]

    continued = run("us", series="eu")
    assert status(continued) == "fail"
    assert "same_data_as_last_run" not in findings(continued)
    assert "same_data_as_last_run" in findings(run("us", series="eu"))


def test_a_history_in_a_bucket_serves_a_fresh_machine(tmp_path, bucket, monkeypatch):  # noqa: F811
    monkeypatch.setenv("HISTORY", f"{bucket}/runs/")
    codes = []
    for night, rows in enumerate([GOOD, BAD, BAD, GOOD]):
        (machine := tmp_path / str(night)).mkdir()
        monkeypatch.chdir(machine)
        config = write_case(machine, {**GATED, "history": "${HISTORY}" if night else f"{bucket}/runs"}, rows)
        codes.append(invoke("run", config, "--formats", "junit").exit_code)
        assert sorted(path.name for path in machine.iterdir()) == ["model.csv", "model.yaml", "output"]
    assert codes == [0, 1, 1, 0]
    assert reportgen.verify(config, machine / "output/model/results.json")
    stored = s3_client().list_objects_v2(Bucket=bucket.removeprefix("s3://"))["Contents"]
    assert sum(item["Key"].endswith("/results.json") for item in stored) == 4

    done = invoke("run", config, "--set", f"history={bucket}-mistyped/runs", "--formats", "junit")
    assert (done.exit_code, "cannot read the history" in done.stderr) == (3, True)


@pytest.mark.parametrize(
    ("history", "message"),
    [
        ("https://example.invalid/runs", "web address"),
        ("${UNSET_HISTORY}", "not set"),
        ("model.csv", "is a file"),
    ],
)
def test_a_history_that_cannot_be_kept_is_refused(tmp_path, history, message):
    with pytest.raises(ReportgenError, match=message):
        reportgen.evaluate(write_case(tmp_path, {**GATED, "history": history}, GOOD))


@pytest.mark.parametrize("seed", range(12))
def test_no_bad_run_passes_in_any_sequence_unless_one_was_accepted(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    data = {"good": pa.table(GOOD), "bad": pa.table(BAD)}
    data["broken"] = data["bad"].drop_columns("y")

    def run(quality, *, gated=True, accept=False, file="nightly", model="v1", use_case="Triage", limit=-0.1):
        gate = {"metric": "youden_j", "use_case": use_case, "versus": "previous", "at_least": limit}
        config = binary(
            models=[{"name": model, "score": "p"}],
            use_cases=[{"name": use_case, "threshold": 0.4}],
            gates=[gate] if gated else [],
            history="history",
            **NO_BOOTSTRAP,
        )
        (tmp_path / f"{file}.yaml").write_text(yaml.safe_dump(config))
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(rng.randrange(10**9, 4 * 10**9)))
        try:
            result = reportgen.evaluate(tmp_path / f"{file}.yaml", data[quality], accept=accept)
        except ReportgenError:
            return False
        reportgen.write(result, formats=[])
        return result.passed

    assert run("good")
    level, intact = "good", True
    for _ in range(14):
        quality = rng.choice(["good", "bad", "bad", "broken"])
        step = rng.choice(["plain", "plain", "ungated", "lax", "renamed", "new file", "damage", "accept"])
        if step == "ungated":
            run(quality, gated=False)
        elif step == "lax" and quality == "bad":
            run(quality, limit=-1)
        elif step == "damage":
            rng.choice(sorted(tmp_path.glob("history/*/results.json"))).write_text(json.dumps({"format": 1}))
            intact = False
        elif step == "accept" and quality != "broken":
            run(quality, accept=True)
            level, intact = quality, True
        elif step == "new file":
            assert not run(quality, file="renamed")
        else:
            names = {"model": "v2", "use_case": rng.choice(["triage", "Sift"])} if step == "renamed" else {}
            passed = run(quality, **names)
            deserved = quality == "good" or quality == level
            assert passed == deserved or (not intact and not passed)
            level = quality if passed else level
