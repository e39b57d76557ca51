import re
from collections import Counter
from datetime import date, datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.dataset.groups.bands import Histogram, band_start
from reportgen.errors import ReportgenError
from tests.opening import open_data


@pytest.fixture
def grouped(opened):
    """The groups of column "g" in display order, and each row's group."""

    def group(values, more=None, **settings):
        size = len(values.split() if isinstance(values, str) else values)
        settings = (
            {"min_group": 1} | ({} if {"time", "folds"} & set(settings) else {"slices": ["g"]}) | settings
        )
        facts, rows = opened(
            {"y": ["yes"] * size, "p": [0.5] * size, "g": values, **(more or {})}, **settings
        )
        groups = facts.groupings[0].groups
        return groups, [groups[code] for code in rows.groups[0]]

    return group


def holds(name, value):
    """What a reader takes the name of a band to mean."""
    for pattern, test in [
        (r"under (\S+)", lambda high: value < high),
        (r"(\S+) and over", lambda low: value >= low),
        (r"(\S+) to under (\S+)", lambda low, high: low <= value < high),
        (r"(\S+) to (\S+)", lambda low, high: low <= value <= high),
        (r"(\S+)", lambda only: value == only),
    ]:
        if found := re.fullmatch(pattern, name):
            return test(*map(float, found.groups()))
    raise AssertionError(name)


def test_text_is_sorted_naturally(grouped):
    groups, rows = grouped("w10 _ NA w2 7 007 (Other)")
    assert groups == ("007", "7", "(Other)", "NA", "w2", "w10", "(missing)")
    assert rows == ["w10", "(missing)", "NA", "w2", "7", "007", "(Other)"]


@pytest.mark.parametrize("seed", range(5))
def test_values_match_as_labels_do_and_the_commonest_spelling_names_them(grouped, seed):
    spellings = {"north": ["North", " North", "north", "north", "north", "NORTH"], "1": ["1", "1", "1.0"]}
    spellings |= {"Café": ["Café", "Cafe\u0301", "CAFÉ"], "AB": ["ab", "AB", "Ab"]}
    pairs = [(name, text) for name, texts in spellings.items() for text in texts]
    names, texts = zip(*np.random.default_rng(seed).permutation(pairs).tolist(), strict=True)
    assert grouped(texts, min_group=3) == (("1", "AB", "Café", "north"), list(names))


def test_a_value_is_spelt_alike_throughout_an_intersection(grouped):
    groups, _ = grouped("North North north", {"h": "x X y"}, slices=[["g", "h"]])
    assert groups == ("North × X", "North × y")


def test_spellings_do_not_count_against_the_limit_on_groups(grouped):
    texts = [f"{word}{n}" for n in range(1000) for word in ("ab", "Ab", "AB")]
    assert len(grouped(texts)[0]) == 1000


def test_a_blank_or_a_missing_word_is_no_fold(grouped):
    groups, rows = grouped("Fold1 fold1 _ NA null n/a Fold2", folds="g")
    assert (groups, rows[2:6]) == (("Fold1", "Fold2", "(missing)"), ["(missing)"] * 4)
    groups, _ = grouped("r1 r1 r1 _", {"h": "1 2 NA 1"}, folds=["g", "h"])
    assert groups == ("r1 × 1", "r1 × 2", "(missing)")


def test_groupings_of_one_column_have_names_of_their_own(opened):
    columns = {"y": "yes", "p": ".5", "t": "2026-03-04"}
    facts, _ = opened(columns, slices=["t"], folds="t", time={"column": "t"})
    assert [g.name for g in facts.groupings] == ["t", "t (folds)", "t (month)"]
    assert {g.columns for g in facts.groupings} == {("t",)}


def test_small_groups_are_pooled_by_their_cases(grouped):
    groups, rows = grouped("a b c _ d (other)", {"n": "3 2 1 3 1 9"}, count="n", min_group=3)
    assert groups == ("a", "(missing)", "(other)")
    assert rows == ["a", "(other)", "(other)", "(missing)", "(other)", "(other)"]


