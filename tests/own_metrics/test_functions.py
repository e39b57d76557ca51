"""A team's own metric as a Python function."""

import json
import pickle
import sys
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from sklearn import metrics as sk

import reportgen
from reportgen import ReportgenError, progress
from reportgen.config.functions import PythonFunction
from tests.own_metrics.test_formulas import F2, three_classes, two_models
from tests.summaries.test_parts_and_bounds import in_parts  # noqa: F401
from tests.support import binary, evaluate, record, regression, results, scored, value

FEW = {"intervals": {"replicates": 10}, "thresholds": [0.4]}
NONE = {"intervals": {"replicates": 0}, "thresholds": [0.4]}


def hits(truth, predicted, sample_weight=None):
    return np.average(truth == predicted, weights=sample_weight)


def f2(truth, predicted):
    found = np.sum(truth & predicted)
    return 5 * found / (4 * truth.sum() + predicted.sum())


@pytest.mark.parametrize("classes", [(0, 1), (1, 0), ("ok", "fraud"), ("no", "yes"), (False, True), (1, 2)])
def test_scikit_learns_functions_are_of_the_positive_class_however_it_is_spelt(classes):
    rows = scored(100)
    y, p, positive = rows["y"], rows["p"], classes[1]
    own = {
        "f2": partial(sk.fbeta_score, beta=2),
        "area": sk.roc_auc_score,
        "wrapped": lambda truth, scores: sk.roc_auc_score(truth, scores),
        "loss": sk.log_loss,
        "by_name": lambda truth, predicted: np.mean(predicted[truth == positive] == positive),
        "mean_score": lambda truth, scores: scores[truth == positive].sum(),
    }
    config = binary(metrics=own, labels={"positive": positive}, **NONE)
    found = results(config, {"y": np.array(classes)[y], "p": p})
    assert value(found, "f2", threshold=0.4) == pytest.approx(sk.fbeta_score(y, p >= 0.4, beta=2))
    assert value(found, "area") == value(found, "wrapped") == pytest.approx(sk.roc_auc_score(y, p))
    assert value(found, "loss") == pytest.approx(sk.log_loss(y, p))
    assert value(found, "by_name", threshold=0.4) == pytest.approx(sk.recall_score(y, p >= 0.4))
    assert value(found, "mean_score") == pytest.approx(p[y == 1].sum())


def test_multiclass_scores_come_in_sorted_order():
    rows, scores = three_classes()
    own = {"area": partial(sk.roc_auc_score, multi_class="ovr"), "hits": hits}
    config = {"task": "multiclass", "truth": "y", "models": [{"scores": {c: c for c in "cab"}}]}
    found = results({**config, "metrics": own, "intervals": {"replicates": 0}}, rows)
    assert value(found, "area") == pytest.approx(sk.roc_auc_score(rows["y"], scores, multi_class="ovr"))
    assert value(found, "hits") == pytest.approx(value(found, "accuracy"))


def test_regression_with_counts_and_a_function_that_changes_its_arguments():
    def spoiling(truth, predicted):
        predicted -= truth
        return np.median(np.abs(predicted))

    rng = np.random.default_rng(0)
    rows = {"y": rng.normal(size=50), "p": rng.normal(size=50), "n": rng.integers(1, 5, 50)}
    found = results(regression(metrics={"mine": spoiling}, count="n", intervals={"replicates": 50}), rows)
    expected = sk.median_absolute_error(rows["y"].repeat(rows["n"]), rows["p"].repeat(rows["n"]))
    estimate = record(found["metrics"], "mine")
    assert estimate["value"] == pytest.approx(expected)
    assert estimate["lower"] < expected < estimate["upper"]


