"""How often streamed data is read, and that sharing a pass loses nothing."""

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import csv

import reportgen
from reportgen.config import load_config
from reportgen.dataset import passes
from reportgen.evaluation import evaluator
from reportgen.evaluation.evaluation import evaluate
from reportgen.record.estimates import WHOLE, Key, Scope
from reportgen.record.history import History
from reportgen.tasks.binary import evaluator as binary_evaluator
from reportgen.tasks.binary import passes as binary_passes
from reportgen.tasks.binary.evaluator import Binary
from tests.evaluation.cases import QUICK, config_for, rows_for
from tests.opening import open_data
from tests.support import binary, record

TRIAGE = [{"name": "Triage", "at_least": {"recall": 0.9}}]
LABELS = {"models": [{"prediction": "y2"}]}
SCORE_AND_LABELS = {"models": [{"score": "p", "prediction": "flag"}]}


@pytest.fixture
def streamed(tmp_path, monkeypatch):
    """Evaluates a file that is too large to hold, and counts how often it is read."""
    reads, chunks_of = [], passes.chunks_of
    monkeypatch.setattr(passes, "chunks_of", lambda part: reads.append(part) or chunks_of(part))
    monkeypatch.setattr(passes, "HELD_LINES", 10)

    def run(config, rows, *, bounded):
        if bounded:
            bound(monkeypatch)
        csv.write_csv(pa.table(rows), tmp_path / "rows.csv")
        result = reportgen.evaluate({**config, "data": str(tmp_path / "rows.csv")})
        return result, len(reads)

    return run


def bound(monkeypatch):
    monkeypatch.setattr(evaluator, "EXACT_LINES", 10)
    for module in (binary_evaluator, binary_passes):
        monkeypatch.setattr(module, "CELLS", 128)


# The task, its settings, and the reads with exact and with bounded summaries. The survey is one of them.
READS = [
    ("binary", {}, 2, 3),
    ("binary", {"slices": ["g"], "folds": "n"}, 2, 3),
    ("binary", {"use_cases": TRIAGE}, 2, 3),
    ("binary", {"use_cases": TRIAGE, "slices": ["g"]}, 2, 4),
    ("binary", {"use_cases": TRIAGE, "slices": ["g"], "rival": True, "cluster": "c"}, 4, 4),
    ("binary", SCORE_AND_LABELS, 3, 3),
    ("binary", {**LABELS, "slices": ["g"], "cluster": "c"}, 3, 3),
    ("multiclass", {**LABELS, "slices": ["g"], "cluster": "c"}, 3, 3),
    ("multiclass", {"slices": ["g"], "rival": True, "cluster": "c"}, 4, 4),
    ("regression", {"time": "day"}, 4, 4),
    ("regression", {"slices": ["g"], "rival": True, "cluster": "c"}, 3, 3),
]


@pytest.mark.parametrize("bounded", [False, True])
@pytest.mark.parametrize(("task", "settings", "when_exact", "when_bounded"), READS)
def test_reads(streamed, task, settings, when_exact, when_bounded, bounded):
    rows = rows_for(task, 600, digits=9)
    rows["y2"] = np.roll(rows["y"], 1)
    rows["day"] = np.datetime64("2025-01-01") + np.arange(600) // 10
    if task == "binary":
        rows["flag"] = (rows["p"] >= 0.4).astype(int)
    _, reads = streamed(config_for(task, **QUICK, **settings), rows, bounded=bounded)
    assert reads == (when_bounded if bounded else when_exact)


def test_features_take_one_more_read_even_beside_a_previous_run(streamed, tmp_path):
    config = config_for("binary", features=["g"], history=str(tmp_path / "history"), **QUICK)
    first, reads = streamed(config, rows_for("binary", 600, seed=1, digits=9), bounded=False)
    assert reads == 2 + 1
    first.write(tmp_path / "out", formats=[])
    second, reads_of_both = streamed(config, rows_for("binary", 600, seed=1, digits=8), bounded=False)
    assert list(second.stability["column"]) == ["g"] and reads_of_both == 2 * reads


@pytest.mark.parametrize("settings", [{}, {"rival": True}, {"cluster": "c"}])
def test_bounded_groups_have_exact_counts_and_intervals_at_a_searched_threshold(streamed, settings):
    rows = rows_for("binary", 3000, digits=9)
    config = config_for("binary", slices=["g"], use_cases=TRIAGE, **QUICK, **settings)
    found = streamed(config, rows, bounded=True)[0].to_dict()
    threshold = found["use_cases"][0]["threshold"]
    for group in ("east", "west"):
        flagged, positive = (rows[name][rows["g"] == group] for name in ("p", "y"))
        flagged, positive = flagged >= threshold, positive == 1
        f1 = record(found["metrics"], "f1", model="p", threshold=threshold, group=group)
        assert f1["value"] == pytest.approx(2 * np.sum(flagged & positive) / (flagged.sum() + positive.sum()))
        assert f1["value"] - 0.06 < f1["lower"] < f1["value"] < f1["upper"] < f1["value"] + 0.06


@pytest.mark.parametrize(("flipped", "bounded"), [(0, True), (60, True), (60, False)])
def test_predictions_that_no_threshold_gives(streamed, flipped, bounded):
    """Flipping the lowest and the highest scores leaves the number flagged as it was."""
    rows = rows_for("binary", 600, digits=9)
    rank = np.argsort(np.argsort(rows["p"]))
    rows["flag"] = ((rank >= 300) ^ ((rank < flipped) | (rank >= 600 - flipped))).astype(int)
    result, _ = streamed(binary(**SCORE_AND_LABELS, **QUICK), rows, bounded=bounded)
    assert result._report.evaluation.model.unexplained == pytest.approx(
        flipped / 300, abs=0.02 * bool(flipped)
    )


@pytest.mark.parametrize("bounded", [False, True])
def test_thresholds_chosen_on_some_rows_are_judged_on_others(monkeypatch, bounded):
    if bounded:
        bound(monkeypatch)
    config = load_config(binary(use_cases=TRIAGE, slices=["g"], **QUICK))
    earlier, later = rows_for("binary", 500, seed=1, digits=9), rows_for("binary", 3000, seed=2, digits=9)
    with open_data(config, pa.table(earlier)) as dataset:
        choosing = evaluate(config, dataset, History(), Binary)
    with open_data(config, pa.table(later)) as dataset:
        judged = evaluate(config, dataset, History(), Binary, frozen={TRIAGE[0]["name"]: choosing})
    (choice,) = judged.choices
    assert 0.9 <= np.mean(earlier["p"][earlier["y"] == 1] >= choice.threshold) < 0.93
    assert choice.corrected == {}
    caught = (later["p"] >= choice.threshold) & (later["y"] == 1)
    for scope, members in [(WHOLE, True), (Scope("g", "east"), later["g"] == "east")]:
        assert judged.estimates.get("p", Key("tp", choice.threshold), scope).value == np.sum(caught & members)
