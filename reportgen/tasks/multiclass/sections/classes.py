"""A multiclass model, overall and class by class. With many classes, the worst of them."""

from collections.abc import Iterator

import numpy as np

from reportgen import formatting
from reportgen.charts.axis import Axis
from reportgen.charts.canvas import FULL, HALF
from reportgen.charts.counts import heat_map, mosaic
from reportgen.charts.plots import guide, plot
from reportgen.evaluation.details import MulticlassDetail
from reportgen.metrics import family
from reportgen.record.estimates import Key
from reportgen.report.blocks import Block, Cell, Pair, Table
from reportgen.report.report import Report, Row
from reportgen.summaries.counts import Confusion
from reportgen.tasks.multiclass.mistakes import confusions

_MOST_IN_MATRIX = 14
_MOST_IN_TABLE = 20
_MOST_CURVES = 6
_PER_CLASS = ("precision", "recall", "f1", "roc_auc")


def blocks(report: Report) -> Iterator[Block]:
    evaluation, model, say = report.evaluation, report.evaluation.model, report.say
    if not isinstance(model, MulticlassDetail):
        return
    classes, support = evaluation.facts.classes, model.matrix.sum(1)
    worst_first = confusions(report.review).weakest_first
    yield from _matrices(report, model, worst_first)
    metrics = [
        name for name in _PER_CLASS if evaluation.estimates.get(model.name, Key(name, average="macro"))
    ]
    shown = range(len(classes)) if len(classes) <= _MOST_IN_TABLE else worst_first[:_MOST_IN_TABLE]
    rows: list[Row] = [
        [
            Cell(classes[k]),
            formatting.count(support[k]),
            *(evaluation.estimate(name, label=classes[k]) for name in metrics),
        ]
        for k in shown
    ]
    rows += [
        [
            Cell(f"{average.title()} average", style="strong"),
            "",
            *(evaluation.estimates.get(model.name, Key(name, average=average)) for name in metrics),
        ]
        for average in ("macro", "weighted", "micro")
    ]
    columns = [
        "Class",
        "Rows",
        *(say.label(evaluation.estimate(name, label=classes[0])).split(" for ")[0] for name in metrics),
    ]
    yield report.estimate_table(
        say("tables.classes", shown=len(shown), total=len(classes)),
        columns,
        rows,
        note=say("tables.averages"),
    )
    keys = [*(Key(metric.name) for metric in family(Confusion)), Key("roc_auc", average="hand_till")]
    overall = report.metrics_table(say("tables.overall"), report.estimates_of(model, keys))
    yield from [Pair([overall], roc)] if (roc := list(_roc_curves(report, model))) else [overall]
    if len(classes) > 4 and (mistakes := confusions(report.review).mistakes):
        cells = [
            [
                m.truth,
                m.predicted,
                formatting.count(m.rows),
                *map(formatting.percent, (m.of_class, m.of_errors)),
            ]
            for m in mistakes
        ]
        columns = ["True class", "Predicted as", "Rows", "Of the class", "Of all errors"]
        yield Table(say("tables.mistakes"), columns, [list(map(Cell, row)) for row in cells], 2)


def _matrices(report: Report, model: MulticlassDetail, worst_first: list[int]) -> Iterator[Block]:
    classes, matrix = report.evaluation.facts.classes, model.matrix
    rows, columns = list(classes), list(classes)
    if len(classes) > _MOST_IN_MATRIX:
        kept = worst_first[:_MOST_IN_MATRIX]
        rows = [classes[k] for k in kept]
        columns = [*rows, "(the others)"]
        matrix = np.column_stack([matrix[kept][:, kept], np.delete(matrix[kept], kept, 1).sum(1)])
    mistakes, chart = (
        confusions(report.review).mistakes[:1],
        heat_map(rows, columns, matrix, report.accent),
    )
    yield report.figure("class_confusion", chart, shown=len(rows), total=len(classes), mistakes=mistakes)
    chart = mosaic(rows, columns, matrix, report.accent, HALF if chart.width == HALF else FULL)
    yield report.figure(
        "class_mosaic", chart, weakest=report.evaluation.estimate("recall", label=classes[worst_first[0]])
    )


def _roc_curves(report: Report, model: MulticlassDetail) -> Iterator[Block]:
    drawn = {curve.series or "": curve for curve in model.curves if curve.name == "roc"}
    aucs = sorted(
        (report.evaluation.estimate("roc_auc", label=label) for label in drawn),
        key=lambda auc: auc.value or 0,
    )
    if aucs:
        shown = [auc.label for auc in aucs[:_MOST_CURVES]]
        lines = [*report.lines(item for item in drawn.items() if item[0] in shown), guide([0, 1], [0, 1])]
        chart = plot(
            Axis("False positive rate", percent=True), Axis("Recall", percent=True), lines, height=165
        )
        yield report.figure("class_roc", chart, worst=aucs[0], shown=len(shown), total=len(aucs))
