"""The recipe for a credit review, on a loan book whose truth is known."""

import re

import pytest
import yaml
from pytest import approx
from sklearn.metrics import roc_auc_score

import reportgen
from tests.situations.loans import loans
from tests.support import ROOT, page_text

BOOK = loans()
DEVELOPMENT, LATER = (BOOK[BOOK["sample"] == name] for name in ("dev", "oot"))


@pytest.fixture(scope="module")
def review():
    recipe = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/credit-review.md").read_text("utf-8"), re.S)[1]
    config = {**yaml.safe_load(recipe), "intervals": {"replicates": 200}}
    del config["data"]
    return reportgen.evaluate(config, BOOK)


def test_the_scorecard_passes_and_the_challengers_fall_is_amber(review):
    later, earlier = (
        2 * roc_auc_score(rows.default, rows.challenger_pd) - 1 for rows in (LATER, DEVELOPMENT)
    )
    (amber,) = [gate for gate in review.to_dict()["gates"] if gate["status"] != "pass"]
    assert (amber["status"], amber["model"], amber["value"]) == (
        "warn",
        "Challenger",
        approx(later - earlier),
    )
    assert "PASS, with 1 amber" in page_text(review)


def test_page_one_has_the_approval_ratio_and_the_exposure_declined(review):
    page_one = page_text(review).partition("The criteria that this run had to meet")[0]
    approved = LATER.points > 494
    ratio = approved[LATER.age < 25].mean() / approved[LATER.age.between(40, 61)].mean()
    shown = re.search(r"that of unflagged rates is ([\d.]+) \(.*?\), for “under 25”", page_one)[1]
    assert float(shown) == approx(ratio, abs=0.005)
    defaulted = LATER.exposure[LATER.default == 1]
    assert f"{defaulted[~approved].sum() / defaulted.sum():.1%}" in page_one


def test_the_grades_are_back_tested_on_the_master_scale(review):
    text = page_text(review)
    assert "Back-test of “Master scale” by “grade”" in text
    grade = LATER[LATER.grade == "BB"]
    assert f" {len(grade):,} {grade.grade_pd.sum():.3g} {grade.default.sum()} " in text
