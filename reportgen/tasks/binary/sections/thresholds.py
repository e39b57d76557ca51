"""A binary model's confusion matrices, and their metrics."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.charts.chart import Axis, ConfusionMatrix, Mosaic, Plot, Trace, guide
from reportgen.charts.names import name_part
from reportgen.charts.theme import DOTTED, HALF, QUARTER, THIRD
from reportgen.metrics.stakes import value_found
from reportgen.record.estimates import Key, as_number
from reportgen.report.blocks import Block, Figure, Pair, Table, Text
from reportgen.report.report import Report, Row
from reportgen.report.sections.plots import counts_words
from reportgen.summaries.counts import Confusion
from reportgen.tasks.binary.details import BinaryDetail
from reportgen.tasks.binary.operating_points import Point, operating_points
from reportgen.tasks.binary.sections import explorer
from reportgen.tasks.binary.sections.model import binary_model, score_axis

_MOST_COLUMNS = 6


def describe_skill(report: Report) -> str:
    """What the model is good for, at which threshold, and what that catches and costs."""
    points, model = operating_points(report.review), binary_model(report)
    choice = next(iter(model.choices), None)
    return report.say(
        "skill.shown",
        skill=report.review.skill,
        point=points.headline,
        suggested=points.suggested,
        choice=choice,
        case=next(iter(report.evaluation.config.use_cases), None),
        value=report.evaluation.estimates.get(model.name, choice.key(value_found)) if choice else None,
    )


def blocks(report: Report) -> Iterator[Block]:
    model, judged = binary_model(report), operating_points(report.review)
    points, headline = judged.shown, judged.headline
    yield Text(
        report.say("thresholds.opening", point=headline, suggested=judged.suggested, usual=judged.usual)
    )
    matrices = list(_matrices(report, points))
    tables = [_metrics(report, part) for part in _split_evenly(points, most=_MOST_COLUMNS)]
    mosaic = _mosaic(report, headline)
    if len(points) == 1 and model.explorer:
        yield Pair(left=matrices, right=tables)
        yield mosaic  # beside the sweep
    elif len(points) == 1:
        yield Pair(left=[*matrices, mosaic], right=tables)
    else:
        yield from matrices
        yield from tables
        yield mosaic
    if model.explorer:
        yield _sweep(report, model, points)
    yield from explorer.blocks(report)


def _split_evenly(points: Sequence[Point], *, most: int) -> list[Sequence[Point]]:
    """The points in as few parts as hold them all, of about equal length."""
    parts = math.ceil(len(points) / most)
    length = math.ceil(len(points) / parts)
    return [points[start : start + length] for start in range(0, len(points), length)]


def _matrices(report: Report, points: Sequence[Point]) -> Iterator[Figure]:
    """A figure for each row of matrices across the page."""
    classes = report.say.classes[::-1]
    longest_name = max(map(len, classes))
    if longest_name > 12:
        width, across = HALF, 2
    elif len(points) == 4 and longest_name <= 8 and _counts(points[0]).sum() < 1e6:
        width, across = QUARTER, 4
    else:
        width, across = THIRD, 3
    for row in _split_evenly(points, most=across):
        charts = [
            ConfusionMatrix(
                name=_matrix_name(report, point),
                width=width,
                title=_title(report, point),
                titles_beside=[_title(report, other) for other in row],
                actual=classes,
                predicted=classes,
                counts=_counts(point),
                words=counts_words(report, classes),
            )
            for point in row
        ]
        yield report.figure("confusion", *charts, points=row)


def _matrix_name(report: Report, point: Point) -> str:
    if point.threshold is None:
        return "confusion"
    if isinstance(point.threshold, str):
        names = [choice.name for choice in binary_model(report).choices]
        return f"confusion_of_{name_part(point.threshold, among=names)}"
    return f"confusion_at_{report.say.threshold(point.threshold)}"


def _counts(point: Point) -> Floats:
    """The truth in rows, the positive class first."""
    return np.array([[point.tp, point.fn], [point.fp, point.tn]])


def _title(report: Report, point: Point) -> str:
    """The threshold, and the first use case that it serves."""
    if point.threshold is None:
        return report.say("labels.prediction_column")
    if isinstance(point.threshold, str):
        return point.threshold
    threshold = report.say.threshold(point.threshold)
    for choice in binary_model(report).choices:
        if choice.nearest == point.threshold:
            return f"{threshold}: {choice.name}"
    return report.say("labels.at_threshold", threshold=threshold)


def _metrics(report: Report, points: Sequence[Point]) -> Table:
    evaluation = report.evaluation
    rows: list[Row] = []
    for metric in evaluation.metrics.family(Confusion):
        keys = [Key(metric.name, point.threshold) for point in points]
        estimates = [evaluation.estimates.get(evaluation.model.name, key) for key in keys]
        if any(estimates) and not metric.is_count:
            rows.append([report.say.metric_label(metric.name), *estimates])
    columns = [report.say("labels.metric"), *(_title(report, point) for point in points)]
    return report.estimate_table(report.say("tables.thresholds"), columns, rows)


def _mosaic(report: Report, point: Point) -> Figure:
    classes = report.say.classes[::-1]
    chart = Mosaic(
        name="mosaic",
        actual=classes,
        predicted=classes,
        counts=_counts(point),
        words=counts_words(report, classes),
    )
    return report.figure("mosaic", chart, point=point)


def _sweep(report: Report, model: BinaryDetail, points: Sequence[Point]) -> Figure:
    """Metrics against the threshold."""
    curves = {curve.series: curve for curve in model.curves if curve.name == "threshold" and curve.series}
    styled = report.lines((report.say.metric_label(name), curve) for name, curve in curves.items())
    lines = [
        replace(line, trace=Trace(model=report.say.model(model.name), x="threshold", y=name))
        for name, line in zip(curves, styled, strict=True)
    ]
    on_scores = [point for point in points if point.is_on_scores]
    marked = [as_number(point.threshold) for point in on_scores]
    lines += [guide(x=[threshold, threshold], y=[0, 1], dashes=DOTTED) for threshold in marked]
    chart = Plot(
        name="threshold_sweep",
        x=score_axis(model, report.say("labels.threshold")),
        y=Axis(report.say("labels.value"), percent=True),
        height=96,
        lines=lines,
    )
    return report.figure(
        "threshold_sweep", chart, first=next(iter(on_scores), None), last=next(reversed(on_scores), None)
    )
