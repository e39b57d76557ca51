"""How well a binary model's scores put the positive rows first."""

from collections.abc import Iterator

import numpy as np

from reportgen import formatting
from reportgen.charts.axis import Axis
from reportgen.charts.canvas import PALETTE
from reportgen.charts.plots import Line, Mark, bars, guide, plot
from reportgen.evaluation.details import BinaryDetail, Curve
from reportgen.metrics import family
from reportgen.record.estimates import Key
from reportgen.report.blocks import Block, Cell, Pair, Table
from reportgen.report.report import Report
from reportgen.summaries.scores import ScoreTable
from reportgen.tasks.binary.sections.thresholds import score_axis

_RECALL = Axis("Recall", percent=True)
_FLAGGED = Axis("Share of rows flagged", percent=True)


def blocks(report: Report) -> Iterator[Block]:
    evaluation, model = report.evaluation, report.evaluation.model
    if not isinstance(model, BinaryDetail) or not model.facts.has_scores:
        return
    roc, band, pr, gains, lift = map(model.curve, ("roc", "roc_band", "precision_recall", "gains", "lift"))
    if roc and pr:
        prevalence = evaluation.estimate("prevalence").value
        lines = [Line(roc.x, roc.y, report.accent), guide([0, 1], [0, 1])]
        lines += (
            [Line(band.x, band.y, report.accent, width=0, lower=band.lower, upper=band.upper)] if band else []
        )
        chart = plot(
            Axis("False positive rate", percent=True),
            _RECALL,
            lines,
            _marks(report, model, "false_positive_rate", "recall"),
            height=175,
        )
        yield report.figure("roc", chart, auc=evaluation.estimate("roc_auc"), band=bool(band))
        lines = [_steps(pr, report.accent), guide([0, 1], [prevalence, prevalence])]
        chart = plot(
            _RECALL,
            Axis("Precision", percent=True),
            lines,
            _marks(report, model, "recall", "precision"),
            height=175,
        )
        yield report.figure("precision_recall", chart, figure=evaluation.estimate("average_precision"))
    figures = report.estimates_of(model, (Key(metric.name) for metric in family(ScoreTable)))
    yield Pair(
        [report.metrics_table(report.say("tables.ranking_metrics"), figures)], [_histograms(report, model)]
    )
    if gains and lift:
        top = model.deciles[0]
        yield report.figure(
            "gains",
            plot(
                _FLAGGED, _RECALL, [Line(gains.x, gains.y, report.accent), guide([0, 1], [0, 1])], height=120
            ),
            top=top,
        )
        y = Axis("Lift", 0, 1.08 * lift.y[lift.x >= min(0.01, lift.x[-1])].max())
        yield report.figure(
            "lift",
            plot(_FLAGGED, y, [Line(lift.x, lift.y, report.accent), guide([0, 1], [1, 1])], height=120),
            top=top,
        )
        yield _deciles(report, model)


def _steps(curve: Curve, colour: str) -> Line:
    """Steps while each point is one score, so that the area is the average precision."""
    if len(curve.x) > 150:
        return Line(curve.x, curve.y, colour)
    return Line(np.append(0, np.repeat(curve.x, 2)[:-1]), np.repeat(curve.y, 2), colour)


def _marks(report: Report, model: BinaryDetail, across: str, up: str) -> list[Mark]:
    places = {
        text: [report.evaluation.estimate(name, t).value for name in (across, up)]
        for t, text in model.points.items()
        if t is not None
    }
    return [Mark(x, y, text) for text, (x, y) in places.items() if x is not None and y is not None]


def _histograms(report: Report, model: BinaryDetail) -> Block:
    sides = zip(
        ("positive", "negative"),
        report.say.classes[::-1],
        (report.accent, PALETTE[0]),
        ("", "3 1.5"),
        strict=True,
    )
    lines = [
        bars(c.x, c.y, colour, label, dash)
        for side, label, colour, dash in sides
        if (c := model.curve("scores", side))
    ]
    y = Axis("Share of the class", 0, 1.05 * max(line.y.max() for line in lines), percent=True)
    return report.figure(
        "scores", plot(score_axis(model, "Score"), y, lines, height=112), ks=report.evaluation.estimate("ks")
    )


def _deciles(report: Report, model: BinaryDetail) -> Table:
    columns = [
        "Tenth",
        "Lowest score",
        "Rows",
        "Positive",
        "Positive rate",
        "Rows so far",
        "Found so far",
        "Lift so far",
    ]
    styles = ("count", "count", "percent", "percent", "percent", "amount")
    rows = [
        [
            Cell(str(number)),
            Cell(d.lowest),
            *map(
                Cell,
                map(
                    formatting.number,
                    (d.rows, d.positives, d.rate, d.flagged_so_far, d.found_so_far, d.lift_so_far),
                    styles,
                ),
            ),
        ]
        for number, d in enumerate(model.deciles, 1)
    ]
    return Table(report.say("tables.deciles"), columns, rows)
