"""What each threshold is good for."""

from collections.abc import Iterator

from reportgen import formatting
from reportgen.charts.axis import Axis
from reportgen.charts.plots import Line, Mark, guide, plot
from reportgen.config import UseCase
from reportgen.evaluation.details import BinaryDetail
from reportgen.record.estimates import Choice
from reportgen.report import wording
from reportgen.report.blocks import Block, Cell, Figure, Pair, Table, Text
from reportgen.report.report import Report
from reportgen.tasks.binary.operating_points import Point, operating_points
from reportgen.tasks.binary.sections.thresholds import score_axis


def _cases(report: Report, model: BinaryDetail) -> list[tuple[UseCase, Choice]]:
    return list(zip(report.evaluation.config.use_cases, model.choices, strict=False))


def blocks(report: Report) -> Iterator[Block]:
    model, say = report.evaluation.model, report.say
    if not isinstance(model, BinaryDetail):
        return
    cases, explained = _cases(report, model), set()
    for point in operating_points(report.review).shown:
        counts = say("use_cases.counts", point=point) + " " + say("use_cases.change", point=point)
        here = [(case, choice) for case, choice in cases if choice.nearest == point.threshold]
        if not here:
            job = (
                "beaten" if point.beaten_by and point.suits not in ("nothing", "everything") else point.suits
            )
            advice = say("use_cases.advice", suits=job, point=point, again=job in explained)
            yield Text(f"{counts} {advice}", lead=say("use_cases.lead", point=point))
            explained.add(job)
        for case, choice in here:
            goal = say("use_cases.goal", case=case, choice=choice)
            text = " ".join(
                [
                    counts if case is here[0][0] else "",
                    goal,
                    say("use_cases.correction", choice=choice, point=point),
                ]
            )
            told: list[Block] = [Text(text, lead=say("use_cases.named_lead", name=case.name, point=point))]
            told += [Text(case.note, "note")] if case.note else []
            yield from [Pair(told, [_cost_curve(report, model, choice)])] if case.costs else told


def _cost_curve(report: Report, model: BinaryDetail, choice: Choice) -> Figure:
    curve, x = model.curve("cost", choice.name), score_axis(model, "Threshold")
    nobody, everybody = choice.cost_flagging_nobody or 0, choice.cost_flagging_everybody or 0
    assert curve and choice.nearest is not None and choice.cost is not None
    lines = [
        Line(curve.x, curve.y, report.accent, "Model"),
        guide([x.low, x.high], [nobody, nobody], "Flag nobody"),
        guide([x.low, x.high], [everybody, everybody], "Flag everybody", "1 2"),
    ]
    top = max(min(max(nobody, everybody), 3 * min(nobody, everybody)), choice.cost) * 1.1 or 1
    marks = [Mark(choice.nearest, choice.cost, report.say.threshold(choice.nearest))]
    return report.figure(
        "cost", plot(x, Axis("Cost per row", 0, top), lines, marks, height=115), choice=choice
    )


def overview(report: Report, most: int) -> Iterator[Table]:
    """For page one: a row for each use case or, without any, for each threshold."""
    model, say = report.evaluation.model, report.say
    if not isinstance(model, BinaryDetail) or not model.facts.has_scores or not most:
        return
    points = {point.threshold: point for point in operating_points(report.review).shown}
    named = [
        (
            Cell(formatting.shortened(case.name, 60), say("use_cases.brief", case=case, choice=choice)),
            points[choice.nearest],
        )
        for case, choice in _cases(report, model)
    ]
    general = [
        (Cell(say("use_cases.job", point=point)), point)
        for point in points.values()
        if point.threshold is not None
    ]
    rows = [[name, *_outcome(report, point)] for name, point in (named or general)]
    note = say("use_cases.more", more=len(rows) - most) if len(rows) > most else ""
    columns = ["Use case" if named else "Suits", "Threshold", "Finds", "False alarms", "Precision"]
    yield Table("Use cases" if named else "Thresholds", columns, rows[:most], note=note)


def _outcome(report: Report, point: Point) -> list[Cell]:
    def out_of(part: float, whole: float) -> Cell:
        return Cell(
            f"{formatting.count(part)} of {formatting.count(whole)}",
            formatting.percent(part / whole) if whole else "",
        )

    return [
        Cell(report.say.threshold(point.threshold)),
        out_of(point.tp, point.tp + point.fn),
        out_of(point.fp, point.fp + point.tn),
        Cell(wording.value(point.precision)),
    ]
