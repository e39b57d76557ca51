"""Is the model any use? On data whose truth is known."""

import numpy as np
import pytest
from scipy.special import logit

from tests.evaluation.cases import class_scores, multiclass
from tests.review.raising import check_finding, raised
from tests.sentences.known import ANIMALS, CALIBRATED, RARE, amounts, animals, cases, page, run, says
from tests.support import binary, findings, record, regression, results, scored

UNIFORM = np.random.default_rng(2).random(1000)
SOUND = cases(CALIBRATED)
INVERTED = (SOUND[0], SOUND[1] | {"p": 1 - SOUND[1]["p"]})
NO_SKILL = cases([(0.6, 200, 300), (0.3, 200, 300)])
# 50 of 2,000 rows are ill, and no score reaches 0.5. From 0.35 up there are 50 rows, and 20 of them are ill.
UNDER_A_HALF = [(0.4, 8, 12), (0.35, 12, 18), (0.05, 20, 380), (0.005, 10, 1540)]
APART = animals([[80, 10, 10], [10, 80, 10], [10, 10, 80]])
BOTH = [{"score": "p", "prediction": "flag"}]


def found(case):
    return run(case).to_dict()


def grave(case):
    return [code for code, finding in raised(case).items() if finding["severity"] != "info"]


def flagging(rows):
    config, columns = cases(CALIBRATED, models=BOTH)
    return config, columns | {"flag": np.where(rows, "ill", "well")}


HIGH, INDEX = SOUND[1]["p"] > 0.5, np.arange(1000)
IDLE = cases(CALIBRATED, thresholds=[0, 0.5, 0.95])

# The code, a case that raises it, what it then says, and a like case that does not raise it.
FINDINGS = [
    (
        "beats_baseline",
        SOUND,
        "accuracy at 0.5 is 80.0% (77.4% to 82.4%), against 60.0% (p < 0.001).",
        NO_SKILL,
    ),
    (
        "no_better_than_baseline",
        NO_SKILL,
        "ROC AUC is 0.500 (~ to ~), where chance gives 0.5. That rules out any skill that matters.",
        cases(UNDER_A_HALF),
    ),
    (
        "no_better_than_baseline",
        cases([(0.6, 20, 30), (0.3, 20, 30)]),
        "That shows no skill, though it does not rule some out.",
        cases([(0.6, 24, 26), (0.3, 16, 34)], thresholds=[0.9]),
    ),
    (
        "baseline_not_shown_beaten",
        cases([(0.9, 3, 1), (0.1, 1, 3)]),
        "too little to show that the model beats the baseline. "
        "ROC AUC is ~ (~ to ~), where chance gives 0.5.",
        SOUND,
    ),
    (
        "skill_without_accuracy",
        cases(RARE),
        "with ROC AUC 0.68~ (~ to ~). Accuracy at 0.5 is 94.0%, against 95.0%",
        SOUND,
    ),
    ("skill_without_accuracy", cases(CALIBRATED, thresholds=[0.05]), "is 40.0%, against 60.0%", SOUND),
    ("constant_truth", amounts([5] * 40, [1, -1]), "The truth is the same in every row", SOUND),
    (
        "constant_truth",
        cases([(0.9, 0, 20), (0.1, 0, 80)], labels={"positive": "ill", "classes": ["well", "ill"]}),
        "The truth is the same",
        SOUND,
    ),
    (
        "scores_inverted",
        INVERTED,
        "look inverted: ROC AUC is 0.150 (~ to ~), so “well” rows tend to score higher than “ill” rows.",
        NO_SKILL,
    ),
    ("threshold_flags_nothing", IDLE, "At 0.95 the model flags no row", cases(UNDER_A_HALF)),
    ("threshold_flags_everything", IDLE, "At 0 the model flags every row", NO_SKILL),
    (
        "threshold_dominated",
        cases([(0.9, 180, 20), (0.6, 0, 80), (0.1, 220, 500)]),
        "threshold 0.8 beats 0.5: it finds the same 180, with 80 fewer false alarms.",
        SOUND,
    ),
    (
        "threshold_dominated",
        cases([(0.9, 180, 20), (0.6, 70, 0), (0.3, 50, 200), (0.1, 100, 380)]),
        "threshold 0.5 beats 0.8: it finds 70 more, with no more false alarms.",
        SOUND,
    ),
    (
        # Ten rows at the top are not flagged, and ten at the bottom are.
        "prediction_not_a_threshold",
        flagging(HIGH ^ ((INDEX < 10) | (INDEX >= 990))),
        "differs on 2.0% of them.",
        flagging(HIGH),
    ),
    (
        "classes_never_predicted",
        animals([[90, 10, 0], [10, 90, 0], [50, 50, 0]]),
        "The model never predicts “cat”, though that class holds 33.3% of the rows.",
        APART,
    ),
    (
        "classes_mostly_missed",
        animals(ANIMALS),
        "Most rows of “cat” are missed: recall for “cat” is 30.0%",
        APART,
    ),
    (
        "classes_absent",
        animals([[90, 5, 5], [5, 90, 5], [0, 0, 0]]),
        "No row is truly “cat”, so the macro averages cover 2 of the 3 classes.",
        APART,
    ),
    (
        "most_confused",
        animals(ANIMALS),
        "The commonest error is “cat” taken for “bee”: 60 rows, 42.9% of all errors. "
        "Next is “ant” taken for “bee” (30). The lowest recall is 30.0%, for “cat”.",
        animals([[9, 0, 0], [0, 9, 0], [0, 0, 9]]),
    ),
]


