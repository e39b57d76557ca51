"""Each finding's direction and numbers, on data whose truth is known."""

import numpy as np
import pytest

from tests.sentences.known import (
    ANIMALS,
    CALIBRATED,
    RARE,
    WEAK,
    amounts,
    animals,
    cases,
    finding,
    grouped,
    rescored,
    run,
    says,
    with_columns,
)

SOUND = cases(CALIBRATED)
SCORES = SOUND[1]["p"]
INDEX = np.arange(1000)
STEPS = np.repeat([100, 200, 300], 100)
NO_SKILL = [(0.6, 200, 300), (0.3, 200, 300)]

FINDINGS = [
    (
        "beats_baseline",
        SOUND,
        "beats the baseline: accuracy at 0.5 is 80.0% (77.4% to 82.4%), against 60.0% (p < 0.001).",
    ),
    (
        "no_better_than_baseline",
        cases(NO_SKILL),
        "Accuracy at 0.5 is 50.0% (~ to ~), against 60.0% with no model at all, and its ROC AUC of 0.500",
    ),
    (
        "baseline_not_shown_beaten",
        cases([(0.9, 3, 1), (0.1, 1, 3)]),
        "too little to show that the model beats the baseline: accuracy at 0.5 is 75.0% (~ to ~), "
        "against 50.0%",
    ),
    (
        "skill_without_accuracy",
        cases(RARE),
        "ROC AUC 0.684 (~ to ~), but its accuracy at 0.5, 94.0%, "
        "is not shown to be usefully above the baseline's 95.0%.",
    ),
    ("skill_without_accuracy", cases(CALIBRATED, thresholds=[0.05]), "40.0%, is below the baseline's 60.0%."),
    (
        # (200 * 0.16 + 300 * 0.36 + 200 * 0.49 + 300 * 0.09) / 1,000, against 0.4 * 0.6.
        "probabilities_below_baseline",
        cases(NO_SKILL),
        "worse than the classes' shares alone: Brier score is 0.265 (~ to ~), against the baseline's 0.240.",
    ),
    (
        "gate_backwards",
        cases(CALIBRATED, gates=[{"metric": "brier", "at_least": 0.1}]),
        "lower is better, so it cannot fail a worse model. Use at_most.",
    ),
    ("constant_truth", amounts([5] * 40, [1, -1]), "The truth is the same in every row"),
    (
        "scores_inverted",
        with_columns(SOUND, p=1 - SCORES),
        "look inverted: ROC AUC is 0.150 (~ to ~), so “well” rows tend to score higher than “ill” rows.",
    ),
    (
        "too_good_to_be_true",
        cases([(0.9, 40, 0), (0.1, 0, 60)]),
        "ROC AUC is 1.000, which real models rarely",
    ),
    ("few_cases", cases([(0.9, 10, 5), (0.1, 2, 83)]), "Class “ill” has only 12 rows"),
    (
        "imbalance",
        cases(RARE),
        "95.0% of rows are “well”, so accuracy says little here: 94.0% for the model, 95.0% without",
    ),
    (
        "rows_excluded",
        with_columns(SOUND, p=np.where(INDEX < 80, np.nan, SCORES)),
        "80 of 1,000 rows (8.0%) were excluded",
    ),
    (
        "repeated_ids",
        with_columns(cases(CALIBRATED, id="i"), i=INDEX % 900),
        "100 rows repeat an earlier value of “i”",
    ),
    (
        "few_clusters",
        with_columns(cases(CALIBRATED, cluster="c"), c=INDEX % 20),
        "“c” has under 30 clusters, so the intervals are likely too narrow.",
    ),
    (
        "certain_and_wrong",
        cases([(1, 40, 2), (0, 5, 53)]),
        "7 rows gave the true class a probability of zero",
    ),
    (
        "requirement_not_met",
        cases(CALIBRATED, use_cases=[{"name": "Dream", "at_least": {"precision": 0.99}}]),
        "No threshold meets the requirement of “Dream”. The nearest is 0.9, with precision 90.0%.",
    ),
    (
        "costs_not_lowered",
        cases(CALIBRATED, use_cases=[{"name": "Job", "costs": {"fp": 1, "fn": 50}}]),
        "not expected to save anything: ~ a row at its best threshold, against 0.600 for flagging everybody.",
    ),
    (
        "threshold_flags_nothing",
        cases(CALIBRATED, thresholds=[0, 0.5, 0.95]),
        "At 0.95 the model flags no row",
    ),
    (
        "threshold_flags_everything",
        cases(CALIBRATED, thresholds=[0, 0.5, 0.95]),
        "At 0 the model flags every row",
    ),
    (
        "threshold_dominated",
        cases([(0.9, 180, 20), (0.6, 0, 80), (0.1, 220, 500)]),
        "threshold 0.8 beats 0.5: it finds the same 180, with 80 fewer false alarms.",
    ),
    (
        "threshold_dominated",
        cases([(0.9, 180, 20), (0.6, 70, 0), (0.3, 50, 200), (0.1, 100, 380)]),
        "threshold 0.5 beats 0.8: it finds 70 more, with no more false alarms.",
    ),
    (
        # Ten rows at the top are not flagged, and ten at the bottom are.
        "prediction_not_a_threshold",
        with_columns(
            cases(CALIBRATED, models=[{"score": "p", "prediction": "flag"}]),
            flag=np.where((SCORES > 0.5) ^ ((INDEX < 10) | (INDEX >= 990)), "ill", "well"),
        ),
        "differs on 2.0% of them.",
    ),
    # The scores add up to 800 cases, 500, 300 and 100, where there are 400.
    (
        "miscalibrated",
        cases([(0.8, 400, 600)]),
        "Risks are overstated by a factor of about 2: observed over expected is 0.500",
    ),
    (
        "miscalibrated",
        cases([(0.5, 400, 600)]),
        "Risks are overstated by about a quarter: observed over expected is 0.800",
    ),
    (
        "miscalibrated",
        cases([(0.3, 400, 600)]),
        "Risks are understated by about a quarter: observed over expected is 1.33",
    ),
    (
        "miscalibrated",
        cases([(0.1, 400, 600)]),
        "Risks are understated by a factor of about 4: observed over expected is 4.00",
    ),
    # Odds of 9 to 1 are the square of 3 to 1.
    (
        "miscalibrated",
        cases([(0.9, 375, 125), (0.1, 125, 375)]),
        "The probabilities are too extreme: the calibration slope is 0.500",
    ),
    (
        "miscalibrated",
        cases([(0.75, 450, 50), (0.25, 50, 450)]),
        "The probabilities are less decisive than they could be: the calibration slope is 2.00",
    ),
    (
        "miscalibrated",
        cases([(0.25, 375, 125), (0.75, 125, 375)]),
        "do not rise with the outcome as they should: the calibration slope is −1.000",
    ),
    (
        "classes_never_predicted",
        animals([[90, 10, 0], [10, 90, 0], [50, 50, 0]]),
        "The model never predicts “cat”",
    ),
    ("classes_mostly_missed", animals(ANIMALS), "Most rows of “cat” are missed: recall for “cat” is 30.0%"),
    (
        "classes_absent",
        animals([[90, 5, 5], [5, 90, 5], [0, 0, 0]]),
        "No row is truly “cat”, so the macro averages cover 2 of the 3 classes.",
    ),
    (
        "most_confused",
        animals(ANIMALS),
        "The commonest error is “cat” taken for “bee”: 60 rows, 42.9% of all errors. "
        "Next is “ant” taken for “bee” (30). The lowest recall is 30.0%, for “cat”.",
    ),
    ("biased", amounts(STEPS, [2, 4]), "The model predicts too high: its bias is 3.00"),
    ("biased", amounts(STEPS, [-2, -4]), "The model predicts too low: its bias is −3.00"),
    # The truth's variance is 100 and the squared error 25.
    (
        "rsq_above_r2",
        amounts([10, 30] * 50, 5),
        "(rsq 1.000) but are shifted or wrongly scaled, so they explain much less of it (r2 0.750)",
    ),
    (
        "error_grows",
        amounts(STEPS, np.repeat([1, 2, 4], 100) * np.resize([1, -1], 300)),
        "Errors grow with the prediction: 1.00 on average in the lowest third of predictions, "
        "and 4.00 in the highest.",
    ),
    (
        "error_grows",
        amounts(STEPS, np.repeat([4, 2, 1], 100) * np.resize([1, -1], 300)),
        "Errors shrink with the prediction: 4.00 on average in the lowest third of predictions, "
        "and 1.00 in the highest.",
    ),
    (
        # The squares add up to 297 + 3 * 100, and the sizes to 297 + 3 * 10.
        "few_rows_dominate",
        amounts(STEPS, [10] + [1, -1] * 49 + [1]),
        "The worst 3 rows make up 50.3% of the squared error, "
        "which lifts the RMSE (1.41) well above the MAE (1.09).",
    ),
    ("rsq_unstable", amounts(np.arange(12) * 10, [1, -1]), "With only 12 rows, the squared correlation"),
    (
        "group_worse",
        grouped({"north": CALIBRATED, "south": WEAK}, slices=["g"]),
        "does worse where “g” is “south”: ROC AUC is 0.583 (~ to ~), against 0.850 in the other groups.",
    ),
    (
        "rival_better",
        with_columns(
            cases(CALIBRATED, models=[{"score": "half"}, {"score": "p"}]), half=1.0 * (SCORES > 0.5)
        ),
        "“p” is better than the model under review, with ROC AUC 0.850 against 0.792.",
    ),
]