def test_excluded_rows_make_no_group(opened):
    facts, _ = opened({"y": "yes no _", "p": ".1 .2 .3", "g": "a a b"}, slices=["g"], min_group=1)
    assert facts.groupings[0].groups == ("a",)


def test_an_intersection_has_the_combinations_that_occur(grouped):
    groups, rows = grouped("b b a a a a c", {"h": "x x _ _ y y y"}, slices=[["g", "h"]], min_group=2)
    assert groups == ("a × y", "a × (missing)", "b × x", "(other)")
    assert rows == ["b × x"] * 2 + ["a × (missing)"] * 2 + ["a × y"] * 2 + ["(other)"]


def test_groupings_come_in_order_under_the_names_in_the_config(opened):
    columns = {"y": "yes", "p": ".5", "a": "x", "b": "x", "f": "1", "t": "2026-03-04"}
    gates = [{"metric": "recall", "at_least": 0, "slice": name} for name in ("b", "A", "b")]
    facts, _ = opened(columns, slices=["A"], gates=gates, folds="f", time={"column": "t"})
    assert [(g.kind, g.name) for g in facts.groupings] == [
        ("slice", "A"),
        ("slice", "b"),
        ("folds", "f"),
        ("time", "t"),
    ]


def test_few_numbers_are_groups_in_numeric_order(grouped):
    assert grouped("10 9.0 9 -1 NA 2.5")[0] == ("-1", "2.5", "9", "10", "(missing)")
    assert len(grouped(range(20))[0]) == 20


def test_many_numbers_are_cut_at_their_quartiles(grouped):
    groups, rows = grouped([*range(18, 90), "NA", ""])
    assert groups == ("18 to 35", "36 to 53", "54 to 71", "72 to 89", "(missing)")
    assert list(Counter(rows).values()) == [18, 18, 18, 18, 2]


@pytest.mark.parametrize("mark", ".,")
def test_bands_of_fractions(grouped, mark):
    groups, _ = grouped([str(n / 40).replace(".", mark) for n in range(40)])
    assert groups == ("under 0.25", "0.25 to under 0.5", "0.5 to under 0.75", "0.75 and over")


def test_bands_can_be_chosen_or_turned_off(grouped):
    assert grouped(range(6), slices=[{"columns": ["g"], "bands": 2}])[0] == ("0 to 2", "3 to 5")
    assert len(grouped(range(30), slices=[{"columns": ["g"], "bands": 0}])[0]) == 30
    assert len(grouped(range(30), folds="g")[0]) == 30
    assert len(grouped([f"{n:03}" for n in range(30)])[0]) == 30
    with pytest.raises(
        ReportgenError, match='`bands` needs numbers, but column "g" holds text, such as "old"'
    ):
        grouped("1 2 old", slices=[{"columns": ["g"], "bands": 2}])


def test_a_comma_before_three_digits_is_never_guessed(grouped):
    values = [f"{n},500" for n in range(1, 25)]
    with pytest.raises(ReportgenError, match=r"Set `data\.decimal`"):
        grouped(values)
    assert grouped(values, {"p": [1] * 24}, source={"decimal": ","})[0][0] == "under 7"
    assert grouped([*values[:-1], "1,000,000"])[0][0] == "1500 to 6999"


def test_a_slice_is_read_as_any_other_numbers_are(grouped):
    whole_scores, comma = {"p": [1] * 24}, {"decimal": ","}
    groups, _ = grouped([f"{n}.200" for n in range(1, 25)], whole_scores, source=comma)
    assert (groups[0], groups[-1]) == ("1200 to 6999", "19000 to 24200")
    assert grouped("1.200 1200 980", {"p": [1] * 3}, source=comma)[0] == ("980", "1200")
    groups, rows = grouped([*(f"{n}.2%" for n in range(40, 80)), "n/a"])
    assert groups == ("under 0.5", "0.5 to under 0.6", "0.6 to under 0.7", "0.7 and over", "(missing)")
    assert list(Counter(rows).values()) == [10, 10, 10, 10, 1]
    assert grouped("51.2% 51.15% 9%")[0] == ("9%", "51.15%", "51.2%")


