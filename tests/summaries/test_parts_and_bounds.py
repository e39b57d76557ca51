"""Summaries add up over any parts, and bounded ones keep their promises."""

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import csv
from scipy.special import expit, logit

from reportgen.dataset import passes
from reportgen.evaluation import evaluator as task
from reportgen.metrics import BUILT_IN
from reportgen.summaries.scores import ScoreTable
from reportgen.tasks.binary import evaluator as binary
from reportgen.tasks.binary import passes as binary_passes
from reportgen.tasks.multiclass import evaluator as multiclass
from reportgen.tasks.multiclass import passes as multiclass_passes
from reportgen.tasks.regression import evaluator as regression
from tests.evaluation.cases import NO_BOOTSTRAP, QUICK, TASKS, alike, config_for, figures, rows_for, taken
from tests.support import record, results

ROWS = 6000
FITTED = ("calibration_intercept", "calibration_slope", "calibration_gap")


@pytest.fixture
def in_parts(tmp_path, monkeypatch):
    """Evaluates the rows from files of uneven sizes, which are too many to hold."""

    def run(config, rows):
        size = len(rows["y"])
        for index, part in enumerate(np.split(np.arange(size), [1, size // 7, size // 2, size - 3])):
            csv.write_csv(pa.table(taken(rows, part)), tmp_path / f"{index}.csv")
        monkeypatch.setattr(passes, "HELD_LINES", 10)
        return results({**config, "data": str(tmp_path)})

    return run


@pytest.fixture
def bounded(in_parts, monkeypatch):
    def run(config, rows):
        monkeypatch.setattr(task, "EXACT_LINES", 10)
        for module in (binary, binary_passes, multiclass, multiclass_passes, regression):
            monkeypatch.setattr(module, "CELLS", 512)
        return in_parts(config, rows)

    return run


@pytest.mark.parametrize("settings", [{}, {"weight": "w", "count": "n"}, {"cluster": "c"}])
@pytest.mark.parametrize("name", TASKS)
def test_parts_give_the_same_figures(in_parts, name, settings):
    config, rows = (
        config_for(name, rival=True, slices=["g"], **QUICK, **settings),
        rows_for(name, 1200, digits=2),
    )
    rows = taken(rows, np.argsort(rows["y"], kind="stable"))
    fields = ("value", "difference", "baseline", "lower", "upper", "p_value")
    expected = figures(results(config, rows), *fields)
    assert figures(in_parts(config, rows), *fields) == alike(expected, 1e-7)


def sorted_by(column):
    return lambda rows: taken(rows, np.argsort(rows[column], kind="stable"))


def rescored(change):
    return lambda rows: {**rows, "p": change(rows["p"])}


ARRANGEMENTS = {
    "as it comes": lambda rows: rows,
    "by class": sorted_by("y"),
    "by score": sorted_by("p"),
    "near 0": rescored(lambda p: p**40),
    "near 1": rescored(lambda p: 1 - 1e-9 * (1 - p)),
    "at both ends": rescored(lambda p: expit(60 * logit(p))),
    "a third tied": rescored(lambda p: np.where(np.arange(ROWS) % 3, p, 0.4321)),
    "not probabilities": rescored(logit),
}


def check_bounds(found, exact, widest):
    assert figures(found, "undefined") == figures(exact, "undefined")
    for figure, true in zip(found["metrics"], exact["metrics"], strict=True):
        if BUILT_IN[figure["metric"]].reads is ScoreTable:
            assert abs(figure["value"] - true["value"]) <= (figure["error_bound"] or 0) + 1e-12, figure
            if figure["metric"] == "roc_auc" and figure["group"] is None:
                assert 0 < figure["error_bound"] < widest
        elif figure["metric"] not in FITTED:
            assert figure["value"] == (None if true["value"] is None else alike(true["value"])), figure
        assert true["error_bound"] is None


@pytest.mark.parametrize("settings", [{}, {"weight": "w"}])
@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
def test_bounded_binary(bounded, arrangement, settings):
    config = config_for("binary", slices=["g"], thresholds=[0.123, 0.5], **NO_BOOTSTRAP, **settings)
    rows = ARRANGEMENTS[arrangement](rows_for("binary", ROWS, digits=12))
    exact = results(config, rows)
    check_bounds(bounded(config, rows), exact, widest=0.005)


@pytest.mark.parametrize("column", ["y", "pa", "w"])
def test_bounded_multiclass(bounded, column):
    config = config_for("multiclass", slices=["g"], weight="w", **QUICK)
    rows = sorted_by(column)(rows_for("multiclass", ROWS, digits=12))
    exact = results(config, rows)
    check_bounds(bounded(config, rows), exact, widest=0.005)


@pytest.mark.parametrize("settings", [{}, {"weight": "w"}])
def test_bounded_regression(bounded, settings):
    config = config_for("regression", slices=["g"], **QUICK, **settings)
    rows = sorted_by("y")(rows_for("regression", ROWS, digits=12))
    exact, found = results(config, rows), bounded(config, rows)
    assert figures(found, "value", "lower", "upper") == alike(figures(exact, "value", "lower", "upper"))
    assert record(found["metrics"], "mae")["baseline"] == alike(
        record(exact["metrics"], "mae")["baseline"], 1e-3
    )


def test_a_threshold_searched_among_bounded_cells_has_exact_counts(bounded):
    case = {"name": "Triage", "at_least": {"recall": 0.9}}
    rows = rows_for("binary", ROWS, digits=12)
    found = bounded(config_for("binary", rival=True, slices=["g"], use_cases=[case], **QUICK), rows)
    threshold = found["use_cases"][0]["threshold"]
    caught = (rows["p"] >= threshold) & (rows["y"] == 1)
    assert 0.9 <= caught.sum() / rows["y"].sum() < 0.91
    for group, members in [(None, True), ("east", rows["g"] == "east")]:
        tp = record(found["metrics"], "tp", model="p", threshold=threshold, group=group)
        assert tp["value"] == np.sum(caught & members)
