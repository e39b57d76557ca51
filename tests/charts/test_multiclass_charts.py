"""What a multiclass report draws and tabulates."""

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import confusion_matrix, f1_score, roc_auc_score

from tests.charts.awkward import LONG, named_classes
from tests.charts.drawn import Drawn, axis_labels, cell_texts, is_square, legend, line, tick_labels
from tests.sentences.known import animals

MATRIX = [[160, 30, 10], [20, 70, 10], [10, 60, 30]]
NAMES = ["ant", "bee", "cat"]


@pytest.fixture(scope="module")
def report():
    return Drawn(animals(MATRIX))


@pytest.fixture(scope="module")
def many():
    """The report of 16 classes, their names, the truth, the probabilities and the predictions."""
    names = np.array([f"c{k:02}" for k in range(16)])
    config, columns = named_classes(names.tolist())
    probabilities = np.column_stack([columns[f"p{k}"] for k in range(16)])
    return Drawn((config, columns)), names, columns["y"], probabilities, names[probabilities.argmax(axis=1)]


def test_the_heat_map_has_the_truth_in_rows(report):
    axes = report.axes("confusion")
    assert axis_labels(axes) == ("Predicted", "Actual")
    assert cell_texts(axes) == {
        (truth, predicted): [str(count)]
        for truth, row in zip(NAMES, MATRIX, strict=True)
        for predicted, count in zip(NAMES, row, strict=True)
    }
    shades = axes.collections[0].get_array().ravel().tolist()
    assert shades == approx([0.8, 0.15, 0.05, 0.2, 0.7, 0.1, 0.1, 0.6, 0.3])
    assert is_square(axes)


def test_the_mosaic_has_each_class_right_predictions_first(report):
    boxes = [path.get_extents() for path in report.axes("mosaic").collections[0].get_paths()]
    areas = np.array([box.width * box.height for box in boxes])
    assert 400 * areas / areas.sum() == approx([160, 30, 10, 70, 20, 10, 30, 10, 60])


def test_the_table_of_classes(report):
    assert report.table("Class", "Rows", "Precision", "Recall", "F1")[:4] == [
        ["ant", "200", "84.2%", "80.0%", "0.821"],
        ["bee", "100", "43.8%", "70.0%", "0.538"],
        ["cat", "100", "60.0%", "30.0%", "0.40"],
        ["Macro average", "", "62.7%", "60.0%", "0.586"],
    ]


def test_columns_too_narrow_for_their_names_take_the_rows_numbers():
    axes = Drawn(named_classes(LONG)).axes("confusion")
    assert tick_labels(axes.xaxis) == ["(1)", "(2)", "(3)"]
    assert [label[:3] for label in tick_labels(axes.yaxis)] == ["(1)", "(2)", "(3)"]


def test_of_many_classes_the_matrix_has_the_weakest_and_pools_the_other_predictions(many):
    report, names, truth, _, predicted = many
    axes = report.axes("confusion")
    f1 = dict(zip(names, f1_score(truth, predicted, average=None), strict=True))
    rows = tick_labels(axes.yaxis)
    assert [f1[name] for name in rows] == approx(sorted(f1.values())[:14])
    pooled = np.where(np.isin(predicted, rows), predicted, "(the others)")
    columns = [*rows, "(the others)"]
    counts = confusion_matrix(truth, pooled, labels=columns)
    assert cell_texts(axes) == {(columns[i], columns[j]): [str(counts[i, j])] for i, j in np.argwhere(counts)}


def test_of_many_classes_the_bars_have_the_largest_and_pool_the_rest(many):
    report, _, truth, *_ = many
    axes = report.axes("classes")
    sizes = sorted(np.unique(truth, return_counts=True)[1], reverse=True)
    assert [bar.get_width() for bar in axes.patches] == approx([*sizes[:11], sum(sizes[11:])])
    assert tick_labels(axes.yaxis)[-1] == "5 others"


def test_the_roc_curves_are_those_of_the_weakest_classes(many):
    report, names, truth, probabilities, _ = many
    axes = report.axes("roc")
    areas = {name: roc_auc_score(truth == name, probabilities[:, k]) for k, name in enumerate(names)}
    assert axis_labels(axes) == ("False positive rate", "Recall")
    assert set(legend(axes)) == set(sorted(areas, key=areas.get)[:6])
    for name in legend(axes):
        x, y = line(axes, name).get_data()
        assert np.diff(x) @ (y[1:] + y[:-1]) / 2 == approx(areas[name], abs=0.002)


def test_the_table_of_mistakes(many):
    report, _, truth, _, predicted = many
    rows = report.table("True class", "Predicted as", "Rows", "Of the class", "Of all errors")
    assert len(rows) == 10
    for actual, taken_for, *texts in rows:
        count = ((truth == actual) & (predicted == taken_for)).sum()
        shares = count / (truth == actual).sum(), count / (truth != predicted).sum()
        assert texts == [str(count), *(f"{share:.1%}" for share in shares)]