@pytest.mark.parametrize(
    ("values", "kept", "groups"),
    [
        (range(18, 91), {"g": [30, 62]}, ("18 to 29", "30 to 61", "62 to 90")),
        ([20, 40, 70], {"g": [30, 62]}, ("20 to 29", "30 to 61", "62 to 70")),
        (range(35, 60), {"g": [30, 62]}, ("30 to 61",)),
        ([20, 61.5, 70], {"g": [30, 62]}, ("under 30", "30 to under 62", "62 and over")),
        ([0, 1, 2], {"g": [0.5]}, ("under 0.5", "0.5 and over")),
        (range(30), {}, tuple(map(str, range(30)))),
        (["young", "old"], {"g": [30]}, ("old", "young")),
    ],
)
def test_kept_cuts_take_the_place_of_the_quartiles(configure, values, kept, groups):
    table = pa.table({"y": ["yes"] * len(values), "p": [0.5] * len(values), "g": list(values)})
    with open_data(configure(slices=["g"], min_group=1), table, kept_cuts={"g": kept}) as dataset:
        grouping = dataset.facts.groupings[0]
    assert grouping.groups == groups
    assert grouping.cuts == ({} if "old" in groups else {name: tuple(cuts) for name, cuts in kept.items()})


@pytest.mark.parametrize("name", ["(other)", "north", "nan", "1 to", "5 × a", ""])
def test_only_a_band_has_a_start(name):
    with pytest.raises(ValueError, match="not the name of a band"):
        band_start(name)


def test_a_continuous_column_gets_even_bands_with_short_names(grouped):
    values = np.random.default_rng(0).lognormal(size=40_000).tolist()
    groups, rows = grouped(values)
    assert all(abs(size - 10_000) <= 210 for size in Counter(rows).values())
    assert all(map(holds, rows[:2000], values)) and max(map(len, groups)) <= 20


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False).map(lambda x: x + 0.0), min_size=1)
    | st.lists(st.integers(-30, 30).map(float), min_size=1),
    st.integers(2, 10),
)
def test_a_bands_name_says_exactly_which_values_are_in_it(values, bands):
    histogram = Histogram.of(np.array(values), None)
    cuts = histogram.cuts(bands)
    names = histogram.band_names(cuts)
    for value in values:
        assert [name for name in names if holds(name, value)] == [names[sum(value >= cut for cut in cuts)]]
    assert [band_start(name) for name in names[1:]] == cuts
    assert band_start(names[0]) == (-np.inf if names[0].startswith("under") else min(values))


def test_a_histogram_does_not_depend_on_how_the_rows_are_split():
    values = np.sort(np.random.default_rng(1).normal(size=100_000))
    whole = Histogram.of(values, None)
    first, second, third = (Histogram.of(piece, None) for piece in np.split(values, [100, 70_000]))
    for summed in (first + second + third, third + (first + second)):
        assert (summed.cells.tolist(), summed.cases.tolist()) == (whole.cells.tolist(), whole.cases.tolist())


@pytest.mark.parametrize("values", [[n / 10 for n in range(50)], [1.0, 2.0, 2.5] * 5])
def test_typed_columns_give_the_groups_of_their_text(grouped, configure, values):
    table = pa.table({"y": ["yes"] * len(values), "p": values, "g": pa.array(values, pa.float32())})
    with open_data(configure(slices=["g"], min_group=1), table) as dataset:
        assert dataset.facts.groupings[0].groups == grouped(values)[0]


def test_limits_on_groups(grouped):
    names = [f"g{n}" for n in range(100_001)]
    assert len(grouped(names[:1000])[0]) == 1000
    assert grouped(names[:5000], min_group=5)[0] == ("(other)",)
    for size, problem in [
        (1001, "over 1,000 groups"),
        (5000, "over 1,000 groups"),
        (100_001, "over 100,000 different"),
    ]:
        with pytest.raises(ReportgenError, match=problem):
            grouped(names[:size])
    with pytest.raises(ReportgenError, match="over 5,000 groups"):
        grouped([date.fromordinal(730_000 + n) for n in range(5001)], time={"column": "g", "every": "day"})


