"""Can this data be trusted? On data whose truth is known."""

import numpy as np
import pyarrow as pa
import pytest

from tests.review.raising import check_finding, raised
from tests.sentences.known import ANIMALS, CALIBRATED, RARE, amounts, animals, cases, run, says, with_columns

SOUND = cases(CALIBRATED)
TRUTH, SCORES = SOUND[1]["y"], SOUND[1]["p"]
INDEX = np.arange(1000)


def blanked(case, column, rows):
    return with_columns(case, **{column: pa.array(case[1][column], mask=rows)})


def having(columns, **settings):
    return with_columns(cases(CALIBRATED, **settings), **columns)


# The code, a case that raises it, what it then says, and a like case that does not raise it.
FINDINGS = [
    (
        "too_good_to_be_true",
        cases([(0.9, 40, 0), (0.1, 0, 60)]),
        "ROC AUC is ~, which real models rarely",
        SOUND,
    ),
    ("too_good_to_be_true", amounts(INDEX, [1, -1]), "which real models rarely", amounts(INDEX, [50, -50])),
    (
        "few_cases",
        cases([(0.9, 10, 5), (0.1, 2, 83)]),
        "Class “ill” has only 12 rows",
        having({"w": np.where(TRUTH == "ill", 1, 100)}, weight="w"),
    ),
    (
        "imbalance",
        cases(RARE),
        "95.0% of rows are “well”, so always answering that is right 95.0% of the time.",
        SOUND,
    ),
    ("rows_excluded", blanked(SOUND, "p", INDEX < 80), "80 of 1,000 rows (8.0%) were excluded", SOUND),
    (
        "repeated_ids",
        having({"i": INDEX % 900}, id="i"),
        "100 rows repeat an earlier value of “i”",
        having({"i": INDEX % 900}, id="i", cluster="i"),
    ),
    (
        "few_clusters",
        having({"c": INDEX % 8}, cluster="c"),
        "“c” has only 8 clusters, so the intervals are rough, and may be too narrow.",
        having({"c": INDEX % 100}, cluster="c"),
    ),
    ("few_clusters", having({"c": INDEX % 20}, cluster="c"), "“c” has only 20 clusters", SOUND),
    (
        "certain_and_wrong",
        cases([(1, 40, 2), (0, 5, 53)]),
        "7 rows gave the true class a probability of zero",
        cases([(1, 40, 0), (0, 0, 60)]),
    ),
    (
        # 1,998² / (999² + 999) is 4.
        "row_outweighs_rest",
        having({"w": np.where(INDEX == 0, 999, 1)}, weight="w"),
        "One row holds 50.0% of all the weight in “w”. The 1,000 rows tell only as much as 4 of equal weight",
        having({"w": np.random.default_rng(0).lognormal(size=1000)}, weight="w"),
    ),
]


@pytest.mark.parametrize(("code", "case", "sentence", "quiet"), FINDINGS, ids=[row[0] for row in FINDINGS])
def test_finding(code, case, sentence, quiet):
    check_finding(code, case, sentence, quiet)


WEB = INDEX % 25 == 0
CHANNELS = having({"g": np.where(WEB, "web", "shop")}, slices=["g"])
DAYS = np.datetime64("2026-01-01") + INDEX % 10
COUNTED = having({"g": np.where(INDEX == 0, "web", "shop"), "n": np.full(1000, 50)}, slices=["g"], count="n")


@pytest.mark.parametrize(
    ("case", "about", "sentence"),
    [
        (blanked(CHANNELS, "p", WEB), "web", "Where “g” is “web”, all 40 rows were excluded, against none"),
        (blanked(CHANNELS, "y", INDEX % 50 == 0), "web", "20 of 40 rows (50.0%) were excluded"),
        (blanked(COUNTED, "p", INDEX == 0), "web", "all 50 rows were excluded"),
        (
            blanked(having({"d": DAYS}, time={"column": "d", "every": "day"}), "p", INDEX % 10 == 3),
            "2026-01-04",
            "all 100 rows were excluded",
        ),
        (blanked(SOUND, "p", INDEX < 80), "y", "Where “y” is “ill”, 80 of 400 rows (20.0%) were excluded"),
        # The first 80 rows are among the 200 that score 0.9.
        (blanked(SOUND, "y", INDEX < 80), "p", "Where “p” is above 0.6, about 40.0% of rows were excluded"),
        (blanked(animals(ANIMALS), "p", INDEX[:400] >= 370), "cat", "30 of 100 rows (30.0%) were excluded"),
        (blanked(amounts(INDEX, [50, -50]), "p", INDEX >= 950), "y", "Where “y” is above"),
    ],
)
def test_uneven_exclusions(case, about, sentence):
    finding = raised(case)["exclusions_uneven"]
    assert about in finding["about"] and finding["action"]
    says(finding["text"], sentence)
    assert "The excluded rows are unlike the rest" in run(case).to_dict()["verdict"]["text"]


def test_a_large_data_set_is_sampled():
    """Half of the highest tenth of the predictions have no truth."""
    index = np.arange(60_000)
    case = blanked(amounts(index, [5000, -5000, 0]), "y", (index >= 54_000) & (index % 2 == 0))
    says(raised(case)["exclusions_uneven"]["text"], "Where “p” is above")


@pytest.mark.parametrize("seed", range(6))
def test_blanks_at_random_are_only_a_note(seed):
    random = np.random.default_rng(seed)
    case = having({"g": random.integers(0, 8, 1000), "x": random.random(1000)}, slices=["g", "x"])
    found = raised(blanked(blanked(case, "p", random.random(1000) < 0.1), "y", random.random(1000) < 0.1))
    assert "exclusions_uneven" not in found
    assert found["rows_excluded"]["severity"] == "info"


def test_a_group_of_under_min_group_rows_is_never_named():
    config, columns = blanked(CHANNELS, "p", WEB)
    assert "web" not in str(raised(({**config, "min_group": 41}, columns)))


def test_an_excluded_row_may_hold_anything_in_its_other_columns():
    columns = {"d": np.where(WEB, "soon", DAYS.astype(str)), "x": np.where(WEB, "high", INDEX.astype(str))}
    assert "rows_excluded" in raised(blanked(having(columns, time="d", slices=["x"]), "p", WEB))


def test_few_cases_warn_only_where_there_is_next_to_nothing_to_judge():
    assert raised(cases([(0.9, 10, 5), (0.1, 2, 183)]))["few_cases"]["severity"] == "info"
    assert raised(cases([(0.9, 3, 5), (0.1, 1, 191)]))["few_cases"]["severity"] == "warning"
