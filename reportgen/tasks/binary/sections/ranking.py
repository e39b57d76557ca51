"""How well a binary model's scores put the positive rows first."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen import formatting
from reportgen.charts.chart import Axis, Band, Histogram, Mark, Plot, guide
from reportgen.charts.theme import DASHED, PALETTE, SOLID
from reportgen.evaluation.details import Curve
from reportgen.report.blocks import Block, Figure, Pair, Table, Text
from reportgen.report.report import Report
from reportgen.report.sections.cells import labels
from reportgen.report.sections.plots import precision_recall_plot, rate_axis, roc_plot
from reportgen.summaries.scores import ScoreTable
from reportgen.tasks.binary.details import BinaryDetail
from reportgen.tasks.binary.operating_points import operating_points
from reportgen.tasks.binary.sections.model import binary_model, line_of, score_axis

_MOST_STEPS = 150
_LOW_CHART = 84


def blocks(report: Report) -> Iterator[Block]:
    model = binary_model(report)
    if not model.facts.has_scores:
        return
    auc = report.evaluation.estimate("roc_auc")
    yield Text(report.say("ranking.opening", auc=auc, top=report.review.skill.evidence))
    if curve := model.curve("roc"):
        yield _roc(report, model, curve)
    if curve := model.curve("precision_recall"):
        yield _precision_recall(report, curve)
    table = report.metrics_table(report.say("tables.ranking_metrics"), report.family_estimates(ScoreTable))
    yield Pair(left=[table], right=[_scores_by_class(report, model)])
    gains, lift = model.curve("gains"), model.curve("lift")
    if gains and lift:
        flagged = Axis(report.say("labels.share_flagged"), percent=True)
        yield report.figure("gains", _gains(report, gains, flagged), top=model.deciles[0])
        yield report.figure("lift", _lift(report, lift, flagged), top=model.deciles[0])
        yield _deciles(report, model)


def _roc(report: Report, model: BinaryDetail, curve: Curve) -> Figure:
    chart = roc_plot(report, [line_of(report, curve, x="false_positive_rate", y="recall")], name="roc")
    chart = replace(chart, marks=_thresholds(report, x="false_positive_rate", y="recall"))
    band = model.curve("roc_band")
    if band and band.lower is not None and band.upper is not None:
        chart = replace(chart, band=Band(x=band.x, lower=band.lower, upper=band.upper))
    return report.figure("roc", chart, auc=report.evaluation.estimate("roc_auc"), band=bool(chart.band))


def _precision_recall(report: Report, curve: Curve) -> Figure:
    line = line_of(report, curve, x="recall", y="precision")
    if len(curve.x) <= _MOST_STEPS:
        # While each point is one score, steps make the area under the line the average precision.
        line = replace(line, stepped=True)
    prevalence = report.evaluation.estimate("prevalence").value
    lines = [line, guide(x=[0, 1], y=[prevalence, prevalence])]
    chart = precision_recall_plot(report, lines, name="precision_recall")
    chart = replace(chart, marks=_thresholds(report, x="recall", y="precision"))
    return report.figure("precision_recall", chart, figure=report.evaluation.estimate("average_precision"))


def _thresholds(report: Report, *, x: str, y: str) -> list[Mark]:
    """A mark for each of the report's thresholds, at its values of the two metrics."""
    marks = []
    for point in operating_points(report.review).shown:
        threshold = point.threshold
        if threshold is None:
            continue
        across = report.evaluation.estimate(x, threshold).value
        up = report.evaluation.estimate(y, threshold).value
        if across is not None and up is not None:
            marks.append(Mark(x=across, y=up, label=report.say.threshold(threshold)))
    return marks


def _scores_by_class(report: Report, model: BinaryDetail) -> Figure:
    negative, positive = report.say.classes
    sides = [("positive", positive, report.accent, SOLID), ("negative", negative, PALETTE[0], DASHED)]
    histograms = [
        Histogram(edges=curve.x, heights=curve.y[:-1], colour=colour, label=label, dashes=dashes)
        for side, label, colour, dashes in sides
        if (curve := model.curve("scores", side))
    ]
    tallest = max(histogram.heights.max() for histogram in histograms)
    chart = Plot(
        name="scores",
        x=score_axis(model, report.say("labels.score")),
        y=Axis(report.say("labels.share_of_class"), high=1.05 * tallest, percent=True),
        height=78,
        histograms=histograms,
    )
    return report.figure("scores", chart, ks=report.evaluation.estimate("ks"))


def _gains(report: Report, curve: Curve, flagged: Axis) -> Plot:
    lines = [line_of(report, curve, x="flagged_rate", y="recall"), guide(x=[0, 1], y=[0, 1])]
    return Plot(name="gains", x=flagged, y=rate_axis(report, "recall"), height=_LOW_CHART, lines=lines)


def _lift(report: Report, curve: Curve, flagged: Axis) -> Plot:
    # The first hundredth rests on a few rows, and may leave the chart.
    highest = curve.y[curve.x >= min(0.01, curve.x[-1])].max()
    lines = [line_of(report, curve, x="flagged_rate", y="lift"), guide(x=[0, 1], y=[1, 1])]
    return Plot(
        name="lift",
        x=flagged,
        y=Axis(report.say("labels.lift"), high=1.08 * highest),
        height=_LOW_CHART,
        lines=lines,
    )


def _deciles(report: Report, model: BinaryDetail) -> Table:
    say = report.say
    edge = "lowest_score" if model.facts.sign > 0 else "highest_score"
    rows = [
        {
            "tenth": str(number),
            edge: decile.lowest,
            "mass": formatting.count(decile.rows),
            "positive": formatting.count(decile.positives),
            "positive_rate": say.number(decile.rate, "percent"),
            "flagged_so_far": say.number(decile.flagged_so_far, "percent"),
            "found_so_far": say.number(decile.found_so_far, "percent"),
            "lift_so_far": say.number(decile.lift_so_far, "amount"),
        }
        for number, decile in enumerate(model.deciles, 1)
    ]
    columns = labels(report, *rows[0])
    return report.estimate_table(say("tables.deciles"), columns, [list(row.values()) for row in rows])