@pytest.mark.parametrize(
    "written",
    [
        *[
            "2026-03-25",
            "2026-03-25T23:30:00",
            "2026-03-25 23:30:00.123-05:00",
            "2026-03-25T01:00Z",
            "2026/3/25",
        ],
        *[
            "25 March 2026",
            "25th of March 2026",
            "Mar 25, 2026",
            "March 25, 2026 at 9:05 PM",
            "25-Mar-26",
            "25MAR2026",
        ],
        *["25/03/2026", "3/25/2026 9:05 am", "25.03.2026", "25.3.2026, 09:05", "25-03-2026", "3/25/26"],
        *[
            "46106",
            "46106.99",
            "46106,5",
            "20260325",
            "20260325.0",
            "20260325T233000Z",
            "Wed, 25 Mar 2026 23:30:00 GMT",
            "Wed Mar 25 23:30:00 UTC 2026",
        ],
    ],
)
def test_dates_as_people_write_them(grouped, written):
    assert grouped([written, "2026-01-02"], time={"column": "g", "every": "day"})[1] == [
        "2026-03-25",
        "2026-01-02",
    ]


@pytest.mark.parametrize(
    ("every", "periods"),
    [
        ("week", ("2026-W01", "2026-W10", "2026-W53")),
        ("month", ("2025-12", "2026-03", "2027-01")),
        ("quarter", ("2025-Q4", "2026-Q1", "2027-Q1")),
    ],
)
def test_periods_come_in_time_order(grouped, every, periods):
    groups, _ = grouped("2027-01-01 NA 2025-12-29 2026-03-04", time={"column": "g", "every": every})
    assert groups == (*periods, "(missing)")


def test_months_and_typed_times_are_dates(grouped, configure):
    assert grouped(["2026-03", "Jan 2026"], time={"column": "g"})[1] == ["2026-03", "2026-01"]
    table = pa.table({"y": ["yes"], "p": [0.5], "g": [datetime(2026, 3, 4, 23, 59)]})
    with open_data(configure(time={"column": "g", "every": "day"}, min_group=1), table) as dataset:
        assert dataset.facts.groupings[0].groups == ("2026-03-04",)


def test_one_date_settles_the_order_of_day_and_month_for_the_column(grouped):
    assert grouped("04/03/2026 25/03/2026", time={"column": "g"})[1] == ["2026-03", "2026-03"]
    assert grouped("25.03.26 14.04.26", time={"column": "g"})[1] == ["2026-03", "2026-04"]
    assert grouped("04/03/2026 03/25/2026", time={"column": "g"})[1] == ["2026-04", "2026-03"]


@pytest.mark.parametrize(
    ("written", "form"),
    [
        ("04/03/2026", "%d/%m/%Y"),
        ("04/03/2026 10:30", "%d/%m/%Y %H:%M"),
        ("2026063", "%Y%j"),
        ("202603041030", "%Y%m%d%H%M"),
    ],
)
def test_a_format_says_how_to_read_dates(grouped, written, form):
    assert grouped([written], time={"column": "g", "every": "day", "format": form})[1] == ["2026-03-04"]


@pytest.mark.parametrize(
    ("dates", "time", "expected"),
    [
        (
            "04/03/2026 05/03/2026",
            {},
            '4 March 2026 or 3 April 2026. Set `time.format` to "%d/%m/%Y" or "%m/%d/%Y"',
        ),
        ("26/03/25 26/04/14", {}, "Set `time.format`"),
        ("25/03/2026 03/25/2026", {}, "no one order of day and month fits"),
        ("2026-02-28 2026-02-30", {}, 'd.csv:3: column "g": "2026-02-30" is not a date'),
        ("2026-02-28 today", {}, '"today" is not a date'),
        ("20537 20538", {}, '"20537" is not a date'),
        ("2026-02-28 soon", {}, 'd.csv:3: column "g": "soon" is not a date'),
        ("2026-02-28", {"format": "%d/%m/%Y"}, 'd.csv:2: column "g": "2026-02-28" does not fit "%d/%m/%Y"'),
    ],
)
def test_doubtful_dates_are_refused(grouped, dates, time, expected):
    with pytest.raises(ReportgenError, match=re.escape(expected)):
        grouped(dates, time={"column": "g", **time})