@pytest.mark.parametrize(("code", "case", "sentence", "quiet"), FINDINGS, ids=[row[0] for row in FINDINGS])
def test_finding(code, case, sentence, quiet):
    check_finding(code, case, sentence, quiet)


def test_prevalence_changed(nightly):
    nightly(*SOUND)
    assert "prevalence_changed" not in findings(nightly(*cases([(0.9, 200, 20), (0.1, 205, 575)])))
    says(findings(nightly(*cases(RARE)))["prevalence_changed"], "“ill” rows has moved from 40.5% to 5.0%")


@pytest.mark.parametrize(
    ("case", "skill", "sentence"),
    [
        (
            SOUND,
            "shown",
            "ranks rows well: at threshold 0.5 it finds 300 of the 400 “ill” rows, with 100 false",
        ),
        (
            cases(UNDER_A_HALF),
            "shown",
            "picked to flag about as many rows as are “ill”, "
            "it finds 20 of the 50 “ill” rows, with 30 false alarms.",
        ),
        (
            cases(CALIBRATED, use_cases=[{"name": "Screen", "threshold": 0.2}]),
            "shown",
            "at threshold 0.2, for “Screen”, it finds 360 of the 400 “ill” rows, with 240 false alarms.",
        ),
        (
            cases(CALIBRATED, use_cases=[{"name": "Job", "costs": {"fp": 1, "fn": 50}}]),
            "not shown",
            "ranks rows well, but at the costs of “Job” it gains nothing",
        ),
        (NO_SKILL, "none", "The model does no better than the baseline"),
        (cases([(0.6, 20, 30), (0.3, 20, 30)]), "not shown", "The model shows no skill on this data"),
        (cases([(0.4, 400, 600)]), "none", "The model does no better than the baseline"),
        (
            animals(ANIMALS),
            "shown",
            "it is right on 65.0% (~ to ~) of rows, against 50.0% for always answering “ant”.",
        ),
        # The median is 200, from which two rows in three are 100 away.
        (amounts([100, 200, 300] * 100, [1, -3]), "shown", "off by 2.00 (~ to ~) on average, against 66.7"),
        (
            amounts([100, 200, 300] * 100, [100, 0, -100]),
            "none",
            "does no better than the baseline: its RMSE is",
        ),
    ],
)
def test_verdict(case, skill, sentence):
    verdict = found(case)["verdict"]
    assert verdict["skill"] == skill
    says(verdict["text"], sentence)


