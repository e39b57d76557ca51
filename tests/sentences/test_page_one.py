"""Page one's verdict, tiles and table, on data whose truth is known."""

import numpy as np
import pytest

from tests.sentences.known import ANIMALS, CALIBRATED, RARE, amounts, animals, cases, page, says, with_columns


def test_a_binary_model_opens_with_what_it_finds_and_the_next_step():
    says(
        page(cases(CALIBRATED, about={"version": "2.1"})),
        "Binary classification of “y”, positive class “ill” · Model “p”, version 2.1 1,000 rows, "
        "none excluded",
        "The model ranks rows well: at threshold 0.5 it finds 300 of the 400 “ill” rows, "
        "with 100 false alarms.",
        "The next step is to choose a threshold",
        "ROC AUC 0.850 (~ to ~) chance 0.500",
        "Recall at 0.5 75.0% (70.5% to 79.0%) 300 of 400",  # Wilson's interval
        "Brackets hold 95% confidence intervals, taking rows as independent.",
    )


def test_each_threshold_has_its_job_and_its_counts():
    says(
        page(cases(CALIBRATED)),
        "Suits Threshold Finds False alarms Precision",
        "Screening 0.2 360 of 400 (90.0%) 240 of 600 (40.0%) 60.0%",
        "Errors of equal cost 0.5 300 of 400 (75.0%) 100 of 600 (16.7%) 75.0%",
        "Costly action 0.8 180 of 400 (45.0%) 20 of 600 (3.3%) 90.0%",
    )


def test_thresholds_that_are_of_no_use_are_called_so():
    text = page(cases([(0.9, 180, 20), (0.6, 0, 80), (0.1, 220, 500)], thresholds=[0, 0.5, 0.8, 1]))
    says(
        text, "Nothing: flags every row 0 400 of 400", "Beaten by 0.8 0.5 180", "Nothing: flags no row 1 0 of"
    )


def test_a_rare_class_is_told_by_what_is_found():
    says(
        page(cases(RARE)),
        "at threshold 0.5 it finds 20 of the 50 “ill” rows, with 30 false alarms.",
        "95.0% of rows are “well”",
        "A review queue 0.5 20 of 50",
    )


def test_the_first_use_case_leads():
    use_cases = [
        {"name": "Triage", "at_least": {"recall": 0.85}},
        {"name": "Treat", "costs": {"fp": 4, "fn": 1}},
        {"name": "Dream", "at_least": {"precision": 0.99}},
    ]
    says(
        page(cases(CALIBRATED, use_cases=use_cases)),
        "at threshold 0.3, for “Triage”, it finds 360 of the 400 “ill” rows, with 240 false alarms.",
        "Triage recall ≥ 85%: holds on new data with 95% confidence 0.3 360 of 400",
        "Treat costs about ~ per 100 rows (expected on new data) 0.9 180 of 400",
        "Dream not met: precision ≥ 99% 0.9 180 of 400",
    )


@pytest.mark.parametrize(
    ("case", "lead"),
    [
        (cases([(0.6, 200, 300), (0.3, 200, 300)]), "does no better than the baseline: ROC AUC is 0.500"),
        (animals([[50, 25, 25], [20, 10, 10], [20, 10, 10]]), "shows no skill on this data: kappa is 0.00"),
        (
            amounts([10, 20] * 50, [10, -10]),
            "does no better than the baseline: its RMSE is 10.0, against 5.00",
        ),
    ],
)
def test_a_useless_model_is_told_so_first(case, lead):
    says(page(case), f"~ The model {lead}", "Do not use it as it is.")


def test_a_multiclass_model_is_set_against_always_answering_the_largest_class():
    says(
        page(animals(ANIMALS)),
        "Classification of “y” into 3 classes",
        "it is right on 65.0% (~ to ~) of rows, against 50.0% for always answering “ant”.",
        "since it misses most rows of “cat”.",
        "Accuracy 65.0% (~ to ~) baseline 50.0%",
    )


