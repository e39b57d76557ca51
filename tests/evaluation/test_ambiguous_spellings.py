"""Maps, markers and functions that could quietly be about another class than the one meant."""

import numpy as np
import pytest
from sklearn import metrics as sk

from reportgen import ReportgenError
from tests.support import binary, regression, results, scored, value

QUICK = {"intervals": {"replicates": 0}}


@pytest.mark.parametrize("codes", [[0, 1, 2], [2, 3, 1]])
def test_a_map_leaves_alone_scores_that_are_keyed_by_class(codes):
    rng = np.random.default_rng(0)
    truth, scores = rng.integers(1, 4, 60), rng.dirichlet([1, 1, 1], 60)
    rows = {"y": truth, "label": np.array(codes)[scores.argmax(1)], **dict(zip("abc", scores.T, strict=True))}
    model = {
        "prediction": "label",
        "map": dict(zip(codes, [1, 2, 3], strict=True)),
        "scores": {1: "a", 2: "b", 3: "c"},
    }
    found = results({"task": "multiclass", "truth": "y", "models": [model], **QUICK}, rows)
    assert value(found, "log_loss") == pytest.approx(sk.log_loss(truth, scores))
    assert value(found, "accuracy") == pytest.approx(np.mean(truth == scores.argmax(1) + 1))


@pytest.mark.parametrize("on_the_model", [True, False])
def test_a_confidence_among_three_classes_is_no_probability_of_two(on_the_model):
    rows = {"y": ["ok", "ok", "bad"], "label": ["calm", "glad", "bad"], "sure": [0.5, 0.6, 0.7]}
    merged = {"map": {"calm": "ok", "glad": "ok", "ok": "ok", "bad": "bad"}}
    model = {"prediction": "label", "confidence": "sure", **(merged if on_the_model else {})}
    labels = {"positive": "bad", **({} if on_the_model else merged)}
    with pytest.raises(ReportgenError, match="predicts 3 labels"):
        results(binary(models=[model], labels=labels), rows)


def test_a_marker_for_a_missing_number_excludes_its_row():
    rows = {"y": [1.0, -999.0, 3.0], "p": [2.0, 2.0, 6.0]}
    found = results(regression(labels={"missing": [-999]}, **QUICK), rows)
    assert (found["rows"]["excluded"], value(found, "mae")) == (1, 2)
    with pytest.raises(ReportgenError, match="is not a number"):
        results(regression(labels={"missing": ["?"]}), rows)


@pytest.mark.parametrize("positive", [0, 2, -1])
@pytest.mark.parametrize("function", [sk.average_precision_score, sk.brier_score_loss])
def test_a_wrapped_function_never_takes_the_scores_for_the_other_class(function, positive):
    rows = scored(80)
    expected = function(rows["y"], rows["p"])
    rows["y"] = np.where(rows["y"], positive, 1)

    def measured(mine):
        return value(
            results(binary(labels={"positive": positive}, metrics={"mine": mine}, **QUICK), rows), "mine"
        )

    assert measured(lambda truth, scores: function(truth, scores, pos_label=positive)) == pytest.approx(
        expected
    )
    if (function, positive) == (sk.brier_score_loss, 2):  # it takes the greater of two such labels
        assert measured(lambda truth, scores: function(truth, scores)) == pytest.approx(expected)
    else:
        with pytest.raises(ReportgenError, match=f"pos_label={positive}"):
            measured(lambda truth, scores: function(truth, scores))