def test_the_rows_that_it_asks_for_settle_it():
    table = np.array([(0.6, 24, 26), (0.3, 16, 34)])
    action = raised(cases(table))["baseline_not_shown_beaten"]["action"]
    more = int(action.split("about ")[1].split()[0].replace(",", ""))
    assert 100 <= more <= 400
    times = 1 + more // 100
    assert found(cases(table * [1, times, times]))["verdict"]["skill"] == "shown"


def test_a_criterion_still_fails_a_model_that_is_not_shown_to_be_better():
    case = cases([(0.6, 6, 44), (0.3, 4, 46)], fail_on=["no_better_than_baseline"])
    assert "baseline_not_shown_beaten" in raised(case)
    assert not run(case).passed


def test_skill_only_at_the_top():
    """45 of the top 50 rows are ill, and 500 of the 5,000 below them, in no order."""
    verdict = found(cases([(9, 45, 5), (2, 220, 2280), (1, 280, 2220)]))["verdict"]
    assert verdict["skill"] == "shown"
    says(verdict["text"], "of the 0.99% of rows that score about 9 or more, 90.0% are “ill”, against 10.8%")


@pytest.mark.parametrize("wild", ["y", "p"])
def test_one_wild_value_does_not_hide_skill(wild):
    config, columns = amounts(np.arange(200), [1, -1])
    columns[wild][0] = 1e9
    assert found((config, columns))["verdict"]["skill"] == "shown"
    assert "no_better_than_baseline" not in raised((config, columns))


def test_predictions_in_another_unit_have_skill_and_must_be_rescaled():
    case = amounts(INDEX, 1.2 * INDEX + 100 * UNIFORM)
    assert found(case)["verdict"]["skill"] == "shown"
    says(found(case)["verdict"]["text"], "as they stand they do not beat the baseline")
    assert grave(case) == ["biased"]
    assert not run(({**case[0], "fail_on": ["no_better_than_baseline"]}, case[1])).passed


def test_bounded_tables_give_exact_counts_at_the_suggested_threshold(monkeypatch):
    monkeypatch.setattr("reportgen.evaluation.evaluator.EXACT_LINES", 100)
    rows = scored(5000, prevalence=0.02) | {"g": np.arange(5000) % 2}
    metrics = results(binary(slices=["g"], intervals={"replicates": 50}), rows)["metrics"]
    (suggested,) = {metric["threshold"] for metric in metrics} - {None, 0.2, 0.5, 0.8}
    flagged = rows["p"] >= suggested
    assert flagged.sum() == pytest.approx(rows["y"].sum(), rel=0.06)
    expected = (flagged & (rows["y"] == 1) & (rows["g"] == 1)).sum()
    assert record(metrics, "tp", threshold=suggested, group="1")["value"] == expected


def test_noise_is_rarely_taken_for_skill():
    def shown(seed):
        random = np.random.default_rng(seed)
        rows = {"y": random.standard_t(2, 300), "p": random.normal(0, 0.1, 300)}
        return results(regression(intervals={"replicates": 100}), rows)["verdict"]["skill"] == "shown"

    assert sum(map(shown, range(20))) <= 2


def test_searching_for_a_threshold_does_not_make_noise_beat_the_baseline():
    config = binary(use_cases=[{"name": "Best", "maximize": "accuracy"}], intervals={"replicates": 50})
    samples = ({"y": INDEX[:400] % 2, "p": np.random.default_rng(seed).random(400)} for seed in range(60))
    assert sum("beats_baseline" in findings(results(config, rows)) for rows in samples) <= 3


def test_class_scores_that_rank_well_are_skill_though_one_class_always_wins():
    truth = np.searchsorted([0.9, 0.95], UNIFORM)
    probabilities = np.array([0.8, 0.05, 0.05]) + 0.1 * np.eye(3)[np.where(INDEX % 5, truth, INDEX % 3)]
    config = multiclass(fail_on=["skill_without_accuracy"])  # or else the miscalibration would stand for it
    said = raised((config, {"y": np.array(list("abc"))[truth], **class_scores(probabilities)}))
    assert "skill_without_accuracy" in said
    assert said["classes_never_predicted"]["severity"] == "info"


