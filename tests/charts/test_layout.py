"""No text in a chart is small, cut, broken or overlapping."""

import re
from dataclasses import replace
from functools import cache
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from matplotlib.font_manager import fontManager

from reportgen.charts.chart import Axis, ClassBars, Dot, DotChart, Line, Mark, Panel, Plot
from reportgen.charts.drawing import draw, to_svg
from reportgen.charts.drawing.text import Font
from reportgen.charts.theme import INK
from tests.charts.awkward import CASES, CJK, LONG
from tests.charts.drawn import THEME, Drawn, layout_faults, legend, tick_labels, visible_texts

# On a machine without a CJK font, the renderer that checks the layout warns. Our drawing must not.
pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing from")


@cache
def drawn(case):
    return Drawn(CASES[case]())


def plot(**fields):
    return Plot(**{"name": "plot", "x": Axis("x"), "y": Axis("y"), "height": 120, **fields})


@pytest.mark.parametrize(
    ("case", "font"),
    [*((case, "DejaVu Sans") for case in CASES), ("long names", "Liberation Sans")],
)
def test_no_text_is_small_overlaps_or_leaves_its_chart(case, font):
    if font not in fontManager.get_font_names():
        pytest.skip(f"{font} is not installed")
    for name, chart in drawn(case).charts.items():
        figure = draw(chart, replace(THEME, font=font))
        assert layout_faults(figure) == [], name
        assert figure.get_figheight() * 72 < 620, f"{name} and its caption must fit on a page"
        assert not any(text.get_text().endswith("…") for text in visible_texts(figure)), name


@pytest.mark.parametrize(("script", "names"), [("long", LONG), ("CJK", CJK)])
@pytest.mark.parametrize(
    ("case", "chart"),
    [
        *(("classes", chart) for chart in ("classes", "mosaic", "confusion")),
        *(("names", chart) for chart in ("groups_by_g", "roc_by_model")),
    ],
)
def test_a_long_name_is_whole_and_wraps_between_words(script, names, case, chart):
    texts = [text.get_text() for text in visible_texts(drawn(f"{script} {case}").figure(chart))]
    for name in names[:2]:
        between_words = r"\s".join(name.split()) if name.isascii() else r"\s*".join(name.replace(" ", ""))
        assert any(re.search(between_words, text) for text in texts), texts


@settings(max_examples=30)
@given(st.text(max_size=80), st.floats(30, 200))
def test_wrapping_keeps_any_text_within_its_width(text, width):
    font = Font("DejaVu Sans")
    assert font.width(font.wrap(text, width)) <= width


@given(st.text("ab _-/契約。", max_size=60), st.floats(30, 200))
def test_wrapping_loses_no_character(text, width):
    wrapped = Font("DejaVu Sans").wrap(text, width, most_lines=60)
    assert "".join(wrapped.split()) == "".join(text.split())


def test_text_is_measured_in_its_own_font():
    # DejaVu Sans gives "m" an advance of 1995 and "i" one of 569, in an em of 2048.
    font = Font("DejaVu Sans")
    assert font.width("m" * 20) == pytest.approx(20 * 8 * 1995 / 2048, abs=1.5)
    assert font.width("i" * 20) == pytest.approx(20 * 8 * 569 / 2048, abs=1.5)
    assert font.width("契" * 20) >= 19.5 * 8


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("label", ["$10_$20", "_hidden", "<b>&amp;", "契約", "\U000f0000", "नमस्ते"])
def test_a_label_stays_as_typed_and_raises_no_warning(label):
    chart = plot(x=Axis(label), lines=[Line(x=[0, 1], y=[0, 1], colour=INK, label=label)])
    assert legend(draw(chart, THEME).axes[0]) == [label]
    assert list(ElementTree.fromstring(to_svg(chart, THEME)).itertext()).count(label) == 2


def test_a_control_character_is_spelt_out():
    chart = ClassBars(name="classes", label="Rows", classes=["bell\x07", "b"], counts=[1, 2])
    assert "bell\\x07" in ElementTree.fromstring(to_svg(chart, THEME)).itertext()


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (Axis("", percent=True), ["0%", "20%", "40%", "60%", "80%", "100%"]),
        (Axis("", 0.991, 0.9995, percent=True), ["99.2%", "99.4%", "99.6%", "99.8%"]),
        (Axis("", -0.013, 0.021), ["−0.01", "0", "0.01", "0.02"]),
        (Axis("", 0, 2.4e6), ["0", "0.5M", "1.0M", "1.5M", "2.0M"]),
        (Axis("", 0, 4.4e12), ["0", "1T", "2T", "3T", "4T"]),
        (Axis("", -0.5, 6.5, names="abcdefg"), ["a", "c", "e", "g"]),
    ],
)
def test_ticks_are_round(axis, labels):
    assert tick_labels(draw(plot(x=axis), THEME).axes[0].xaxis) == labels


@settings(max_examples=10, phases=[Phase.explicit, Phase.generate])  # shrinking would draw for minutes
@example(4.3e10, 7.1e11)
@example(42_974_903_787, 1)
@given(st.floats(-1e12, 1e12), st.floats(1e-9, 1e12))
def test_ticks_on_any_scale_differ_and_have_room(low, span):
    axis = Axis.around("Value", [low, low + span])
    panel = Panel(axis=axis, dots=[Dot(value=low, lower=None, upper=None, colour=INK)], reference=None)
    for chart in (plot(x=axis, y=axis), DotChart(name="dots", rows=[LONG[0]], panels=[panel] * 3)):
        figure = draw(chart, THEME)
        assert layout_faults(figure) == []
        labels = tick_labels(figure.axes[0].xaxis)
        assert len(set(labels)) == len(labels) > 0


def test_crowded_marks_all_keep_their_labels():
    marks = [Mark(x=0.02 * n, y=0.9 + 0.01 * n, label=f"0.{n}25") for n in range(6)]
    figure = draw(plot(marks=marks), THEME)
    assert sorted(text.get_text() for text in figure.axes[0].texts) == [mark.label for mark in marks]
    leaders = figure.axes[0].collections[0].get_paths()
    assert not any(a.intersects_path(b, filled=False) for a, b in combinations(leaders, 2))
    assert layout_faults(figure) == []
