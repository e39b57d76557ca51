"""Probabilities stay probabilities, and other scores are left alone."""

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, log_loss

from reportgen.dataset import passes
from reportgen.errors import ReportgenError
from tests.opening import open_data
from tests.support import binary, results, value

CLASS_SCORES = [{"scores": {"a": "a", "b": "b", "c": "c"}}]


def spoilt(size, wrong):
    """Probabilities whose last rows hold other values."""
    scores = np.random.default_rng(0).random(size)
    scores[size - len(wrong) :] = wrong
    return {"y": ["yes", "no"] * (size // 2), "p": scores.tolist()}


@pytest.mark.parametrize(
    ("scores", "declared", "probability"),
    [("0 1", None, True), ("-1e-4 1.0001", True, True), ("0 1.01", None, False), ("0 1", False, False)],
)
def test_probabilities_lie_in_the_unit_interval_up_to_rounding(opened, scores, declared, probability):
    model = {"score": "p"} | ({} if declared is None else {"probability": declared})
    facts, rows = opened({"y": "yes no", "p": scores}, models=[model])
    assert facts.models[0].probability is probability
    assert (
        rows.models[0].scores.tolist() == list(facts.models[0].score_range) == [*map(float, scores.split())]
    )


@pytest.mark.parametrize("streamed", [False, True])
def test_rounding_beyond_0_and_1_changes_no_figure(monkeypatch, streamed):
    if streamed:
        monkeypatch.setattr(passes, "HELD_LINES", 10)
    random = np.random.default_rng(1)
    clean = np.concatenate([[0, 0, 1, 1], random.random(400)])
    truth = (random.random(404) < clean).astype(int)
    found = results(binary(), {"y": truth, "p": np.concatenate([[-1e-4, -1e-5, 1.00001, 1.0001], clean[4:]])})
    assert value(found, "brier") == pytest.approx(brier_score_loss(truth, clean), abs=1e-6)
    assert value(found, "log_loss") == pytest.approx(log_loss(truth, clean), abs=1e-6)
    assert value(found, "accuracy", threshold=0.5) == pytest.approx(np.mean(truth == (clean >= 0.5)))
    expected = results(binary(), {"y": truth, "p": clean})["metrics"]
    assert [m["value"] for m in found["metrics"]] == pytest.approx([m["value"] for m in expected], abs=2e-3)


@pytest.mark.parametrize(
    ("size", "wrong"),
    [
        (4000, [-1]),
        (4000, [1.001]),
        (50, [2]),
        (10, [37]),
        (1000, [999] * 30),
        (1000, [-1] * 400),
        (1000, np.linspace(2, 90, 50)),
    ],
)
def test_a_few_rows_that_are_not_probabilities_are_refused(opened, refusal, size, wrong):
    message = refusal(spoilt(size, wrong))
    assert message.startswith(f'd.csv:{size - len(wrong) + 2}: column "p": {wrong[0]:g} is not a probability')
    assert f"{size - len(wrong):,} hold probabilities" in message and "`probability: false`" in message
    facts, _ = opened(spoilt(size, wrong), models=[{"score": "p", "probability": False}])
    assert not facts.models[0].probability


def test_a_sentinel_among_zeros_and_ones_is_refused(refusal):
    assert "-1 is not a probability" in refusal({"y": ["yes", "no"] * 25, "p": [0, 1] * 24 + [1, -1]})


OTHER_SCORES = {
    "logits": lambda random: random.normal(0, 1, 400),
    "margins": lambda random: random.normal(0.5, 0.4, 400),
    "percentages": lambda random: 100 * random.beta(1, 20, 400),
    "biomarker": lambda random: random.lognormal(-1, 1, 400),
    "points": lambda random: random.choice(3, 400, p=[0.7, 0.28, 0.02]),
    "rare counts": lambda random: random.integers(1, 30, 400) * (random.random(400) < 0.04),
    "signs": lambda random: random.choice([-1, 1], 400, p=[0.2, 0.8]),
}


@pytest.mark.parametrize("kind", OTHER_SCORES)
def test_other_kinds_of_score_are_not_refused(opened, kind):
    facts, _ = opened({"y": ["yes", "no"] * 200, "p": OTHER_SCORES[kind](np.random.default_rng(2))})
    assert not facts.models[0].probability


@pytest.mark.parametrize(("outliers", "refused"), [(10, True), (11, False)])
@pytest.mark.parametrize("cut", [1, 189, 199])
def test_the_decision_does_not_depend_on_the_parts(
    tmp_path, write_columns, configure, outliers, refused, cut
):
    columns = spoilt(200, range(2, 2 + outliers))
    (tmp_path / "parts").mkdir()
    for n, rows in enumerate([slice(cut), slice(cut, None)]):
        write_columns({name: column[rows] for name, column in columns.items()}, f"parts/{n}.csv")
    config = configure(data=str(tmp_path / "parts"))
    if refused:
        with pytest.raises(ReportgenError, match="2 is not a probability"), open_data(config):
            pass
    else:
        with open_data(config) as dataset:
            assert not dataset.facts.models[0].probability


def test_a_few_is_counted_in_cases(refusal):
    assert "7 is not a probability" in refusal({"y": "yes no no", "p": ".2 7 8", "n": "98 1 1"}, count="n")


def test_a_declared_probability_is_held_to_it(refusal):
    message = refusal({"y": "_ yes no", "p": ".1 .5 1.2"}, models=[{"score": "p", "probability": True}])
    assert message.startswith('d.csv:4: column "p": 1.2 is not a probability')


def test_class_probabilities_add_to_one_up_to_rounding(opened, refusal):
    rounded, short = ({"y": "a b", "a": ".33 .2", "b": ".33 .4", "c": last} for last in (".33 .4", ".33 .3"))
    facts, rows = opened(rounded, "multiclass", models=CLASS_SCORES)
    assert facts.models[0].probability and rows.models[0].classes.tolist() == [0, 1]
    assert not opened(short, "multiclass", models=CLASS_SCORES)[0].models[0].probability
    message = refusal(short, "multiclass", models=[CLASS_SCORES[0] | {"probability": True}])
    assert message.startswith("d.csv:3:") and "add up to 0.9," in message


@pytest.mark.parametrize(
    ("last", "expected"),
    [([0, 0, 0], "add up to 0, not 1"), ([0.5, 1.5, -1], 'column "b": 1.5 is not a probability')],
)
def test_a_few_rows_of_class_scores_that_are_not_probabilities_are_refused(refusal, last, expected):
    scores = np.vstack([np.random.default_rng(3).dirichlet([1, 1, 1], 59), last])
    columns = {"y": list("abc") * 20, **dict(zip("abc", scores.T, strict=True))}
    message = refusal(columns, "multiclass", models=CLASS_SCORES)
    assert message.startswith("d.csv:61:") and expected in message
