"""Files in the shapes that other tools write give scikit-learn's values."""

import numpy as np
import pytest

from reportgen.errors import ReportgenError
from tests.support import ROOT, evaluate, findings, page_text, results, value

INPUTS = ROOT / "tests/starter/inputs"
AUC, ACCURACY = ("roc_auc", None), ("accuracy", None)
LABEL_N = {f"LABEL_{n}": n for n in range(3)}
FOREST = {"score": "score", "direction": "lower", "prediction": "prediction", "map": {-1: 1, 1: 0}}


@pytest.mark.parametrize(
    ("file", "truth", "model", "settings", "expected"),
    [
        (
            "pycaret-2.csv",
            "Purchase",
            {"prediction": "Label", "confidence": "Score"},
            {},
            {AUC: 0.7031, ACCURACY: 0.6725},
        ),
        (
            "caret-tuning.csv",
            "obs",
            {"scores": {"No": "No", "Yes": "Yes"}},
            {"data": {"where": {"k": 9}}, "labels": {"positive": "Yes"}},
            {AUC: 0.8279},
        ),
        (
            "two-confidence-columns.csv",
            "truth",
            {"score": "confidence.positive"},
            {"labels": {"positive": "positive"}},
            {AUC: 0.8566},
        ),
        ("no-header.csv", "y", {"score": "p"}, {"data": {"header": ["y", "p"]}}, {AUC: 0.8198}),
        (
            "logits.csv",
            "label",
            {"score": "logit", "logits": True},
            {},
            {AUC: 0.9961, ("accuracy", 0.5): 0.981},
        ),
        (
            "just-over-one.csv",
            "truth",
            {"score": "score"},
            {},
            {("brier", None): 0.0645, ("accuracy", 0.5): 0.91},
        ),
        (
            "label-n.csv",
            "label",
            {"prediction": "prediction", "map": LABEL_N},
            {"task": "multiclass", "labels": {}},
            {ACCURACY: 0.8933},
        ),
        ("boolean-truth.csv", "y_true", {"prediction": "y_pred"}, {}, {ACCURACY: 0.73}),
        ("isolation-forest.csv", "label", FOREST, {}, {AUC: 0.9812, ACCURACY: 0.925}),
        (
            "unlabelled.csv",
            "label",
            {"score": "probability"},
            {"labels": {"positive": 1, "missing": [-1]}},
            {AUC: 0.8092},
        ),
        ("two-models.csv", "true_label", {"prediction": "new_pred"}, {}, {ACCURACY: 0.7167}),
        ("spark-vector.csv", "label", {"score": "probability[1]"}, {}, {AUC: 0.7653}),
        ("spark-vector.csv", "label", {"scores": "probability"}, {}, {AUC: 0.7653}),
        ("nested.jsonl", "label", {"score": "judge.score"}, {}, {AUC: 0.8198}),
    ],
)
def test_the_right_value(file, truth, model, settings, expected):
    config = {"task": "binary", "truth": truth, "labels": {"positive": 1}, "models": [model], **settings}
    config["data"] = {"path": str(INPUTS / file), **settings.get("data", {})}
    found = results(config | {"intervals": {"replicates": 0}})
    for (metric, threshold), right in expected.items():
        assert value(found, metric, threshold=threshold) == pytest.approx(right, abs=5e-5)


def test_a_multiclass_confidence_is_calibrated_and_gives_no_class_a_score():
    rng = np.random.default_rng(0)
    truth, confidence = rng.integers(3, size=600), rng.uniform(0.7, 1, 600)
    predicted = np.where(rng.random(600) < confidence - 0.3, truth, (truth + 1) % 3)
    columns = {"y": truth, "p": predicted, "c": confidence}
    config = {"task": "multiclass", "truth": "y", "models": [{"prediction": "p", "confidence": "c"}]}
    result = evaluate(config, columns)
    found = result.to_dict()

    assert value(found, "observed_over_expected") == pytest.approx(
        (predicted == truth).sum() / confidence.sum()
    )
    assert not {"roc_auc", "log_loss", "brier"} & {record["metric"] for record in found["metrics"]}
    assert found["verdict"]["calibration"] == "poor" and "miscalibrated" in findings(found)
    assert "Not assessed: ranking and log loss" in page_text(result)
    with pytest.raises(ReportgenError, match="needs a score for every class"):
        evaluate(config | {"gates": [{"metric": "log_loss", "at_most": 1}]}, columns)
