"""Drawing a report's charts, and reading back what a reader would see."""

from itertools import combinations

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from reportgen.charts.drawing import draw
from reportgen.charts.theme import Theme
from reportgen.report.blocks import Figure, Pair, Table, charts_of
from reportgen.report.compose import compose
from tests.support import evaluate

THEME = Theme(accent="#1f5f8b", font="DejaVu Sans")


class Drawn:
    """The charts, captions and tables of a case's report."""

    def __init__(self, case):
        config, columns = case
        self.result = evaluate({"intervals": {"replicates": 100}, **config}, columns)
        sections = list(compose(self.result._report))
        self.charts = charts_of(sections)
        self.blocks = list(_flat(block for section in sections for block in section.blocks))

    def figure(self, name):
        return draw(self.charts[name], THEME)

    def axes(self, name):
        (axes,) = self.figure(name).axes
        return axes

    def caption(self, name):
        figures = [block for block in self.blocks if isinstance(block, Figure)]
        (caption,) = [f.caption for f in figures if name in [chart.name for chart in f.charts]]
        return " ".join(caption.split())

    def table(self, *columns):
        """The texts of the first table that has these columns, under them."""
        table = next(b for b in self.blocks if isinstance(b, Table) and set(columns) <= set(b.columns))
        places = [list(table.columns).index(column) for column in columns]
        return [[row[place].text for place in places] for row in table.rows]


def _flat(blocks):
    for block in blocks:
        yield from [*block.left, *block.right] if isinstance(block, Pair) else [block]


def axis_labels(axes):
    return axes.get_xlabel().replace("\n", " "), axes.get_ylabel().replace("\n", " ")


def tick_labels(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def line(axes, label):
    (found,) = [line for line in axes.lines if line.get_label() == label]
    return found


def heights_at(line, xs):
    return np.interp(xs, *line.get_data())


def is_square(axes):
    box = axes.get_window_extent()
    return abs(box.width - box.height) < 0.01


def cell_texts(axes):
    """The texts in each cell of a matrix from the top down, by the names of its row and its column."""
    rows, columns = tick_labels(axes.yaxis), tick_labels(axes.xaxis)
    cells = {}
    for text in sorted(axes.texts, key=lambda text: text.get_position()[1]):
        x, y = text.get_position()
        cells.setdefault((rows[int(y)], columns[int(x)]), []).append(text.get_text())
    return cells


def dots(axes):
    """Each dot of a dot chart's panel: its value, and whether it is hollow."""
    scatter = axes.collections[-1]
    hollow = (scatter.get_facecolors() == 1).all(axis=1)
    return scatter.get_offsets()[:, 0].tolist(), hollow.tolist()


def intervals(axes):
    return np.array([segment[:, 0] for segment in axes.collections[-2].get_segments()])


def visible_texts(figure):
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]


def layout_faults(figure):
    """Each text that is small, leaves the figure or overlaps another, as matplotlib's renderer finds them."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw_without_rendering()
    slack = 0.6 * figure.dpi / 72  # a text's box is a little larger than its ink
    texts = visible_texts(figure)
    boxes = [(text.get_text(), text.get_window_extent(renderer).padded(-slack)) for text in texts]
    inside = figure.bbox.contains
    return [
        *(f"small: {text.get_text()}" for text in texts if text.get_fontsize() < 8),
        *(f"outside: {text}" for text, box in boxes if not (inside(*box.min) and inside(*box.max))),
        *(
            f"overlap: {a} / {b}"
            for (a, first), (b, second) in combinations(boxes, 2)
            if first.overlaps(second)
        ),
    ]
