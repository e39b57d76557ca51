"""What a chart is, for a reader who cannot see it."""

from dataclasses import replace

from reportgen.charts.chart import Chart, ClassBars, ConfusionMatrix, DotChart, HeatMap, Mosaic, Plot
from reportgen.report.wording import Wording

_KEYS: dict[type[Chart], str] = {
    Plot: "plot",
    DotChart: "dots",
    ClassBars: "bars",
    ConfusionMatrix: "confusion",
    HeatMap: "heat_map",
    Mosaic: "mosaic",
}


def with_alt_text(chart: Chart, caption: str, say: Wording) -> Chart:
    """The alt text names the kind of chart and its axes, and then says what the caption does."""
    return replace(chart, alt=f"{say(f'alt.{_KEYS[type(chart)]}', chart=chart)} {caption}")
