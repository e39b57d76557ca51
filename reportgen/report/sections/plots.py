"""The charts, and parts of charts, that several sections draw."""

from collections.abc import Sequence

from reportgen.charts.chart import Axis, CountsWords, Dot, Histogram, Line, Plot, guide
from reportgen.evaluation.details import Curve
from reportgen.record.estimates import Estimate
from reportgen.report.report import Report

_SIDE = 140


def rate_axis(report: Report, metric: str) -> Axis:
    """From 0% to 100% of a metric."""
    return Axis(report.say.metric_label(metric), percent=True)


def roc_plot(report: Report, lines: Sequence[Line], *, name: str) -> Plot:
    """ROC curves, above the diagonal that chance gives."""
    return Plot(
        name=name,
        x=rate_axis(report, "false_positive_rate"),
        y=rate_axis(report, "recall"),
        height=_SIDE,
        square=True,
        lines=[*lines, guide(x=[0, 1], y=[0, 1])],
    )


def precision_recall_plot(report: Report, lines: Sequence[Line], *, name: str) -> Plot:
    x, y = rate_axis(report, "recall"), rate_axis(report, "precision")
    return Plot(name=name, x=x, y=y, height=_SIDE, square=True, lines=lines)


def dot_of(
    report: Report, estimate: Estimate | None, *, colour: str | None = None, hollow: bool = False
) -> Dot | None:
    """None where there is no value. The colour is by default that of the model under review."""
    if estimate is None or estimate.value is None:
        return None
    return Dot(
        value=estimate.value,
        lower=estimate.lower,
        upper=estimate.upper,
        colour=colour or report.accent,
        hollow=hollow,
        text=report.say.value(estimate),
    )


def counts_words(report: Report, predicted: Sequence[str]) -> CountsWords:
    """The words of a confusion matrix or a mosaic that has these predicted classes."""
    say = report.say
    return CountsWords(
        actual=say("labels.actual"),
        predicted=say("labels.predicted"),
        outcomes=[say(f"labels.{outcome}") for outcome in ("tp", "fn", "fp", "tn")],
        whole_class=say("labels.whole_class"),
        actual_class=say("labels.actual_class"),
        share_of_class=say("labels.share_by_prediction"),
        right=say("labels.right"),
        wrong=say("labels.wrong"),
        predicted_as=[say("labels.as_class", name=name) for name in predicted],
    )


def histogram_plot(report: Report, curve: Curve, *, name: str, label: str) -> Plot:
    """The share of the rows in each bin of one column."""
    edges, shares = curve.x, curve.y[:-1]
    return Plot(
        name=name,
        x=Axis(label, low=edges[0], high=edges[-1]),
        y=Axis(report.say("labels.share_of_rows"), high=1.05 * shares.max(), percent=True),
        height=84,
        histograms=[Histogram(edges=edges, heights=shares, colour=report.accent)],
    )