def test_a_regression_is_set_against_always_predicting_the_middle():
    # The errors 1, 1, 1 and -5 have a mean of -0.5, a mean size of 2 and a mean square of 7.
    says(
        page(amounts([10, 30] * 100, [1, 1, 1, -5], unit="kg")),
        "Regression on “y”",
        "it is off by 2.00 kg (~ to ~) on average, against 10.0 kg for always predicting the median.",
        "RMSE 2.65 kg (~ to ~) baseline 10.0",
        "Bias −0.50 kg (~ to ~) mean of predicted − observed",
    )


def test_excluded_rows_weights_and_clusters_are_named():
    config, columns = cases(CALIBRATED, weight="w", cluster="c")
    columns["p"][:10] = np.nan
    says(
        page((config, columns | {"w": np.ones(1000), "c": np.arange(1000) % 50})),
        "990 rows in 50 clusters of “c”, weighted by “w”, 10 excluded",
        "it finds 74.4% of the “ill” rows",
        "allowing for the clusters in “c”.",
    )


def contest(*order):
    """Models whose errors have one size throughout, which is their RMSE."""
    truth, signs = np.arange(200.0), np.resize([1, -1], 200)
    case = amounts(truth, 0, models=[{"prediction": name} for name in order])
    sizes = {"one": 1, "two": 2, "twin": 2, "three": 3, "five": 5}
    wobble = np.resize([0.2, 0.2, 1.4, 1.4], 200)  # its mean square is 1
    return with_columns(case, **{name: truth + size * signs * wobble for name, size in sizes.items()})


@pytest.mark.parametrize(
    ("order", "lead"),
    [
        (
            ("two", "three"),
            "“two” is better than “three”: its RMSE is 2.00 against 3.00. Prefer “two”",
        ),
        (
            ("three", "two"),
            "“two” is better than “three”: its RMSE is 2.00 against 3.00. “three” beats the baseline",
        ),
        (("two", "twin"), "“two” and “twin” are equivalent"),
        (
            ("one", "five", "two"),
            "“one” is better than the other 2 models: its RMSE is 1.00 against 2.00 for “two”.",
        ),
        (
            ("three", "five", "two", "one"),
            "“one” is better than the other 3 models: its RMSE is 1.00 against 2.00 for “two”. “three” beats",
        ),
    ],
)
def test_the_verdict_says_which_model_has_the_lower_error(order, lead):
    says(page(contest(*order)), lead)


def test_the_strongest_rival_has_the_highest_auc():
    config, columns = cases(CALIBRATED, models=[{"score": name} for name in ("p", "top", "half")])
    # A cut at one threshold has an AUC of (1 + recall - false positive rate) / 2.
    columns |= {"top": 1.0 * (columns["p"] > 0.8), "half": 1.0 * (columns["p"] > 0.5)}
    says(
        page((config, columns)),
        "“p” is better than the other 2 models: its ROC AUC is 0.850 against 0.792 for “half”.",
    )


def test_a_difference_within_chance_is_not_called():
    config, columns = animals(ANIMALS, models=[{"prediction": "p"}, {"prediction": "q"}])
    rival = columns["p"].copy()
    rival[:3], rival[160] = "bee", "ant"  # three more wrong, and one more right
    says(
        page((config, columns | {"q": rival})),
        "It is unclear whether “p” or “q” is better",
    )


def test_the_banner_counts_the_criteria_and_names_those_not_met():
    gates = [
        {"metric": "recall", "at_least": 0.8},
        {"metric": "false_positive_rate", "at_most": 0.1},
        {"metric": "roc_auc", "at_least": 0.8},
    ]
    says(
        page(cases(CALIBRATED, gates=gates)),
        "FAIL 2 of 4 criteria met",  # one, on excluded rows, is there by default
        "Not met: recall at 0.5 at least 80%. It is 75.0%.",
        "Not met: false positive rate at 0.5 at most 10%. It is 16.7%.",
    )
    says(page(cases(CALIBRATED, gates=gates[2:])), "PASS 2 of 2 criteria met")


def test_the_data_is_not_blamed_where_no_test_was_made():
    config, columns = contest("two", "three")
    says(
        page((config | {"intervals": {"replicates": 0}}, columns)),
        "whether “two” or “three” is better: no test could be made. Switch the bootstrap on",
    )
