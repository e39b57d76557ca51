"""A binary model's part of page one: its chart, and what its thresholds catch and cost."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from reportgen import formatting
from reportgen.charts.chart import Chart, Plot
from reportgen.metrics.search import is_decided_by_cost
from reportgen.record.estimates import Estimate
from reportgen.report.blocks import Cell, Table
from reportgen.report.report import Report
from reportgen.report.sections.cells import labels
from reportgen.tasks.binary.details import BinaryDetail
from reportgen.tasks.binary.operating_points import Point, operating_points
from reportgen.tasks.binary.sections.model import stakes_in_use

_RARE = 0.1  # a share of positive rows at which the ROC curve would flatter the model
_LONGEST_NAME = 80


def main_chart(report: Report, charts: Mapping[str, Chart]) -> Chart | None:
    """A curve of the ranking, with a dot at the threshold that the page leads with."""
    _, positive = report.evaluation.facts.classes
    is_rare = report.review.class_shares[positive] <= _RARE
    chart = charts.get("precision_recall" if is_rare else "roc")
    if not isinstance(chart, Plot):
        return None
    leading = report.say.threshold(operating_points(report.review).headline.threshold)
    return replace(chart, marks=[replace(mark, label="") for mark in chart.marks if mark.label == leading])


def table(report: Report) -> Table | None:
    """A row for each use case or, without any, for each threshold."""
    model, say = _model(report), report.say
    if not model.facts.has_scores:
        return None
    points = {point.threshold: point for point in operating_points(report.review).shown}
    rows, stakes = [], stakes_in_use(report)
    if model.choices:
        caption, heading = "use_case_table", "use_case"
        for case, choice in zip(report.evaluation.config.use_cases, model.choices, strict=True):
            name = formatting.shortened(case.name, _LONGEST_NAME)
            goal = say(
                "summary.goal", case=case, choice=choice, by_cost=case.searched and is_decided_by_cost(case)
            )
            if assurance := model.assurances.get(case.name):
                goal = f"{goal}: {say('use_cases.holds', assurance=assurance)}"
            at_stake = (report.evaluation.estimates.get(model.name, choice.key(m)) for m in stakes)
            rows.append(
                [
                    Cell(name, goal),
                    *_outcome(report, points[choice.nearest]),
                    *map(partial(_value, report), at_stake),
                ]
            )
    else:
        caption, heading = "threshold_table", "suits"
        for point in points.values():
            if point.threshold is not None:
                rows.append([Cell(say("use_cases.job", point=point)), *_outcome(report, point)])
    return Table(
        caption=say(f"summary.{caption}"),
        columns=[
            *labels(report, heading, "threshold", "finds", "false_alarms"),
            say.metric_label("precision"),
            *(say.metric_label(metric.name) for metric in stakes),
        ],
        rows=rows,
    )


def _model(report: Report) -> BinaryDetail:
    model = report.evaluation.model
    assert isinstance(model, BinaryDetail)
    return model


def _outcome(report: Report, point: Point) -> list[Cell]:
    false_positive_rate = report.evaluation.estimate("false_positive_rate", point.threshold)
    return [
        Cell(report.say.threshold(point.threshold)),
        _out_of(report, point.tp, point.tp + point.fn, share=point.recall.value),
        _out_of(report, point.fp, point.fp + point.tn, share=false_positive_rate.value),
        Cell(report.say.value(point.precision)),
    ]


def _value(report: Report, estimate: Estimate | None) -> Cell:
    """With no interval beside it, a total keeps all its digits."""
    if estimate is None:
        return report.cell(None)
    is_total = report.metric(estimate).is_total
    return Cell(report.say.like(estimate.value, estimate) if is_total else report.say.value(estimate))


def _out_of(report: Report, part: float, whole: float, share: float | None) -> Cell:
    return Cell(
        text=report.say("labels.out_of", part=part, whole=whole),
        detail="" if share is None else formatting.percent(share),
    )
