"""Many slices make one overview, and then only the charts that show something."""

import numpy as np
import pytest
from pytest import approx

from reportgen.report.blocks import Heading, Table, Text
from tests.charts.drawn import Drawn, dots, layout_faults, tick_labels
from tests.sentences.known import CALIBRATED, grouped

# Every score is as common among the ill as among the well: the AUC is 0.5.
GUESSING = [(0.9, 80, 120), (0.6, 80, 120), (0.3, 80, 120), (0.1, 160, 240)]
QUIET = ["a", "b", "c", "d"]


@pytest.fixture(scope="module")
def report():
    """Ours has an AUC of 0.85 in the North and guesses in the South. "Flat" guesses everywhere, and
    "Steady" has 0.75 everywhere. The other slices halve each cell of the table, and so show nothing.
    """
    models = [{"name": name, "score": name} for name in ("p", "Steady", "Flat")]
    config, columns = grouped({"North": CALIBRATED, "South": GUESSING}, models=models, slices=[*QUIET, "g"])
    place = np.arange(len(columns["y"]))
    is_right = place % 4 != 0
    columns["Steady"] = np.where((columns["y"] == "ill") == is_right, 0.7, 0.3)
    columns["Flat"] = np.where(place % 2, 0.7, 0.3)
    columns |= {name: np.where(place // 4 % 2, f"{name}1", f"{name}2") for name in QUIET}
    return Drawn((config, columns))


def test_only_the_slice_that_shows_something_has_charts(report):
    by_slice = [name for name in report.charts if name.rpartition("_by_")[2] in [*QUIET, "g"]]
    assert {name[-1] for name in by_slice} == {"g"}
    assert {"differences_by_g", "groups_by_g"} <= set(by_slice)


def test_the_overview_of_the_comparison_has_every_slice(report):
    rows = report.table("Slice", "Reading", "Least favourable group", "Against", "Difference")
    assert [row[0] for row in rows] == [*QUIET, "g"]
    assert rows[-1] == ["g", "Worse in “South”", "South", "Steady", "−0.250"]


def test_the_comparison_by_group_has_its_numbers(report):
    table = next(b for b in report.blocks if isinstance(b, Table) and "Steady" in b.columns)
    assert list(table.columns) == ["Group", "p", "Steady", "Difference", "Flat", "Difference"]
    assert [[cell.text for cell in row] for row in table.rows] == [
        ["North", "0.850", "0.750", "+0.100", "0.500", "+0.350"],
        ["South", "0.500", "0.750", "−0.250", "0.500", "0.000"],
        ["All rows", "0.675", "0.750", "−0.075", "0.500", "+0.175"],
    ]
    assert [[row[3].style, row[5].style] for row in table.rows[:2]] == [["strong", "strong"], ["strong", ""]]


def test_each_rival_has_a_panel_on_one_axis(report):
    figure = report.figure("differences_by_g")
    steady, flat = figure.axes
    assert [axes.get_title() for axes in figure.axes] == ["ROC AUC against Steady", "ROC AUC against Flat"]
    assert tick_labels(steady.yaxis) == ["North", "South"]
    assert dots(steady) == (approx([0.1, -0.25]), [False, False])
    assert dots(flat) == (approx([0.35, 0]), [False, True])
    assert steady.get_xlim() == flat.get_xlim()
    assert layout_faults(figure) == []
    assert "better than “Steady” and “Flat” in “North”, and worse than “Steady” in “South”" in report.caption(
        "differences_by_g"
    )


def test_a_difference_between_percentages_is_in_points(report):
    (recall,) = [axes for axes in report.figure("differences").axes if axes.get_title() == "Recall (points)"]
    assert not any("%" in label for label in tick_labels(recall.xaxis))
    assert "0" in tick_labels(recall.xaxis)


def test_the_weak_slice_comes_first(report):
    headings = [block.text for block in report.blocks if isinstance(block, Heading)]
    assert [text for text in headings if text.startswith("By ")] == [f"By {name}" for name in ["g", *QUIET]]
    conclusions = [block.text for block in report.blocks if isinstance(block, Text)]
    assert "Some groups of “g” show a difference in ROC AUC that all the rows together do not." in conclusions
