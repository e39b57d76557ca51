"""What a binary report draws and tabulates, on rows whose counts are known."""

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import average_precision_score, roc_curve

from tests.charts.drawn import (
    Drawn,
    axis_labels,
    cell_texts,
    heights_at,
    is_square,
    layout_faults,
    legend,
    line,
    tick_labels,
)
from tests.sentences.known import cases

# A score, its ill rows and its well rows: 400 and 600 in all.
#   threshold  found  missed  false alarms  flagged
#   0.8        180    220     20            200
#   0.5        300    100     140           440
#   0.2        360    40      240           600
TABLE = [(0.9, 180, 20), (0.6, 120, 120), (0.3, 60, 100), (0.1, 40, 360)]
CASE = cases(
    TABLE,
    thresholds=[0.2, 0.5, 0.8],
    use_cases=[{"name": "Ward", "threshold": 0.5}, {"name": "Home visit", "costs": {"fp": 1, "fn": 3}}],
)
TRUTH, SCORES = CASE[1]["y"] == "ill", CASE[1]["p"]


@pytest.fixture(scope="module")
def report():
    return Drawn(CASE)


def test_every_chart_is_named_for_what_it_shows_and_is_legible(report):
    assert {name for name in report.charts if not name.startswith("confusion_at_")} == {
        *("classes", "mosaic", "threshold_sweep", "cost_of_home_visit", "roc", "precision_recall"),
        *("scores", "gains", "lift", "calibration", "decision_curve"),
    }
    assert {name: faults for name in report.charts if (faults := layout_faults(report.figure(name)))} == {}


def test_class_bars(report):
    axes = report.axes("classes")
    assert tick_labels(axes.yaxis) == ["well", "ill"]
    assert [bar.get_width() for bar in axes.patches] == approx([600, 400])
    assert [bar.get_center()[1] for bar in axes.patches] == approx(axes.get_yticks())
    assert [text.get_text() for text in axes.texts] == ["600 (60.0%)", "400 (40.0%)"]


def test_confusion_matrix(report):
    axes = report.axes("confusion_at_0.5")
    assert (axes.get_title(), *axis_labels(axes)) == ("0.5: Ward", "Predicted", "Actual")
    assert cell_texts(axes) == {
        ("ill", "ill"): ["TP", "300", "75.0%"],
        ("ill", "well"): ["FN", "100", "25.0%"],
        ("well", "ill"): ["FP", "140", "23.3%"],
        ("well", "well"): ["TN", "460", "76.7%"],
    }
    assert axes.collections[0].get_array().ravel().tolist() == approx([3 / 4, 1 / 4, 14 / 60, 46 / 60])
    assert is_square(axes)
    assert cell_texts(report.axes("confusion_at_0.8"))["ill", "well"] == ["FN", "220", "55.0%"]


def test_the_mosaics_areas_are_the_counts_at_the_headline_threshold(report):
    axes = report.axes("mosaic")
    tiles = axes.collections[0]
    boxes = [path.get_extents() for path in tiles.get_paths()]
    areas = np.array([box.width * box.height for box in boxes])
    assert 1000 * areas / areas.sum() == approx([300, 100, 460, 140])
    assert tick_labels(axes.yaxis) == ["ill", "well"]
    assert [box.intervaly.mean() for box in boxes] == approx(np.repeat(axes.get_yticks(), 2))
    assert legend(axes) == ["Right", "Wrong"]
    right, wrong = (key.get_facecolor() for key in axes.get_legend().legend_handles)
    assert list(map(tuple, tiles.get_facecolors())) == [right, wrong, right, wrong]
    named = [" ".join(text.get_text().split()) for text in axes.texts]
    assert named == ["as ill: 300", "as well: 100", "as well: 460", "as ill: 140"]


def test_roc_curve(report):
    axes = report.axes("roc")
    curve, chance, marks = axes.lines
    false_positive_rate, recall, _ = roc_curve(TRUTH, SCORES, drop_intermediate=False)
    assert axis_labels(axes) == ("False positive rate", "Recall")
    assert curve.get_xydata() == approx(np.column_stack([false_positive_rate, recall]))
    assert chance.get_xydata().tolist() == [[0, 0], [1, 1]]
    assert np.unique(marks.get_xydata(), axis=0) == approx(
        np.array([[1 / 30, 0.45], [7 / 30, 0.75], [0.4, 0.9]])
    )
    assert is_square(axes)
    band = axes.collections[0].get_paths()[0]
    assert band.contains_point((7 / 30, 0.75)) and not band.contains_point((0.75, 7 / 30))


def test_each_thresholds_label_leads_to_its_own_point(report):
    axes = report.axes("roc")
    starts = [leader[0] for leader in axes.collections[-1].get_segments()]
    places = dict(zip((text.get_text() for text in axes.texts), starts, strict=True))
    assert places["0.5"] == approx([7 / 30, 0.75], abs=0.01)
    assert places["0.8"] == approx([1 / 30, 0.45], abs=0.01)


