"""A chart looks the same whatever the caller's matplotlib settings, when it is drawn and when it is saved."""

import io
from xml.etree import ElementTree

import matplotlib
import matplotlib.style
import numpy as np
import pypdfium2
import pytest
from matplotlib.image import imread

from reportgen.charts.drawing import to_svg
from tests.charts.drawn import THEME, Drawn
from tests.support import binary, scored

THEIRS = {
    "text.usetex": True,
    "font.family": "serif",
    "font.sans-serif": ["DejaVu Serif"],
    "font.size": 30,
    "axes.unicode_minus": False,
    "axes.autolimit_mode": "round_numbers",
    "axes.grid": True,
    "lines.linewidth": 9,
    "xtick.minor.visible": True,
    "xtick.labelsize": 25,
    "figure.constrained_layout.use": True,
}
# One of each kind
NAMES = ["classes", "confusion_at_0.5", "mosaic", "scores", "groups_by_g"]


@pytest.fixture(scope="module")
def report():
    columns = scored(200)
    columns |= {"y": np.where(columns["y"], "$10_$20", "_b"), "g": np.resize(["$x^$", "y"], 200)}
    return Drawn((binary(labels={"positive": "$10_$20"}, slices=["g"]), columns))


def saved(figure, form):
    written = io.BytesIO()
    figure.savefig(written, format=form, dpi=72)
    return io.BytesIO(written.getvalue())


@pytest.mark.parametrize("name", NAMES)
def test_the_callers_settings_change_no_pixel(report, name):
    plain = imread(saved(report.result.chart(name), "png"))
    with matplotlib.style.context(["ggplot", THEIRS]):
        before = matplotlib.rcParams.copy()
        styled = imread(saved(report.result.chart(name), "png"))
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert np.array_equal(plain, styled)


def test_settings_in_the_drawing_process_change_no_byte(report):
    """A matplotlibrc reaches the worker process too."""
    plain = to_svg(report.charts["scores"], THEME)
    with matplotlib.style.context(["ggplot", THEIRS, {"svg.fonttype": "path", "savefig.bbox": "tight"}]):
        assert to_svg(report.charts["scores"], THEME) == plain


def test_a_saved_chart_keeps_its_text_literal(report):
    figure = report.result.chart("scores")
    with pypdfium2.PdfDocument(saved(figure, "pdf")) as pdf:
        assert "$10_$20" in pdf[0].get_textpage().get_text_range()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        assert {"$10_$20", "_b"} <= set(ElementTree.parse(saved(figure, "svg")).getroot().itertext())
