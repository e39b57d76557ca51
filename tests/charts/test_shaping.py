"""A name whose letters join or run from right to left is shaped before WeasyPrint sees it."""

from reportgen.charts.chart import ClassBars
from reportgen.charts.drawing import to_svg
from tests.charts.drawn import THEME


def test_such_a_name_is_an_outline_and_the_others_stay_text():
    def svg(name):
        return to_svg(ClassBars(name="classes", label="Rows", classes=[name, "Café"], counts=[1, 2]), THEME)

    hebrew, latin = svg("חולה"), svg("ill")
    assert "Café" in hebrew and "חולה" not in hebrew
    assert hebrew.count("<text") == latin.count("<text") - 1
    assert hebrew.count("<path") == latin.count("<path") + 1
