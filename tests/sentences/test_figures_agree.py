"""A figure says whose it is, has one value wherever it stands, and looks unlike what it is told from."""

import pytest

from reportgen import formatting
from reportgen.record.results import Drift
from reportgen.report.blocks import Heading, Tile, tiles_in_a_row
from reportgen.report.filters import FILTERS
from reportgen.review.runs import shift_of
from tests.sentences.known import ANIMALS, CALIBRATED, WEAK, amounts, animals, grouped, page, says
from tests.sentences.seen import document_of, situation


def test_a_missed_gate_by_slice_shows_every_group_and_says_whose_value_it_gives():
    gate = {"metric": "recall", "use_case": "Act", "slice": "g", "at_least": 0.6}
    use_cases = [{"name": "Screen", "threshold": 0.2}, {"name": "Act", "threshold": 0.5}]
    case = grouped({"A": CALIBRATED, "B": WEAK}, slices=["g"], use_cases=use_cases, gates=[gate])
    says(
        page(case, "criteria"),
        "in every group of “g”. It is 50.0% in “B”.",  # 200 of 400
        "the values at threshold 0.5, the worst first.",
        "B FAIL 50.0% (~ to ~) A PASS 75.0% (~ to ~)",  # 300 of 400
    )


def test_a_missed_gate_for_each_class_shows_every_class():
    gate = {"metric": "recall", "class": "each", "at_least": 0.75, "warn": True}
    says(
        page(animals(ANIMALS, gates=[gate]), "criteria"),
        "The worst is 30.0% for “cat”. Missed for “bee” and “cat”.",
        "cat AMBER 30.0% (~ to ~) bee AMBER 70.0% (~ to ~) ant PASS 80.0%",
    )


def test_a_gate_has_its_unit_throughout():
    case = amounts(range(100), [2, -2], unit="days", gates=[{"metric": "rmse", "at_most": 1}])
    says(" ".join(page(case).split()), "RMSE at most 1.0 days. It is 2.00 days.")


@pytest.mark.parametrize("whole", [400, 2000, 80])
def test_a_share_is_the_same_by_any_path_and_adds_up_with_its_complement(whole):
    for part in range(whole // 50, whole - whole // 50):
        share, rest = formatting.percent(part / whole), formatting.percent((whole - part) / whole)
        assert formatting.percent(1 - (whole - part) / whole) == share
        assert float(share[:-1]) + float(rest[:-1]) == pytest.approx(100)


@pytest.mark.parametrize(
    ("numbers", "style", "texts"),
    [
        ([0.6957, 0.579, 0.792], "percent", None),  # the usual one decimal
        ([1.247, 0.9995, 1.556], "score", ["1.25", "1.00", "1.56"]),
        ([1.247, 1.0004, 1.556], "score", ["1.25", "1.0004", "1.56"]),  # it leaves 1 out
    ],
)
def test_the_digits_of_an_interval(numbers, style, texts):
    assert formatting.to_precision(numbers, style, lower=numbers[1], upper=numbers[2]) == texts


def test_the_ends_of_a_range_have_the_same_decimals_unless_they_would_look_equal():
    assert formatting.evenly([0.7612, 0.8601], ["0.76", "0.860"]) == ["0.76", "0.86"]
    assert formatting.evenly([0.7612, 0.7641], ["0.76", "0.764"]) == ["0.76", "0.764"]


def test_a_shift_at_the_margin_is_not_called_real_and_its_numbers_differ():
    shifts = [shift_of(Drift(of="scores", psi=psi, noise=0.0229)) for psi in (0.02, 0.0231, 0.05, 0.2)]
    assert shifts == ["none", "marginal", "small", "large"]
    assert FILTERS["score_unlike"](0.0231, 0.0229) == "0.0231"


def test_the_weakest_class_is_the_one_that_is_called_the_worst():
    # The ants are found best, 9 of 10, but have the lowest F1: 60 others are taken for them.
    text = page(animals([[9, 1, 0], [40, 160, 0], [20, 10, 170]]), "classes")
    says(text, "90.0% of “ant”, its best class, and 80.0% of “bee”", "The weakest class is “bee”, with 80.0%")


def test_a_reversal_leads_to_the_groups_and_their_bias_is_drawn_against_the_ideal(tmp_path):
    document = document_of(*situation("better_overall_worse_at_every_site"), tmp_path)
    remark = next(one for one in document.report.remarks if one.code == "reversed_within_groups")
    blocks = [block for section in document.sections for block in section.blocks]
    assert Heading("Within groups", anchor=remark.anchor) in blocks
    assert len(document.charts["differences_by_site"].panels) == 1  # the metric that its table has
    bias = document.charts["groups_by_site"].panels[-1]
    assert bias.axis.low <= bias.ideal == 1 <= bias.axis.high


@pytest.mark.parametrize(("count", "in_a_row"), [(3, 3), (4, 4), (5, 3), (6, 3), (8, 4)])
def test_tiles_fill_their_rows(count, in_a_row):
    assert tiles_in_a_row([Tile("", "", "", "")] * count, with_chart=False) == in_a_row
