from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.charts.axis import Axis
from reportgen.charts.canvas import fitted, text_width
from reportgen.charts.plots import Line, Mark, Plot, plot


@pytest.mark.parametrize(
    ("axis", "texts"),
    [
        (Axis("", percent=True), ["0%", "20%", "40%", "60%", "80%", "100%"]),
        (Axis("", -0.013, 0.021), ["−0.01", "0", "0.01", "0.02"]),
        (Axis("", 0, 2.4e6), ["0", "0.5M", "1.0M", "1.5M", "2.0M"]),
    ],
)
def test_ticks_are_round(axis, texts):
    assert list(axis.ticks(400, across=True).values()) == texts


@given(st.floats(-1e12, 1e12), st.floats(1e-9, 1e12))
def test_tick_labels_differ_and_have_room(low, span):
    axis = Axis.around("", [low, low + span])
    ticks = axis.ticks(190, across=True)
    assert len(set(ticks.values())) == len(ticks)
    for (a, first), (b, second) in combinations(ticks.items(), 2):
        assert abs(axis.share(a) - axis.share(b)) * 190 >= (text_width(first) + text_width(second)) / 2


@given(st.text(), st.floats(30, 200))
def test_any_label_is_cut_to_its_width_and_stays_valid_xml(label, width):
    assert text_width(fitted(label, width)) <= width
    ElementTree.fromstring(plot(Axis(label), Axis(label), [Line([0, 1], [0, 1], label=label)]).svg())


def test_a_line_is_drawn_where_the_axes_say_and_breaks_at_a_gap():
    chart = Plot(Axis("x", 0, 4), Axis("y", 10, 20), [], 238, 150)
    chart.draw(Line(range(5), [10, 20, np.nan, 15, 15], "#123456"))
    path = next(e.get("d") for e in ElementTree.fromstring(chart.svg()) if e.get("stroke") == "#123456")
    x, middle = np.linspace(chart.left, chart.right, 5), (chart.top + chart.bottom) / 2
    first, second = (
        f"M{x[0]:.1f} {chart.bottom:.1f}L{x[1]:.1f} {chart.top:.1f}",
        f"M{x[3]:.1f} {middle:.1f}L{x[4]:.1f} {middle:.1f}",
    )
    assert path == first + second


def test_the_labels_of_crowded_marks_do_not_overlap():
    marks = [Mark(0.02 * n, 0.9 + 0.01 * n, f"t{n}00") for n in range(6)]
    svg = ElementTree.fromstring(plot(Axis("x"), Axis("y"), [], marks).svg())
    places = [(float(e.get("x")), float(e.get("y"))) for e in svg if (e.text or "").startswith("t")]
    assert len(places) == 6
    assert all(
        abs(a[0] - b[0]) > text_width("t000") or abs(a[1] - b[1]) > 8 for a, b in combinations(places, 2)
    )
