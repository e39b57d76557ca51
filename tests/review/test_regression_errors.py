"""Whether a predicted number can be taken at face value, on data whose truth is known."""

import numpy as np
import pytest

from tests.sentences.known import amounts, finding, run, says
from tests.support import regression

STEPS = np.arange(300) * 10
RANDOM = np.random.default_rng(0)
MEAN, NOISE = RANDOM.normal(100, 20, 1000), RANDOM.standard_normal(1000)
SIGNS = np.resize([1, -1], 300)


def predicting(prediction, truth, **settings):
    return regression(**settings), {"y": truth, "p": prediction}


def raised(case):
    """The findings of the errors section."""
    found = run(case).to_dict()["findings"]
    return {one["code"]: one for one in found if one["section"] == "errors"}


def warned(case):
    return {code for code, one in raised(case).items() if one["severity"] != "info"}


def claims(rows, chance=0.1):
    random = np.random.default_rng(1)
    mean = chance * random.uniform(500, 1500, rows)
    return mean, (random.random(rows) < chance) * mean / chance * random.gamma(20, 1 / 20, rows)


@pytest.mark.parametrize(
    ("code", "case", "sentence", "advice"),
    [
        ("biased", amounts(STEPS, [2, 4]), "predicts too high: its bias is 3.00", "Subtract 3.00 from each"),
        ("biased", amounts(STEPS, [-2, -4]), "predicts too low: its bias is −3.00", "Add 3.00 to each"),
        ("biased", predicting(STEPS / 2, STEPS), "add up to 50.0% of the true total", "predictions by 2.00"),
        (
            # The truth's variance is 100 and the squared error 25.
            "rsq_above_r2",
            amounts([10, 30] * 50, 5, fail_on=["rsq_above_r2"]),
            "track the truth but are shifted. R² is 0.75",
            "by 20.0 + 1.000 × (prediction − 25.0)",
        ),
        (
            "rsq_above_r2",
            predicting([0, 40] * 50, [9, 29, 11, 31] * 25),
            "too extreme: when they rise by 1, the truth rises by 0.500",
            "by 20.0 + 0.500 × (prediction − 20.0)",
        ),
        (
            "curved_errors",
            predicting(np.repeat([10, 20, 30], 100), np.repeat([12, 16, 32], 100) + SIGNS),
            "and 4.00 where it predicts about 20.0. The bend makes up 88.9% of the squared error.",
            "a prediction of 20.0 should be about 16.0",
        ),
        (
            "error_grows",
            amounts(STEPS, np.repeat([1, 2, 4], 100) * SIGNS),
            "Errors grow with the prediction: 1.00 on average in the lowest third of predictions, "
            "and 4.00 in the highest.",
            "Quote the error",
        ),
        (
            "error_grows",
            amounts(STEPS, np.repeat([4, 2, 1], 100) * SIGNS),
            "Errors shrink with the prediction: 4.00 on average in the lowest third of predictions, "
            "and 1.00 in the highest.",
            "Quote the error",
        ),
        (
            # The squares add up to 297 + 3 * 100.
            "few_rows_dominate",
            amounts(STEPS, [10] + [1, -1] * 49 + [1]),
            "The worst 3 rows make up 50.3% of the squared error, and stand far apart from the rest. "
            "Without them the RMSE is 1.00, not 1.4",
            "3 rows whose errors are over 5.50",
        ),
    ],
)
def test_a_fault_is_told_with_its_remedy(code, case, sentence, advice):
    found = raised(case)[code]
    says(" ".join(found["text"].split()), sentence)
    says(" ".join(found["action"].split()), advice)


def test_few_rows_make_the_squared_correlation_unstable():
    result = run(amounts(np.arange(12) * 10, [1, -1]))
    says(finding(result, "rsq_unstable"), "With only 12 rows, the squared correlation")


def test_a_fitting_model_has_no_finding():
    assert raised(predicting(MEAN, MEAN + 3 * NOISE)) == {}


@pytest.mark.parametrize(
    "case",
    [
        predicting(MEAN, MEAN + NOISE * np.where(MEAN > 100, 4, 1)),
        predicting(MEAN, MEAN + np.random.default_rng(2).standard_t(2, 1000)),
        predicting(*claims(5000)),
        predicting(*claims(5000, chance=0.01)),
    ],
    ids=["errors that grow", "a heavy tail", "claims", "rare claims"],
)
def test_what_the_data_really_has_is_no_fault(case):
    assert warned(case) == set()


def test_half_the_total_is_a_bias_though_small_beside_the_rmse():
    mean, truth = claims(5000)
    assert warned(predicting(mean / 2, truth)) == {"biased"}


def test_an_offset_is_one_finding():
    assert warned(predicting(MEAN + 20, MEAN + 3 * NOISE)) == {"biased"}


@pytest.mark.parametrize("settings", [{}, {"weight": "w"}, {"count": "n"}])
@pytest.mark.parametrize(("code", "rows"), [(9999, 1), (-999, 30)])
def test_a_code_for_missing_is_the_one_finding(code, rows, settings):
    config, columns = predicting(MEAN, np.append([code] * rows, (MEAN + 3 * NOISE)[rows:]), **settings)
    columns |= {"w": np.resize([0.5, 1, 2], 1000), "n": np.resize([1, 2], 1000)}
    found = [one for one in run((config, columns)).to_dict()["findings"] if one["severity"] != "info"]
    assert [one["code"] for one in found] == ["few_rows_dominate"]
    assert f"truth is {code}" in found[0]["action"]
