"""Each finding has a case that raises it, and a like one that does not."""

import numpy as np
import pytest
from scipy.special import expit, logit

from reportgen.tasks.registry import TASKS
from tests.evaluation.cases import class_scores, multiclass
from tests.support import binary, findings, regression, results, scored

ROWS = 1000
GOOD = scored(ROWS)
Y, P = GOOD["y"], GOOD["p"]
INDEX = np.arange(ROWS)
NOISE, UNIFORM = np.random.default_rng(1).standard_normal(ROWS), np.random.default_rng(2).random(ROWS)
TRUTH = 50 + 10 * np.random.default_rng(3).standard_normal(ROWS)
LABELS_ONLY = [{"name": "p", "prediction": "p"}]
BOTH = [{"score": "p", "prediction": "flag"}]
RIVALS = [{"score": "p"}, {"score": "q"}]
HALVES = np.where(INDEX % 2, "odd", "even")


def scores(rows=(), **settings):
    return binary(**settings), GOOD | dict(rows)


def numbers(error, rows=ROWS):
    return regression(), {"y": TRUTH[:rows], "p": (TRUTH + error)[:rows]}


def matrix(*rows, **settings):
    """The truth in rows."""
    truth, predicted = np.nonzero(rows)
    labels = np.array(list("abc"))
    columns = {"y": labels[truth], "p": labels[predicted], "n": np.array(rows)[truth, predicted]}
    return multiclass(models=LABELS_ONLY, count="n", **settings), columns


def use_case(rows=(), **goal):
    return scores(rows, use_cases=[{"name": "Job", **goal}])


SOUND, FITTING = scores(), numbers(3 * NOISE)
APART = matrix([80, 10, 10], [10, 80, 10], [10, 10, 80])
FOUR_ROWS = {"y": [0, 0, 1, 1], "p": [0.1, 0.6, 0.85, 0.9]}

