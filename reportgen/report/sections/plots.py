"""The charts of curves that several sections draw."""

from collections.abc import Sequence

from reportgen.charts.chart import Axis, Histogram, Line, Plot, guide
from reportgen.evaluation.details import Curve
from reportgen.report.report import Report

RECALL = Axis("Recall", percent=True)
_SIDE = 140


def roc_plot(lines: Sequence[Line], *, name: str) -> Plot:
    """ROC curves, above the diagonal that chance gives."""
    return Plot(
        name=name,
        x=Axis("False positive rate", percent=True),
        y=RECALL,
        height=_SIDE,
        square=True,
        lines=[*lines, guide(x=[0, 1], y=[0, 1])],
    )


def precision_recall_plot(lines: Sequence[Line], *, name: str) -> Plot:
    return Plot(
        name=name, x=RECALL, y=Axis("Precision", percent=True), height=_SIDE, square=True, lines=lines
    )


def histogram_plot(report: Report, curve: Curve, *, name: str, label: str) -> Plot:
    """The share of the rows in each bin of one column."""
    edges, shares = curve.x, curve.y[:-1]
    return Plot(
        name=name,
        x=Axis(label, low=edges[0], high=edges[-1]),
        y=Axis(f"Share of {report.say.mass_heading.lower()}", high=1.05 * shares.max(), percent=True),
        height=84,
        histograms=[Histogram(edges=edges, heights=shares, colour=report.accent)],
    )