@pytest.mark.parametrize(("code", "case", "sentence"), FINDINGS, ids=[code for code, _, _ in FINDINGS])
def test_finding(code, case, sentence):
    says(finding(run(case), code), sentence)


@pytest.mark.parametrize(
    ("code", "before", "after", "sentence"),
    [
        (
            "changed_since_last_run",
            SOUND,
            cases(WEAK),
            "ROC AUC has worsened since the previous run, from 0.850 to 0.583: a change of −0.267",
        ),
        (
            "changed_since_last_run",
            cases(WEAK),
            SOUND,
            "ROC AUC has improved since the previous run, from 0.583 to 0.850: a change of +0.267",
        ),
        (
            "changed_since_last_run",
            amounts(STEPS, [0.2, -0.2, 1.4, -1.4]),
            amounts(STEPS, [0.4, -0.4, 2.8, -2.8]),
            "RMSE has worsened since the previous run, from 1.00 to 2.00: a change of +1.00",
        ),
        ("prevalence_changed", SOUND, cases(RARE), "The share of “ill” rows has moved from 40.0% to 5.0%"),
        (
            # From 40% and 60% of the rows to 80% and 20%: 0.4 * ln(2) + 0.4 * ln(3).
            "score_drift",
            cases(WEAK),
            cases([(0.6, 400, 400), (0.3, 50, 150)]),
            "The scores have shifted since the previous run: PSI is 0.71",
        ),
        ("same_data_as_last_run", SOUND, SOUND, "that of the previous run, on 1 January 2026."),
        (
            "history_not_comparable",
            SOUND,
            cases(rescored(WEAK, 0.3, 0.6), labels={"positive": "well"}),
            "1 earlier run is not compared with this one, having another positive class.",
        ),
    ],
)
def test_finding_from_the_previous_run(tonight, code, before, after, sentence):
    tonight(before)
    says(finding(tonight(after), code), sentence)