@pytest.mark.parametrize("settings", [{}, {"cluster": "c", "weight": "w"}])
def test_replicates_are_those_of_the_built_in_metrics(settings):
    """So clusters are drawn as wholes, models are paired, and a total stands for all the rows."""

    def found_rows(truth, predicted, sample_weight=1):
        return np.sum(truth * predicted * sample_weight)

    rows = {**two_models(120), "c": np.arange(120) // 5}
    own = {"hits": hits, "found": found_rows, "same": "1 + hits - accuracy"}
    models = [{"score": "p"}, {"score": "q"}]
    config = binary(metrics=own, models=models, slices=["g"], thresholds=[0.4], intervals={"replicates": 40})
    found = results({**config, **settings}, rows)
    for group in (None, "1"):
        for mine, built_in in [("hits", "accuracy"), ("found", "tp")]:
            ours, theirs = (
                record(found["comparisons"], m, threshold=0.4, group=group) for m in (mine, built_in)
            )
            for part in ("difference", "lower", "upper"):
                assert ours[part] == pytest.approx(theirs[part])
    assert record(found["metrics"], "same", threshold=0.4, model="p")["method"] == "not estimable"


def test_a_use_case_maximizes_it_as_it_does_the_same_formula():
    def choice(mine):
        cases, gates = [{"name": "Best", "maximize": "f2"}], [{"metric": "f2", "at_least": 0.5}]
        config = binary(metrics={"f2": mine}, use_cases=cases, gates=gates, intervals={"replicates": 100})
        found = results(config, scored(1500))
        assert found["passed"]
        return found["use_cases"][0]

    by_function, by_formula = choice(f2), choice(F2)
    assert by_function["threshold"] == by_formula["threshold"]
    assert by_function["corrected"]["f2"] == pytest.approx(by_formula["corrected"]["f2"], abs=5e-4)


@pytest.mark.parametrize(
    ("function", "settings", "message"),
    [
        (lambda truth, predicted: 1 / 0, {}, "raised ZeroDivisionError: division by zero. It was given"),
        (lambda truth: 1, {}, "raised TypeError"),
        (lambda truth, predicted: None, {}, "returned None. Return one number"),
        (lambda truth, predicted: "0.5", {}, "returned a value of type str"),
        (lambda truth, predicted: truth, {}, "returned a value of type ndarray"),
        (f2, {"weight": "w"}, "Give it a `sample_weight`"),
        (f2, {"count": "n"}, "takes up to 1,000,000 rows, and there are 2,000,000"),
        ({"function": f2, "on": "values"}, {}, "a binary model has no values"),
        (f2, {"use_cases": [{"name": "A", "at_least": {"mine": 0.5}}]}, "cannot be a limit"),
    ],
)
def test_faults(function, settings, message):
    rows = {**two_models(20), "n": np.full(20, 100_000)}
    with pytest.raises(ReportgenError, match=f"mine: .*{message}"):
        results(binary(metrics={"mine": function}, **FEW, **settings), rows)


def test_a_division_by_zero_at_one_threshold_is_only_undefined():
    own = {"mine": lambda truth, predicted: int(truth @ predicted) / int(predicted.sum())}
    found = results(binary(metrics=own, thresholds=[0.4, 1.0], intervals={"replicates": 0}), scored(50))
    assert value(found, "mine", threshold=0.4) == value(found, "precision", threshold=0.4)
    assert (
        record(found["metrics"], "mine", threshold=1.0)["undefined"]
        == "the function raised ZeroDivisionError"
    )


def test_results_are_stored_verified_and_pickled():
    rows = scored(60)
    config = binary(metrics={"mine": lambda truth, predicted: np.mean(truth == predicted)}, **FEW)
    result = evaluate(config, rows)
    stored = json.loads(json.dumps(result.to_dict()))
    assert reportgen.verify(config, stored, data=pa.table(rows))
    other = {**config, "metrics": {"mine": lambda truth, predicted: np.mean(truth != predicted)}}
    assert not reportgen.verify(other, stored, data=pa.table(rows))
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


@dataclass
class Profit:
    price: float

    def __call__(self, truth, predicted):
        return self.price * np.sum(truth & predicted)


def test_a_function_is_known_by_its_code_and_constants():
    def priced(price):
        return lambda truth, predicted: price * np.sum(truth & predicted)

    assert PythonFunction.of(priced(1)) == PythonFunction.of(priced(1)) != PythonFunction.of(priced(2))
    assert PythonFunction.of(partial(sk.fbeta_score, beta=2)) != PythonFunction.of(
        partial(sk.fbeta_score, beta=3)
    )
    assert PythonFunction.of(priced({"tp": np.ones(2)})) != PythonFunction.of(priced({"tp": np.zeros(2)}))
    assert PythonFunction.of(Profit(1)) == PythonFunction.of(Profit(1)) != PythonFunction.of(Profit(2))
    assert PythonFunction.of(sk.roc_auc_score).startswith("roc_auc_score #")


def test_a_terminal_is_shown_the_progress(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", -1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    evaluate(binary(metrics={"mine": hits}, **FEW), scored(50))
    assert "10 replicates" in capsys.readouterr().err


def test_streamed_rows_give_what_held_ones_do(in_parts):  # noqa: F811
    rows = {**two_models(200), "c": np.arange(200) % 40}
    own = {"hits": hits, "mixed": "hits * roc_auc"}
    config = binary(metrics=own, cluster="c", weight="w", slices=["g"], **FEW)
    held, streamed = results(config, rows), in_parts(config, rows)
    for name, group in product(own, (None, "1")):
        ours, theirs = (record(r["metrics"], name, threshold=0.4, group=group) for r in (held, streamed))
        assert ours["lower"] is not None
        assert theirs == pytest.approx(ours)
