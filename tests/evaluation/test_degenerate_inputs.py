"""Whatever valid rows come in, there is a result, and each estimate is in range or says why it is missing."""

import json

import numpy as np
import pytest

from reportgen.metrics import BUILT_IN
from tests.evaluation.cases import config_for, rows_for, taken
from tests.support import binary, findings, results

pytestmark = pytest.mark.filterwarnings("error")

USE_CASES = [
    {"name": "Found", "at_least": {"recall": 0.9}},
    {"name": "Sure", "at_least": {"precision": 0.99}},
    {"name": "Cheap", "costs": {"fp": 1, "fn": 5}},
    {"name": "Best", "maximize": "mcc"},
    {"name": "Useful", "maximize": "net_benefit"},
]


def outputs(change):
    return lambda rows: {name: change(c) if name[0] in "pq" else c for name, c in rows.items()}


def weighted(weight):
    return lambda rows: {**rows, "w": rows["w"] * weight(rows)}


SHAPES = {
    "one row": lambda rows: taken(rows, [0]),
    "two rows": lambda rows: taken(rows, [0, 1]),
    "one class": lambda rows: {**rows, "y": np.full_like(rows["y"], rows["y"][0])},
    "constant": outputs(lambda column: np.full_like(column, 1 / 3)),
    "zeros": outputs(np.zeros_like),
    "ones": outputs(np.ones_like),
    "zeros and ones": outputs(lambda column: (column > np.median(column)).astype(float)),
    "negative": outputs(lambda column: -1e6 * column),
    "tiny": outputs(lambda column: 1e-300 * column),
    "float32": outputs(lambda column: column.astype(np.float32)),
    "weightless group": weighted(lambda rows: rows["g"] == "east"),
    "weightless class": weighted(lambda rows: rows["y"] != rows["y"][0]),
    "one row with weight": weighted(lambda rows: np.arange(len(rows["y"])) == 0),
    "weights far apart": weighted(lambda rows: np.where(np.arange(len(rows["y"])) % 7, 1e-6, 1e9)),
    "vanishing weights": weighted(lambda rows: np.where(rows["g"] == "east", 1e-200, 1)),
    "huge counts": lambda rows: {**rows, "n": rows["n"] * 10**12},
    "one cluster": lambda rows: {**rows, "c": 0 * rows["c"]},
}
DESIGNS = {
    "weights": {"weight": "w", "count": "n"},
    "clusters": {"weight": "w", "cluster": "c"},
    "no bootstrap": {"intervals": {"replicates": 0}},
}


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_there_is_always_a_result(task, shape, design):
    config = config_for(task, rival=True, slices=["g"], intervals={"replicates": 20}) | DESIGNS[design]
    if task == "binary":
        config["use_cases"] = USE_CASES
    if task == "multiclass" and shape in ("zeros", "ones", "zeros and ones", "tiny"):
        config["models"] = [{**model, "probability": False} for model in config["models"]]
    found = results(config, SHAPES[shape](rows_for(task, 40)))
    json.dumps(found, allow_nan=False)
    for estimate in found["metrics"]:
        low, high = BUILT_IN[estimate["metric"]].range
        assert (estimate["value"] is None) == (estimate["undefined"] is not None), estimate
        assert all(low <= estimate[end] <= high for end in ("value", "lower", "upper") if estimate[end]), (
            estimate
        )


def test_a_weightless_group_is_no_group():
    rows = SHAPES["weightless group"](rows_for("regression"))
    found = results(config_for("regression", slices=["g"], weight="w"), rows)
    assert {estimate["group"] for estimate in found["metrics"]} == {None, "east"}


def test_net_benefit_cannot_be_maximized_without_probabilities():
    found = results(binary(use_cases=USE_CASES[-1:]), {"y": [0, 1, 1], "p": [-3, 2, 8]})
    assert found["use_cases"][0]["threshold"] is None
    assert "requirement_not_met" in findings(found)
