"""What a regression report draws."""

import numpy as np
import pytest
from pytest import approx

from tests.charts.drawn import Drawn, axis_labels, is_square, layout_faults
from tests.support import regression

# The errors are the whole numbers from -20 to 80, shuffled: their 5th and 95th percentiles are -15 and 75.
TRUTH = 1000.0 + 10 * np.arange(101)
ERRORS = np.random.default_rng(0).permutation(np.arange(-20.0, 81))


@pytest.fixture(scope="module")
def report():
    return Drawn((regression(unit="g"), {"y": TRUTH, "p": TRUTH + ERRORS}))


def points(axes):
    """The start of each short stroke that draws a point."""
    layers = [line.get_xydata()[::3] for line in axes.lines if line.get_alpha()]
    return np.unique(np.concatenate(layers), axis=0)


def test_every_chart_is_legible(report):
    faults = {name: layout_faults(report.figure(name)) for name in report.charts}
    assert faults == {"truth": [], "observed_predicted": [], "residuals": [], "errors": []}


def test_observed_against_predicted(report):
    axes = report.axes("observed_predicted")
    assert axis_labels(axes) == ("Predicted (g)", "Observed (g)")
    assert points(axes) == approx(np.unique(np.column_stack([TRUTH + ERRORS, TRUTH]), axis=0))
    assert is_square(axes) and axes.get_xlim() == axes.get_ylim()
    assert axes.lines[-1].get_xdata() == approx(axes.lines[-1].get_ydata())


def test_residuals_are_predicted_less_observed(report):
    axes = report.axes("residuals")
    assert axis_labels(axes) == ("Predicted (g)", "Predicted − observed (g)")
    assert points(axes) == approx(np.unique(np.column_stack([TRUTH + ERRORS, ERRORS]), axis=0))
    mean, zero = axes.lines[-2:]
    assert mean.get_ydata().mean() == approx(30, abs=3)
    assert zero.get_ydata() == approx([0, 0])


@pytest.mark.parametrize(
    ("name", "label", "values"), [("errors", "Predicted − observed (g)", ERRORS), ("truth", "y (g)", TRUTH)]
)
def test_histograms(report, name, label, values):
    axes = report.axes(name)
    heights, edges, _ = axes.patches[0].get_data()
    assert axis_labels(axes) == (label, "Share of rows")
    assert heights == approx(np.histogram(values, edges)[0] / 101)


def test_the_captions_give_the_quantiles(report):
    assert report.caption("errors") == "Nine in ten errors lie between −15.0 g and 75.0 g."
    assert report.caption("truth") == (
        "The truth runs from 1,000 g to 2,000 g; half of the rows lie between 1,250 g and 1,750 g."
    )


def test_many_rows_are_drawn_as_cells_that_darken_where_the_rows_are():
    predicted = np.concatenate([np.full(2000, 20.3), np.linspace(0, 100, 1000)])
    observed = np.concatenate([np.full(2000, 70.3), np.linspace(0, 100, 1000)])
    axes = Drawn((regression(), {"y": observed, "p": predicted})).axes("observed_predicted")
    palest, *_, darkest = axes.collections[0].get_paths()
    assert darkest.get_extents().contains(20.3, 70.3) and darkest.get_extents().width < 5
    assert palest.contains_point((40.3, 40.3)) and not palest.contains_point((70.3, 20.3))
    brightness = axes.collections[0].get_facecolors()[:, :3].sum(axis=1)
    assert (np.diff(brightness) < 0).all()
