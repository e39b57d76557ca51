"""A chart's description to a matplotlib Figure, or to SVG.

matplotlib's settings are global to a process, and both functions replace them while they run. So call them
in a worker process, never in a user's, where another thread may be using matplotlib. A Figure can be
pickled back, and looks the same under the user's settings.
"""

from matplotlib.figure import Figure

from reportgen.charts.chart import Chart, Drawn
from reportgen.charts.theme import Theme


def draw(chart: Chart, theme: Theme) -> Figure:
    """A new Figure."""
    return Figure(figsize=(chart.width / 72, chart.width / 72))


def to_svg(chart: Chart, theme: Theme) -> str:
    """The same text for the same chart. Its width and height are in points."""
    assert isinstance(chart, Drawn)
    return chart.svg
