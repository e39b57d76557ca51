"""A binary model's confusion matrices, and their metrics."""

import math
from collections.abc import Iterator

import numpy as np

from reportgen import formatting
from reportgen.arrays import Floats
from reportgen.charts.axis import Axis
from reportgen.charts.canvas import QUARTER, THIRD
from reportgen.charts.counts import confusion_square, mosaic
from reportgen.charts.plots import guide, plot
from reportgen.evaluation.details import BinaryDetail, Explorer
from reportgen.metrics import METRICS, family
from reportgen.record.estimates import Key
from reportgen.report.blocks import Block, Figure, Pair, Slider, Table
from reportgen.report.report import Report, Row
from reportgen.summaries.counts import Confusion
from reportgen.tasks.binary.operating_points import Point, operating_points

_MOST_COLUMNS = 6
_EXPLORED = ("tp", "fn", "fp", "tn", "recall", "precision", "specificity", "accuracy", "f1", "flagged_rate")


def blocks(report: Report) -> Iterator[Block]:
    model, say = report.evaluation.model, report.say
    if not isinstance(model, BinaryDetail):
        return
    points, classes = operating_points(report.review).shown, say.classes[::-1]
    headline = next(point for point in points if point.threshold == model.threshold)
    figures = [_squares(report, run) for run in _runs(points, 4 if len(points) == 4 else 3)]
    tables = [_metrics(report, run) for run in _runs(points, _MOST_COLUMNS)]
    areas = report.figure(
        "mosaic", mosaic(classes, classes, _matrix(headline), report.accent), point=headline
    )
    if len(points) == 1:
        yield Pair([*figures, areas], tables)
    else:
        yield from figures
        yield from tables
        yield areas
    if model.explorer:
        lines = report.lines(
            (METRICS[curve.series or ""].label, curve) for curve in model.curves if curve.name == "threshold"
        )
        lines += [guide([t, t], [0, 1], dash="1 2") for t in model.points if t is not None]
        chart = plot(score_axis(model, "Threshold"), Axis("Value", percent=True), lines, height=143)
        yield report.figure(
            "threshold_sweep", chart, first=points[0], last=[p for p in points if p.threshold is not None][-1]
        )
        yield _slider(report, model.explorer)


def _runs(points: list[Point], most: int) -> list[list[Point]]:
    """As few as hold them all, and about equally long."""
    length = math.ceil(len(points) / math.ceil(len(points) / most))
    return [points[start : start + length] for start in range(0, len(points), length)]


def _squares(report: Report, points: list[Point]) -> Figure:
    classes = report.say.classes[::-1]
    size = QUARTER if len(points) == 4 and points[0].tn + points[0].fp < 1e7 else THIRD
    charts = [confusion_square(_title(report, p), classes, _matrix(p), report.accent, size) for p in points]
    return report.figure("confusion", charts, points=points)


def _metrics(report: Report, points: list[Point]) -> Table:
    estimates, model = report.evaluation.estimates, report.evaluation.model.name
    rows: list[Row] = [
        [metric.label, *(estimates.get(model, Key(metric.name, point.threshold)) for point in points)]
        for metric in family(Confusion)
        if metric.style != "count"
    ]
    columns = ["Metric", *(_title(report, point) for point in points)]
    return report.estimate_table(
        report.say("tables.thresholds"), columns, [row for row in rows if any(row[1:])]
    )


def score_axis(model: BinaryDetail, label: str) -> Axis:
    curve = model.curve("scores", "all")
    assert curve
    return Axis(label, curve.x[0], curve.x[-1])


def _title(report: Report, point: Point) -> str:
    if point.threshold is None:
        return "Prediction column"
    evaluation, at = report.evaluation, report.say.threshold(point.threshold)
    names = (
        c.name for c in evaluation.choices if (c.model, c.nearest) == (evaluation.model.name, point.threshold)
    )
    return next((f"{at}: {formatting.shortened(name, 26)}" for name in names), f"At {at}")


def _matrix(point: Point) -> Floats:
    return np.array([[point.tp, point.fn], [point.fp, point.tn]])


def _slider(report: Report, explorer: Explorer) -> Slider:
    labels = {name: METRICS[name].label for name in _EXPLORED[4:]}
    texts = {
        name: [formatting.number(value, METRICS[name].style) for value in explorer.metrics[name].tolist()]
        for name in _EXPLORED
    }
    for number, (use_case, costs) in enumerate(explorer.costs.items()):
        labels[f"cost{number}"] = f"Cost per row: {use_case}"
        texts[f"cost{number}"] = [formatting.amount(cost) for cost in costs.tolist()]
    negative, positive = report.say.classes
    return Slider(
        explorer.start, (positive, negative), labels, {"threshold": list(explorer.thresholds), **texts}
    )
