"""A chart's description to a matplotlib Figure, or to SVG.

matplotlib's settings are global to a process, and these functions replace them while they run. So call them
in a worker process, never in a user's, where another thread may be using matplotlib. A Figure can be
pickled back, and looks the same under the user's settings.
"""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patheffects import Normal
from matplotlib.text import Text

from reportgen.charts.chart import Chart, ClassBars, ConfusionMatrix, DotChart, HeatMap, Mosaic, Plot
from reportgen.charts.drawing import bars, dots, matrices, plots
from reportgen.charts.drawing.layout import POINTS_PER_INCH, Layout
from reportgen.charts.drawing.svg import simplified
from reportgen.charts.drawing.text import LINE_SPACING, Font, known_font, needs_shaping
from reportgen.charts.theme import FONT_SIZE, GRID, INK, MUTED, RULE, Theme

# Each takes the kind of chart that it is listed under, the accent colour and the font.
_LAYOUTS: dict[type[Chart], Callable[[Any, str, Font], Layout]] = {
    Plot: plots.lay_out_plot,
    DotChart: dots.lay_out_dot_chart,
    ClassBars: bars.lay_out_class_bars,
    Mosaic: bars.lay_out_mosaic,
    ConfusionMatrix: matrices.lay_out_confusion_matrix,
    HeatMap: matrices.lay_out_heat_map,
}

_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": RULE,
    "axes.facecolor": "none",
    "axes.labelcolor": INK,
    "axes.labelpad": 4,
    "axes.linewidth": 0.6,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": FONT_SIZE,
    "axes.titleweight": "bold",
    "axes.titley": 1,
    "figure.dpi": 288,  # for a user who saves a PNG
    "font.size": FONT_SIZE,
    "grid.color": GRID,
    "grid.linewidth": 0.6,
    "lines.scale_dashes": False,
    "lines.solid_capstyle": "round",
    "svg.fonttype": "none",  # text stays text: smaller, selectable, and shaped by the viewer
    "svg.hashsalt": "reportgen",  # else the ids are random
    "text.color": INK,
    "text.hinting": "no_hinting",
    "text.parse_math": False,  # "$10_$20" is a group's name
    "xtick.color": RULE,
    "xtick.labelcolor": MUTED,
    "xtick.major.pad": 2,
    "xtick.major.size": 3,
    "xtick.major.width": 0.6,
    "ytick.labelcolor": MUTED,
    "ytick.left": False,
    "ytick.major.pad": 4,
    "ytick.major.size": 0,
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


def draw(chart: Chart, theme: Theme) -> Figure:
    """A new Figure."""
    font = known_font(theme.font)
    with _own_settings(font):
        return _figure(chart, theme.accent, font)


def height_of(chart: Chart, theme: Theme) -> int:
    """In points. It takes a small part of the time that drawing does."""
    font = known_font(theme.font)
    with _own_settings(font):
        return _LAYOUTS[type(chart)](chart, theme.accent, font).height


def to_svg(chart: Chart, theme: Theme) -> str:
    """The same text for the same chart. Its width and height are in points."""
    font, written = known_font(theme.font), io.StringIO()
    with _own_settings(font):
        figure = _figure(chart, theme.accent, font, for_svg=True)
        figure.patch.set_visible(False)
        figure.canvas.print_figure(written, format="svg", metadata=_NO_METADATA)
    return simplified(written.getvalue(), font.family, _plot_area(figure))


def to_png(chart: Chart, theme: Theme) -> tuple[bytes, str]:
    """The chart at the resolution of print, and those of its characters that no font here has."""
    font, written = known_font(theme.font), io.BytesIO()
    with _own_settings(font):
        figure = _figure(chart, theme.accent, font)
        figure.canvas.print_figure(
            written, format="png", metadata={"Software": None}, pil_kwargs={"compress_level": 3}
        )
        return written.getvalue(), font.lacking("".join(text.get_text() for text in figure.findobj(Text)))


def _plot_area(figure: Figure) -> dict[str, str]:
    """Where the first axes lie in the image and what they span, so that a page can point to a value."""
    axes = figure.axes[0]
    width, height = figure.get_size_inches() * POINTS_PER_INCH
    box = axes.get_position()
    area = (box.x0 * width, (1 - box.y1) * height, box.width * width, box.height * height)
    return {
        "data-axes": " ".join(f"{length:.2f}" for length in area),
        "data-limits": " ".join(f"{end:.12g}" for end in (*axes.get_xlim(), *axes.get_ylim())),
    }


@contextmanager
def _own_settings(font: Font) -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # a matplotlibrc may have changed any of them
        matplotlib.rcParams.update({**_STYLE, "font.family": [font.family]})
        # The reader's machine may have the glyph, and the PDF's writer reports those that it lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def _figure(chart: Chart, accent: str, font: Font, *, for_svg: bool = False) -> Figure:
    figure = _LAYOUTS[type(chart)](chart, accent, font).draw(chart.width)
    # This also makes every tick now, under our settings. matplotlib would wait until the Figure is saved.
    for text in figure.findobj(Text):
        text.set_linespacing(LINE_SPACING)
        if fallbacks := font.fallbacks(text.get_text()):
            text.set_fontfamily([*text.get_fontfamily(), *fallbacks])
        # WeasyPrint draws an SVG's text letter by letter, so such a text is drawn as its outline.
        if for_svg and needs_shaping(text.get_text()) and not font.lacking(text.get_text()):
            text.set_path_effects([Normal()])
    return figure