def test_a_class_is_blamed_only_where_it_stands_out():
    assert grave(animals(ANIMALS)) == ["classes_mostly_missed"]
    assert grave(animals([[450, 275, 275], [275, 450, 275], [275, 275, 450]])) == []


def test_a_broken_column_is_one_finding():
    assert grave(INVERTED) == ["scores_inverted"]
    assert grave(NO_SKILL) == ["no_better_than_baseline"]
    assert grave(amounts([5] * 40, [1, 3])) == ["constant_truth"]
    assert found(INVERTED)["verdict"]["text"].startswith("The scores run the wrong way")


def test_our_default_raises_no_warning_but_the_users_threshold_does():
    assert grave(cases(UNDER_A_HALF)) == []
    assert grave(cases(UNDER_A_HALF, thresholds=[0.5])) == ["threshold_flags_nothing"]
    assert not run(cases(UNDER_A_HALF, fail_on=["threshold_flags_nothing"])).passed


def test_a_cost_search_that_flags_everybody_is_not_told_to_raise_its_threshold():
    said = raised(cases(CALIBRATED, use_cases=[{"name": "Job", "costs": {"fp": 1, "fn": 50}}]))
    assert "costs_not_lowered" in said and "threshold_flags_everything" not in said


def test_ties_that_keep_the_threshold_far_from_its_aim_are_not_said_to_meet_it():
    text = found(cases([(0.1, 45, 405), (0.01, 5, 545)]))["verdict"]["text"]
    says(text, "at threshold 0.1, picked to suit the data, it finds 45 of the 50")


def test_idle_defaults_leave_the_page_and_stay_in_the_results():
    text = page(cases(UNDER_A_HALF), "thresholds")
    says(text, "The config names no threshold, and the usual 0.5 flags no row.")
    assert "at 0.5" not in text.lower() and "at 0.8" not in text.lower()
    metrics = found(cases(UNDER_A_HALF))["metrics"]
    assert [record(metrics, "tp", threshold=t)["value"] for t in (0.2, 0.5, 0.8)] == [20, 0, 0]


def test_other_scores_keep_their_quartiles_in_the_results():
    rows = scored(1000, prevalence=0.1)
    scores = logit(rows["p"])
    stored = results(binary(), rows | {"p": scores})
    quartiles = np.quantile(scores, [0.25, 0.5, 0.75], method="inverted_cdf")
    assert set(quartiles) < {metric["threshold"] for metric in stored["metrics"]}
    assert stored["models"][0]["headline_threshold"] == quartiles[0]


def test_a_gate_is_never_judged_at_the_suggested_threshold():
    stored = found(cases(UNDER_A_HALF, gates=[{"metric": "recall", "at_least": 0.3}]))
    (gate,) = [gate for gate in stored["gates"] if gate["metric"] == "recall"]
    assert (gate["threshold"], gate["value"], gate["status"]) == (0.5, 0, "fail")
    assert stored["models"][0]["headline_threshold"] == 0.5


def test_runs_are_compared_at_one_threshold_though_the_suggested_one_moves(nightly):
    gates = [{"metric": "recall", "versus": "previous", "at_least": -0.05}]
    nightly(*cases([(0.6, 8, 12), *UNDER_A_HALF[1:]], gates=gates))
    stored = nightly(*cases([(0.4, 20, 30), *UNDER_A_HALF[2:]], gates=gates))
    (gate,) = [gate for gate in stored["gates"] if gate["metric"] == "recall"]
    assert (gate["threshold"], gate["status"]) == (0.5, "fail")
    assert gate["value"] == pytest.approx(-8 / 50)


def test_a_few_flags_that_are_far_richer_than_the_data_are_not_called_random():
    """3 of the 8 flags are right, where 15 of 1,000 rows are ill."""
    text = page(cases([(0.6, 3, 5), (0.01, 12, 980)], thresholds=[0.5]), "use_cases")
    says(
        text,
        "A flagged row is 25.0 times as often “ill” as the average row, but 62.5% of the flags are false",
    )
    assert "at random" not in text
