import json
import pickle
import re
import subprocess
import sys
import threading
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import reportgen
from reportgen.render import document
from tests.support import ROOT, page_text, scored

Y, P = scored(150).values()
CODES = np.arange(150) % 3
QUICK = {"intervals": {"replicates": 50}}
TRIAGE = {"name": "Triage", "at_least": {"recall": 0.9}}


def test_dir_shows_the_public_names():
    assert {"evaluate", "from_estimators", "from_predictions", "Result"} <= set(dir(reportgen))
    assert "TYPE_CHECKING" not in dir(reportgen)
    assert all(hasattr(reportgen, name) for name in dir(reportgen))


def test_the_results_are_built_once_and_a_caller_cannot_change_them():
    result = reportgen.from_predictions(Y, P, **QUICK)
    with mock.patch.object(document, "results", wraps=document.results) as build:
        before = result.flat_metrics()
        result.metrics["value"] = 0
        assert result.comparisons["difference"].tolist() == []
        assert "no_skill" not in set(result.findings["code"])
    assert build.call_count == 1
    result.to_dict()["metrics"].clear()
    assert result.flat_metrics() == before


def test_flat_metrics_names_each_threshold_and_use_case():
    found = reportgen.from_predictions(Y, {"gbm": P}, use_cases=[TRIAGE], slices=[CODES], **QUICK)
    found = found.flat_metrics()
    flagged = found["gbm/Triage/threshold"] <= P
    assert found["gbm/roc_auc"] == pytest.approx(metrics.roc_auc_score(Y, P))
    assert found["gbm/0.5/recall"] == pytest.approx(metrics.recall_score(Y, P >= 0.5))
    assert found["gbm/Triage/precision"] == pytest.approx(metrics.precision_score(Y, flagged))
    assert found["rows_used"] == 150
    assert {type(number) for number in found.values()} == {float}


def test_samples_queues_and_costs_from_arrays_are_flattened_pickled_and_verified():
    is_test, amount = np.arange(150) >= 70, 1.0 + np.arange(150) % 7
    rows = pd.DataFrame({"y": Y, "points": (1000 * (1 - P)).round(3), "amount": amount, "is_test": is_test})
    result = reportgen.from_predictions(
        rows["y"],
        {"points": rows["points"]},
        direction="lower",
        samples=[{"name": "Dev", "where": ~is_test}, {"name": "Test", "where": is_test}],
        use_cases=[
            {"name": "Queue", "top": 10, "value": rows["amount"]},
            {"name": "Lending", "costs": {"fp": 2, "fn": rows["amount"]}},
        ],
        **QUICK,
    )
    found, judged = pickle.loads(pickle.dumps(result)).flat_metrics(), rows[is_test]
    queue, missed = judged.nsmallest(10, "points"), judged["points"] > found["points/Lending/threshold"]
    assert found["points/roc_auc"] == pytest.approx(metrics.roc_auc_score(Y[is_test], P[is_test]))
    assert found["points/Dev/roc_auc"] == pytest.approx(metrics.roc_auc_score(Y[~is_test], P[~is_test]))
    assert found["points/Queue/precision"] == pytest.approx(queue["y"].mean())
    assert found["points/Queue/value_found"] == pytest.approx(
        queue["amount"] @ queue["y"] / (judged["amount"] @ judged["y"])
    )
    assert found["points/Lending/total_cost"] == pytest.approx(
        (judged["amount"] * judged["y"] * missed + 2 * (1 - judged["y"]) * ~missed).sum()
    )
    stored = result.to_dict()
    masks = {"in Dev": ~is_test, "in Test": is_test}
    assert reportgen.verify(stored["provenance"]["config"], stored, data=rows.assign(**masks))


def test_flat_metrics_leaves_out_what_is_undefined_and_keeps_odd_names_apart():
    names = np.array(["<5", ">5", "../5"])
    predicted = np.where(CODES == 2, 0, CODES)
    found = reportgen.from_predictions(names[CODES], {"a/b": names[predicted]}, **QUICK).flat_metrics()
    precisions = {
        name: number for name, number in found.items() if re.fullmatch(r"a_b/.*5.*/precision", name)
    }
    assert sorted(precisions.values()) == [0.5, 1]
    assert all(re.fullmatch(r"[\w .-]+(/[\w -][\w .-]*)*", name) for name in found)


@pytest.mark.parametrize(
    ("truth", "predictions"),
    [(Y, {"a": P, "b": P**2}), (CODES, np.eye(3)[np.sort(CODES)]), (P, P**2)],
    ids=["binary", "multiclass", "regression"],
)
def test_a_pickled_result_says_the_same(truth, predictions):
    result = reportgen.from_predictions(truth, predictions, slices=[CODES], **QUICK)
    text = page_text(result)
    again = pickle.loads(pickle.dumps(result))
    assert again.to_dict() == result.to_dict()
    assert page_text(again) == text


def test_a_result_with_a_lambda_is_written_and_charted_in_another_process(tmp_path):
    lock = threading.Lock()  # which no pickler takes
    mine = {"mine": lambda truth, predicted: lock and metrics.f1_score(truth, predicted)}
    result = reportgen.from_predictions(
        Y, {"m": (P > 0.5).astype(int)}, metrics=mine, intervals={"replicates": 0}
    )
    script = """
import pickle, sys
result = pickle.load(sys.stdin.buffer)
result.write(sys.argv[1], ["html"])
assert result.chart(result.charts[0]).axes
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], input=pickle.dumps(result), check=True)
    assert json.loads((tmp_path / "results.json").read_text("utf-8")) == result.to_dict()
    assert result.flat_metrics()["m/mine"] == pytest.approx(metrics.f1_score(Y, P > 0.5))


def test_the_wheel_lists_every_package():
    listed = re.findall(r'^    "(reportgen[\w.]*)",$', (ROOT / "pyproject.toml").read_text("utf-8"), re.M)
    folders = [path.parent.relative_to(ROOT) for path in (ROOT / "reportgen").rglob("__init__.py")]
    assert {".".join(folder.parts) for folder in folders} <= set(listed)