CASES = {
    "beats_baseline": (SOUND, scores({"p": UNIFORM})),
    "no_better_than_baseline": (scores({"p": UNIFORM}), scores(scored(5000, prevalence=0.01))),
    "skill_without_accuracy": (scores(scored(5000, prevalence=0.01)), SOUND),
    "baseline_not_shown_beaten": (scores(FOUR_ROWS), SOUND),
    "probabilities_below_baseline": (scores({"p": UNIFORM}), SOUND),
    "gate_backwards": tuple(scores(gates=[{"metric": "brier", k: 0.5}]) for k in ("at_least", "at_most")),
    "constant_truth": (scores({"y": 0 * Y}), SOUND),
    "scores_inverted": (scores({"p": 1 - P}), scores({"p": UNIFORM})),
    "too_good_to_be_true": (scores({"p": (Y + UNIFORM) / 2}), SOUND),
    "rows_excluded": (scores({"p": np.where(INDEX < 3, np.nan, P)}), SOUND),
    "few_cases": (scores(scored(ROWS, prevalence=0.01)), scores({"w": 1 + 99 * (1 - Y)}, weight="w")),
    "imbalance": (scores(scored(ROWS, prevalence=0.05)), SOUND),
    "repeated_ids": (scores({"i": INDEX // 2}, id="i"), scores({"i": INDEX // 2}, id="i", cluster="i")),
    "few_clusters": (scores({"c": INDEX % 10}, cluster="c"), scores({"c": INDEX % 100}, cluster="c")),
    "certain_and_wrong": (scores({"p": P.round()}), scores({"p": Y * 1.0})),
    "requirement_not_met": (
        use_case(at_least={"recall": 1, "precision": 0.9}),
        use_case(at_least={"recall": 1}),
    ),
    "costs_not_lowered": (
        use_case({"p": 1 - P}, costs={"fp": 1, "fn": 2}),
        use_case(costs={"fp": 1, "fn": 2}),
    ),
    "threshold_flags_nothing": (scores(thresholds=[0.5, 1]), SOUND),
    "threshold_flags_everything": (scores(thresholds=[0, 0.5]), SOUND),
    "threshold_dominated": (scores(FOUR_ROWS), SOUND),
    "prediction_not_a_threshold": (
        scores({"flag": (P > UNIFORM).astype(int)}, models=BOTH),
        scores({"flag": (P > 0.37).astype(int)}, models=BOTH),
    ),
    "miscalibrated": (scores({"p": expit(3 * logit(P))}), SOUND),
    "group_worse": (
        scores({"g": HALVES, "p": np.where(INDEX % 2, UNIFORM, P)}, slices=["g"]),
        scores({"g": HALVES}, slices=["g"]),
    ),
    "rival_better": (
        scores({"p": expit(logit(P) + 2 * NOISE), "q": P}, models=RIVALS),
        scores({"q": expit(logit(P) + 2 * NOISE)}, models=RIVALS),
    ),
    "classes_never_predicted": (matrix([90, 10, 0], [10, 90, 0], [50, 50, 0]), APART),
    "classes_mostly_missed": (matrix([90, 5, 5], [5, 90, 5], [45, 45, 10]), APART),
    "classes_absent": (matrix([90, 5, 5], [5, 90, 5], [0, 0, 0]), APART),
    "most_confused": (APART, matrix([9, 0, 0], [0, 9, 0], [0, 0, 9])),
    "biased": (numbers(3 * NOISE + 2), FITTING),
    "rsq_above_r2": (numbers(3 * NOISE + 10), FITTING),
    "error_grows": (numbers(NOISE * np.where(TRUTH > 50, 4, 1)), FITTING),
    "few_rows_dominate": (numbers(NOISE + 100 * (INDEX < 3)), FITTING),
    "rsq_unstable": (numbers(3 * NOISE, rows=12), FITTING),
}

# After a run of SOUND.
NEXT_NIGHT = scores(scored(ROWS, seed=5))
CASES_WITH_HISTORY = {
    "changed_since_last_run": (scores(scored(ROWS, separation=0.7, seed=5)), NEXT_NIGHT),
    "prevalence_changed": (scores(scored(ROWS, prevalence=0.5, seed=5)), NEXT_NIGHT),
    "score_drift": (scores({"p": P**3}), NEXT_NIGHT),
    "same_data_as_last_run": (SOUND, NEXT_NIGHT),
    "history_not_comparable": (scores(labels={"positive": "0"}), NEXT_NIGHT),
}


def quickly(config):
    return {**config, "intervals": {"replicates": 200}}


def raised(config, rows):
    return findings(results(quickly(config), rows))


def test_every_rule_has_its_cases():
    assert {*CASES, *CASES_WITH_HISTORY, "history_damaged", "group_missing"} == {
        rule.code for task in TASKS.values() for rule in task.review.rules
    }


@pytest.mark.parametrize("code", CASES)
def test_finding(code):
    raising, quiet = CASES[code]
    assert raised(*raising)[code]
    assert code not in raised(*quiet)


@pytest.mark.parametrize("expected", [True, False])
@pytest.mark.parametrize("code", CASES_WITH_HISTORY)
def test_finding_from_history(nightly, code, expected):
    nightly(quickly(SOUND[0]), SOUND[1])
    config, rows = CASES_WITH_HISTORY[code][0 if expected else 1]
    assert (code in findings(nightly(quickly(config), rows))) == expected


def test_history_damaged(nightly, tmp_path):
    assert "history_damaged" not in findings(nightly(*SOUND))
    (entry,) = (tmp_path / "history").glob("2*")
    (entry / "results.json").write_text("{")
    assert entry.name in findings(nightly(*SOUND))["history_damaged"]


def test_a_small_difference_is_no_finding_however_many_the_rows():
    """Recall is 80% in one group and 79% in the other, on a million positives each."""
    rows = {
        "g": np.repeat(["a", "b"], 4),
        "y": [1, 1, 0, 0] * 2,
        "p": [1, 0, 1, 0] * 2,
        "n": np.array([80, 20, 10, 90, 79, 21, 10, 90]) * 10_000,
    }
    found = results(binary(models=LABELS_ONLY, count="n", slices=["g"]), rows)
    assert min(test["p_adjusted"] for test in found["group_tests"]) < 1e-9
    assert "group_worse" not in findings(found)


def test_groups_are_judged_where_the_negatives_were_undersampled():
    rows = {"g": HALVES, "p": np.where(INDEX % 2, UNIFORM, P), "w": 1 + 999 * (1 - Y)}
    assert "group_worse" in raised(*scores(rows, slices=["g"], weight="w"))


def test_class_scores_that_rank_well_are_skill_though_one_class_always_wins():
    truth = np.searchsorted([0.9, 0.95], UNIFORM)
    probabilities = np.array([0.8, 0.05, 0.05]) + 0.1 * np.eye(3)[np.where(INDEX % 5, truth, INDEX % 3)]
    found = raised(multiclass(), {"y": np.array(list("abc"))[truth], **class_scores(probabilities)})
    assert "skill_without_accuracy" in found


def test_searching_for_a_threshold_does_not_make_noise_beat_the_baseline():
    config = binary(use_cases=[{"name": "Best", "maximize": "accuracy"}], intervals={"replicates": 50})
    samples = ({"y": INDEX[:400] % 2, "p": np.random.default_rng(seed).random(400)} for seed in range(60))
    assert sum("beats_baseline" in findings(results(config, rows)) for rows in samples) <= 3
