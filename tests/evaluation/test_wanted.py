"""A gate is refused exactly when no data could give its estimate, and a run can know more metrics."""

from itertools import product

import numpy as np
import pyarrow as pa
import pytest

from reportgen import ReportgenError, pipeline
from reportgen.config import Gate, load_config
from reportgen.config.settings import Slice
from reportgen.evaluation.checks import check_classes, check_metrics
from reportgen.evaluation.evaluation import evaluate
from reportgen.metrics import BUILT_IN
from reportgen.record.estimates import WHOLE, Key, Scope
from reportgen.record.history import History
from reportgen.tasks.registry import task_named
from tests.evaluation.cases import CLASSES, NO_BOOTSTRAP, QUICK, class_scores, config_for, rows_for
from tests.opening import open_data
from tests.support import binary, results, write_case

MODELS = {
    "binary": {"probabilities": {"score": "p"}, "points": {"score": "z"}, "labels": {"prediction": "guess"}},
    "multiclass": {
        "probabilities": {"scores": {c: f"p{c}" for c in CLASSES}},
        "points": {"scores": {c: f"z{c}" for c in CLASSES}},
        "labels": {"prediction": "guess"},
    },
    "regression": {"numbers": {"prediction": "p"}},
}
CLASS_OR_AVERAGE = [{"label": "a"}, *({"average": a} for a in ("macro", "weighted", "micro", "hand_till"))]


def rich_rows(task):
    """On these, every estimate that a model can have is defined."""
    rng, rows = np.random.default_rng(1), rows_for(task, 400, digits=3)
    rows["guess"] = np.where(rng.random(400) < 0.6, rows["y"], rng.permutation(rows["y"]))
    if task == "multiclass":
        return rows | class_scores(rng.normal(0, 3, (400, 3)), "z")
    return rows | {"z": rng.normal(0, 3, 400)}


def is_given(evaluation, gate):
    """Looked up as the docs say: without a threshold at the headline, and without a class as macro."""
    scope = Scope("g", "east") if gate.slice else WHOLE
    bare = not (gate.label or gate.average)
    keys = [Key(gate.metric, t, gate.label, gate.average) for t in (None, evaluation.model.threshold)]
    keys += [Key(gate.metric, average="macro")] if bare else []
    if gate.versus:
        found = [c for c in evaluation.comparisons if c.key in keys and c.scope == scope]
        return any(c.difference is not None and (c.lower is not None or not gate.confident) for c in found)
    found = [evaluation.estimates.get(model, key, scope) for model in (None, "ours") for key in keys]
    return any(e and e.value is not None and (e.lower is not None or not gate.confident) for e in found)


def is_refused(config, facts):
    try:
        check_metrics(config, task_named(config.task).evaluator)
        check_classes(config, facts)
    except ReportgenError:
        return True
    return False


@pytest.mark.parametrize("design", [QUICK, NO_BOOTSTRAP, {**NO_BOOTSTRAP, "cluster": "c"}], ids=str)
@pytest.mark.parametrize(("task", "kind"), [(task, kind) for task in MODELS for kind in MODELS[task]])
def test_a_gate_is_refused_if_and_only_if_its_estimate_is_never_given(task, kind, design):
    rival = {"score": "q"} if task == "binary" else config_for(task, rival=True)["models"][1]
    models = [{**MODELS[task][kind], "name": "ours"}, {**rival, "name": "theirs"}]
    config = load_config(config_for(task, slices=["g"], **design) | {"models": models})
    by_group = Slice(columns=("g",))
    addresses = [{}, *CLASS_OR_AVERAGE] if task == "multiclass" else [{}]
    gates = [
        Gate.model_construct(metric=name, slice=slice_, versus=versus, confident=confident, **address)
        for name, address, slice_, versus, confident in product(
            BUILT_IN, addresses, (None, by_group), (None, "theirs"), (False, True)
        )
    ]
    asking = [gate for gate in gates if BUILT_IN[gate.metric].by_group != "never"]
    with open_data(config, pa.table(rich_rows(task))) as dataset:
        everything = config.model_copy(update={"gates": tuple(asking)})
        evaluation = evaluate(everything, dataset, History(), task_named(task).evaluator)
    wrong = [
        gate
        for gate in gates
        if is_refused(config.model_copy(update={"gates": (gate,)}), evaluation.facts)
        == is_given(evaluation, gate)
    ]
    assert wrong == []


TRIAGE = {"use_cases": [{"name": "Triage", "at_least": {"recall": 0.9}}]}
WITH_LABELS = {"models": [{"score": "p"}, {"prediction": "guess"}]}


@pytest.mark.parametrize(
    ("gate", "settings", "message"),
    [
        ({"metric": "roc_auc", "versus": "guess"}, WITH_LABELS, r'versus: roc_auc needs scores, and "guess"'),
        (
            {"metric": "brier", "versus": "z"},
            {"models": [{"score": "p"}, {"score": "z"}]},
            "versus: brier needs",
        ),
        ({"metric": "brier"}, {"models": [{"score": "p", "probability": False}]}, "`probability: false`"),
        ({"metric": "recall"}, {**TRIAGE, **NO_BOOTSTRAP}, '"Triage" is searched for'),
        ({"metric": "recall", "use_case": "Triage"}, {**TRIAGE, **NO_BOOTSTRAP}, '"Triage" is searched for'),
        ({"metric": "net_benefit", "threshold": 1}, {}, "a threshold below 1"),
        ({"metric": "net_benefit"}, {"models": [{"score": "p", "prediction": "guess"}]}, "Add `threshold`"),
        ({"metric": "f1", "confident": True}, {"intervals": {"replicates": 1}}, "replicates` is 1"),
    ],
)
def test_check_and_run_refuse_alike(tmp_path, gate, settings, message):
    config, rows = binary(gates=[{**gate, "at_least": 0}], **settings), rich_rows("binary")
    with pytest.raises(ReportgenError, match=message):
        results(config, rows)
    with pytest.raises(ReportgenError, match=message):
        pipeline.check(load_config(write_case(tmp_path, config, rows)))


def test_a_fault_that_needs_no_data_is_found_before_it_is_read():
    config = binary(
        models=[{"prediction": "p"}], gates=[{"metric": "brier", "at_most": 1}], data="absent.csv"
    )
    with pytest.raises(ReportgenError, match="needs scores"):
        results(config)
