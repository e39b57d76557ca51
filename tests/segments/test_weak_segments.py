"""Weak segments, on data whose faults are known."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from reportgen.evaluation import subsample
from reportgen.evaluation.segments import halves
from tests.situations import planted
from tests.support import binary, evaluate, findings, page_text, regression, results

QUICK = {"intervals": {"replicates": 0}}
PLANTED = "channel is app and amount is 200 or more"


def expit(logit):
    return 1 / (1 + np.exp(-logit))


def cases(seed=0, rows=20_000):
    """A generator, the features, and the rows of the planted segment."""
    rng = np.random.default_rng(seed)
    columns = planted.features(rng, rows)
    return rng, columns, planted.segment(columns, "inverted")[0]


def of_binary(columns, truth, score, **settings):
    return results(
        binary(features="all", **QUICK, **settings), {**columns, "y": truth.astype(int), "p": score}
    )


def of_regression(columns, truth, prediction):
    return results(regression(features="all", **QUICK), {**columns, "y": truth, "p": prediction})


def of_planted(task, situation, **settings):
    config, columns = planted.data(task, situation)
    return results({**config, **QUICK, **settings}, columns), columns


def weak_segment(found):
    (finding,) = [one for one in found["findings"] if one["code"] == "weak_segment"]
    return finding


@pytest.mark.parametrize("fault", planted.FAULTS)
@pytest.mark.parametrize("task", planted.TASKS)
def test_a_planted_segment_is_the_only_one_and_is_on_page_one(task, fault):
    found, columns = of_planted(task, fault)
    (segment,) = found["segments"]
    assert planted.is_the_planted(segment, columns, fault)
    assert segment["rows"] == planted.rows_of(segment, columns).sum()
    assert segment["kind"] == ("bias" if fault == "biased" else "skill")
    assert segment["text"] in found["verdict"]["text"]
    assert weak_segment(found)["severity"] == "warning"
    assert weak_segment(found)["about"] == segment["columns"]


@pytest.mark.parametrize("situation", planted.HEALTHY)
@pytest.mark.parametrize("task", planted.TASKS)
def test_a_healthy_model_has_none(task, situation):
    found, _ = of_planted(task, situation)
    assert found["segments"] == []
    assert not {"weak_segment", "likely_leak"} & set(findings(found))


def test_the_figures_are_of_the_half_that_was_not_searched():
    found, columns = of_planted("binary", "inverted", thresholds=[0.4])
    (segment,) = found["segments"]
    inside, y, p = planted.rows_of(segment, columns), columns["y"], columns["p"]
    tested = ~halves._in_first_half(np.arange(len(y), dtype=np.uint64), seed=0)
    assert segment["text"] == PLANTED
    assert segment["tested_rows"] == (inside & tested).sum()
    assert segment["value"] == pytest.approx(roc_auc_score(y[inside & tested], p[inside & tested]))
    assert segment["elsewhere"] == pytest.approx(roc_auc_score(y[~inside & tested], p[~inside & tested]))
    wrong = (p >= 0.4) != y
    assert segment["share_of_errors"] == pytest.approx(wrong[inside].sum() / wrong.sum())
    assert "does worse than guessing" in weak_segment(found)["text"]
    assert found["verdict"]["calibration"] != "good"


@pytest.mark.parametrize(
    ("task", "claim", "remedy", "size"),
    [
        ("binary", "Risks run too high", "Multiply the odds there by ", np.exp(-1)),
        (
            "multiclass",
            "The probabilities of “a” run too high",
            "Multiply the odds of “a” there by ",
            np.exp(-1),
        ),
        ("regression", "Predictions run too high", "Subtract ", 7),
    ],
)
def test_a_bias_has_its_direction_and_its_remedy(task, claim, remedy, size):
    finding = weak_segment(of_planted(task, "biased")[0])
    assert finding["text"].startswith(f"{claim} where {PLANTED}")
    assert float(finding["action"].removeprefix(remedy).split()[0].rstrip(",")) == pytest.approx(
        size, rel=0.25
    )


@pytest.mark.parametrize("default", [0, 0.325, 1], ids=["zero", "calibrated", "one"])
def test_a_default_score_is_found(default):
    rng, columns, _ = cases()
    risk, missing = expit(-1 + 1.5 * columns["x0"]), np.isnan(columns["income"])
    found = of_binary(columns, rng.random(len(risk)) < risk, np.where(missing, default, risk))
    assert [segment["text"] for segment in found["segments"]] == ["income is missing"]
    assert "same score" in weak_segment(found)["action"]


def test_a_floor_on_the_scores_is_no_default():
    rng, columns, _ = cases()
    risk = np.maximum(expit(-1 + 1.5 * columns["x0"]), 0.1)
    assert of_binary(columns, rng.random(len(risk)) < risk, risk)["segments"] == []


def test_overall_miscalibration_is_no_segment_and_hides_none():
    rng, columns, inside = cases()
    logit = -2 + 1.5 * columns["x0"]
    truth = rng.random(len(logit)) < expit(logit)
    assert of_binary(columns, truth, expit(1.6 * logit + 3))["segments"] == []
    (segment,) = of_binary(columns, truth, expit(1.6 * (logit + inside) + 3))["segments"]
    assert set(segment["columns"]) == {"channel", "amount"}


def test_close_calls_of_a_model_with_only_classes_are_not_weak():
    rng, columns, inside = cases()
    logit = -0.5 + 2.5 * columns["x0"]
    truth, models = rng.random(len(logit)) < expit(logit), [{"prediction": "p"}]
    assert of_binary(columns, truth, (logit > 0).astype(int), models=models)["segments"] == []
    guessed = np.where(inside, rng.permutation(logit), logit) > 0
    (segment,) = of_binary(columns, truth, guessed.astype(int), models=models)["segments"]
    assert segment["text"] == PLANTED


@pytest.mark.parametrize("centre", [0, 10])
def test_a_group_with_a_larger_scale_is_not_weak(centre):
    rng, columns, _ = cases()
    scale, mean = np.where(columns["channel"] == "app", 8, 1), centre + 2 * columns["x0"]
    assert (
        of_regression(columns, scale * (mean + rng.standard_normal(len(mean))), scale * mean)["segments"]
        == []
    )


def test_a_bias_by_a_factor_is_found_among_skewed_amounts():
    rng, columns, inside = cases()
    mean = np.exp(columns["x0"]) * columns["amount"]
    found = of_regression(columns, mean * rng.gamma(10, 0.1, len(mean)), np.where(inside, 1.4 * mean, mean))
    assert [(one["text"], one["kind"]) for one in found["segments"]] == [(PLANTED, "bias")]
    factor = weak_segment(found)["action"].removeprefix("Multiply the predictions there by ").split(",")[0]
    assert float(factor) == pytest.approx(1 / 1.4, abs=0.04)


def test_two_causes_are_two_segments_whose_words_cover_their_figures():
    rng, columns, _ = cases()
    logit, is_app, is_young = -1 + 1.5 * columns["x0"], columns["channel"] == "app", columns["age"] < 40
    shift = np.where(is_app, np.where(is_young, 2.0, -1.5), 0)
    columns |= {"y": rng.random(len(logit)) < expit(logit), "p": expit(logit + shift)}
    found = of_binary(columns, columns["y"], columns["p"])
    assert len(found["segments"]) == 2
    for segment in found["segments"]:
        inside = planted.rows_of(segment, columns)
        assert segment["value"] == pytest.approx(
            columns["y"][inside].sum() / columns["p"][inside].sum(), rel=0.1
        )


def test_where_a_rival_wins_is_found():
    rng, columns, inside = cases()
    known, extra = 1.2 * columns["x0"], 2.5 * rng.standard_normal(len(inside))
    # The first model is calibrated everywhere, and only the rival sees what matters in the segment.
    risk = expit(known + inside * extra)
    ours = np.where(inside, expit(known / np.sqrt(1 + np.pi * 2.5**2 / 8)), risk)
    theirs = np.where(inside, risk, expit(known + 0.5 * rng.standard_normal(len(known))))
    models = [{"score": "p"}, {"score": "rival"}]
    found = of_binary({**columns, "rival": theirs}, rng.random(len(risk)) < risk, ours, models=models)
    assert [(one["text"], one["kind"], one["rival"]) for one in found["segments"]] == [
        (PLANTED, "rival", "rival")
    ]
    assert weak_segment(found)["text"].startswith(f"“rival” does better than this model where {PLANTED}")


def test_a_rival_that_wins_everywhere_has_no_segment():
    rng, columns, _ = cases()
    seen, unseen = columns["x0"], 1.5 * rng.standard_normal(len(columns["x0"]))
    risk, ours = expit(seen + unseen), expit(seen / np.sqrt(1 + np.pi * 1.5**2 / 8))
    models = [{"score": "p"}, {"score": "rival"}]
    assert (
        of_binary({**columns, "rival": risk}, rng.random(len(risk)) < risk, ours, models=models)["segments"]
        == []
    )


@pytest.mark.parametrize("task", planted.TASKS)
def test_a_column_that_gives_the_truth_away_is_a_leak_and_no_segment(task):
    config, columns = planted.data(task, "plain", rows=4000)
    rng = np.random.default_rng(0)
    hint = np.where(rng.random(4000) < 0.005, rng.permutation(columns["y"]), columns["y"])
    found = results({**config, **QUICK}, {**columns, "outcome": hint})
    (leak,) = [one for one in found["findings"] if one["code"] == "likely_leak"]
    assert (leak["about"], leak["severity"], found["segments"]) == (["outcome"], "warning", [])


def test_a_strong_feature_is_no_leak():
    rng, columns, _ = cases(rows=4000)
    risk = expit(4 * columns["x0"])
    assert "likely_leak" not in findings(of_binary(columns, rng.random(len(risk)) < risk, risk))


def test_a_slice_that_shows_the_fault_leaves_one_finding_and_a_criterion_still_fails():
    rng, columns, _ = cases()
    logit = 1.5 * columns["x0"]
    truth, score = (
        rng.random(len(logit)) < expit(logit),
        expit(np.where(columns["region"] == "r3", -logit, logit)),
    )
    found = of_binary(columns, truth, score, slices=["region"])
    assert [segment["text"] for segment in found["segments"]] == ["region is r3"]
    assert "group_worse" in findings(found) and "weak_segment" not in findings(found)
    assert not of_binary(columns, truth, score, slices=["region"], fail_on=["weak_segment"])["passed"]


def test_too_few_rows_are_not_called_free_of_weak_segments():
    config, columns = planted.data("binary", "plain", rows=100)
    result = evaluate({**config, **QUICK, "fail_on": ["weak_segment"]}, columns)
    assert not result.passed
    assert "too few rows to search" in page_text(result)


def test_counted_rows_are_searched_as_cases():
    cells = [(channel, risk) for channel in "abcdef" for risk in (0.1, 0.3, 0.5, 0.7, 0.9)]
    channel, stated = (np.tile(column, 2) for column in zip(*cells, strict=True))
    truth, risk = np.repeat([1, 0], len(cells)), np.where(channel == "c", 1 - stated, stated)
    counts = np.round(1000 * np.where(truth, risk, 1 - risk)).astype(int)
    (segment,) = of_binary({"channel": channel, "n": counts}, truth, stated, count="n")["segments"]
    assert (segment["text"], segment["rows"]) == ("channel is c", 5000)


def test_a_sample_keeps_a_rare_class_and_the_size_is_still_exact(monkeypatch):
    monkeypatch.setattr(subsample, "MOST_CASES", 10_000)
    rng, columns, inside = cases(rows=100_000)
    logit = -5.5 + 1.5 * columns["x0"]
    columns["y"] = rng.random(len(logit)) < expit(logit)
    found = of_binary(columns, columns["y"], expit(logit + 3 * inside))
    segment = found["segments"][0]
    assert planted.is_the_planted(segment, columns, "biased")
    assert segment["rows"] == planted.rows_of(segment, columns).sum()
    assert segment["tested_rows"] < 1000
    assert segment["elsewhere"] == pytest.approx(1, abs=0.2)  # observed / expected, which the weights keep


def test_the_readers_terms_name_the_conditions():
    found, _ = of_planted("binary", "missing value", terms={"row": "patient", "income": "Yearly pay"})
    assert found["segments"][0]["columns"] == ["income"]
    assert "where Yearly pay is missing (" in weak_segment(found)["text"]
    assert " patients, with " in weak_segment(found)["text"]


def test_a_large_segment_without_skill_is_not_blamed_on_the_features_that_the_model_uses():
    rng, columns, _ = cases()
    risk, inside = expit(-1 + 2 * columns["x0"]), columns["channel"] == "shop"
    found = of_binary(columns, rng.random(len(risk)) < risk, np.where(inside, rng.permutation(risk), risk))
    assert [(one["text"], one["kind"]) for one in found["segments"]] == [("channel is shop", "skill")]
    assert "miscalibrated" not in findings(found)


def test_scores_near_zero_that_no_other_row_has_are_too_low():
    rng, columns, inside = cases()
    risk = expit(-1 + columns["x0"])
    found = of_binary(columns, rng.random(len(risk)) < risk, np.where(inside, risk / 10_000, risk))
    assert weak_segment(found)["text"].startswith(f"Risks run too low where {PLANTED}")
    assert weak_segment(found)["action"].startswith("The odds are off by a factor of over 20.")


def test_one_class_is_followed_in_a_model_that_also_gives_labels():
    config, columns = planted.data("multiclass", "biased")
    scores = [columns[f"p_{name}"] for name in planted.CLASSES]
    columns["label"] = np.array(planted.CLASSES)[np.argmax(scores, 0)]
    models = [{**config["models"][0], "prediction": "label"}]
    (segment,) = results({**config, **QUICK, "models": models}, columns)["segments"]
    assert (segment["text"], segment["class"]) == (PLANTED, "a")