def test_precision_recall_curve(report):
    axes = report.axes("precision_recall")
    curve, at_random, marks = axes.lines
    assert axis_labels(axes) == ("Recall", "Precision")
    assert heights_at(curve, [0.2, 0.6, 0.8, 0.95]) == approx([0.9, 300 / 440, 0.6, 0.4])
    recall, precision = curve.get_data()
    assert np.diff(recall) @ precision[1:] == approx(average_precision_score(TRUTH, SCORES))
    assert at_random.get_ydata() == approx([0.4, 0.4])
    assert np.unique(marks.get_xydata(), axis=0) == approx(
        np.array([[0.45, 0.9], [0.75, 30 / 44], [0.9, 0.6]])
    )


def test_scores_by_class(report):
    axes = report.axes("scores")
    assert (axis_labels(axes), legend(axes)) == (("Score", "Share of the class"), ["ill", "well"])
    for histogram, counts in zip(axes.patches, ([40, 60, 120, 180], [360, 100, 120, 20]), strict=True):
        heights, edges, _ = histogram.get_data()
        assert heights[heights > 0] == approx(np.divide(counts, sum(counts)))
        assert edges[:-1][heights > 0] == approx([0.1, 0.3, 0.6, 0.9])


def test_gains(report):
    axes = report.axes("gains")
    assert axis_labels(axes) == ("Share of rows flagged", "Recall")
    assert axes.lines[0].get_xdata() == approx([0, 0.2, 0.44, 0.6, 1])
    assert axes.lines[0].get_ydata() == approx([0, 0.45, 0.75, 0.9, 1])


def test_lift_is_precision_over_prevalence(report):
    axes = report.axes("lift")
    assert axis_labels(axes) == ("Share of rows flagged", "Lift")
    assert axes.lines[0].get_xdata() == approx([0.2, 0.44, 0.6, 1])
    assert axes.lines[0].get_ydata() == approx(np.array([0.9, 300 / 440, 0.6, 0.4]) / 0.4)
    assert axes.lines[1].get_ydata() == approx([1, 1])


def test_threshold_sweep(report):
    axes = report.axes("threshold_sweep")
    assert axes.get_xlabel() == "Threshold"
    assert {label: heights_at(line(axes, label), 0.5) for label in legend(axes)} == approx(
        {"Recall": 0.75, "Precision": 300 / 440, "Specificity": 460 / 600, "F1": 600 / 840}
    )
    assert {0.2, 0.5, 0.8} <= {upright.get_xdata()[0] for upright in axes.lines[4:]}


def test_cost_curve(report):
    axes = report.axes("cost_of_home_visit")
    assert axis_labels(axes) == ("Threshold", "Cost per row")
    # A false alarm costs 1 and a miss 3, over 1,000 rows.
    assert heights_at(line(axes, "Model"), [0.2, 0.5, 0.8]) == approx([0.36, 0.44, 0.68])
    assert line(axes, "Flag nobody").get_ydata() == approx([1.2, 1.2])
    assert line(axes, "Flag everybody").get_ydata() == approx([0.6, 0.6])
    assert axes.lines[-1].get_ydata() == approx([0.36])


def test_decision_curve(report):
    axes = report.axes("decision_curve")
    assert axis_labels(axes) == ("Threshold probability", "Net benefit")
    # (TP - FP * t / (1 - t)) / N
    assert heights_at(line(axes, "Model"), [0.2, 0.5, 0.8]) == approx([0.3, 0.16, 0.1])
    assert heights_at(line(axes, "Flag everybody"), [0.2, 0.5]) == approx([0.25, -0.2])
    assert line(axes, "Flag nobody").get_ydata() == approx([0, 0])
    # At 11% it leads flagging everybody by 0.0045, over a hundredth of the best. At 90% its benefit is 0.
    assert "from 11% to 89%" in report.caption("decision_curve")


def test_the_table_of_thresholds(report):
    rows = {metric: values for metric, *values in report.table("Metric", "0.5: Ward", "At 0.8")}
    assert rows["Recall"] == ["75.0%", "45.0%"]
    assert rows["Precision"] == ["68.2%", "90.0%"]


def test_the_table_of_tenths(report):
    columns = ("Rows", "Positive", "Positive rate", "Rows so far", "Found so far", "Lift so far")
    assert report.table(*columns) == [
        ["200", "180", "90.0%", "20.0%", "45.0%", "2.25"],
        ["240", "120", "50.0%", "44.0%", "75.0%", "1.70"],
        ["160", "60", "37.5%", "60.0%", "90.0%", "1.50"],
        ["400", "40", "10.0%", "100.0%", "100.0%", "1.00"],
    ]


def test_a_metric_stands_beside_its_baseline(report):
    rows = dict(report.table("Metric", "Baseline"))
    assert (rows["ROC AUC"], rows["Average precision"]) == ("0.500", "0.400")
