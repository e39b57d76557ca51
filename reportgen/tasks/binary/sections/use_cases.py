"""What each threshold is good for."""

from collections.abc import Iterator, Sequence

from reportgen import formatting
from reportgen.charts.chart import Axis, Line, Mark, Plot, guide
from reportgen.charts.names import name_part
from reportgen.charts.theme import DOTTED
from reportgen.config import UseCase
from reportgen.evaluation.details import BinaryDetail
from reportgen.record.estimates import Choice
from reportgen.report import wording
from reportgen.report.blocks import Block, Cell, Figure, Pair, Table, Text
from reportgen.report.report import Report
from reportgen.tasks.binary.operating_points import Point, operating_points
from reportgen.tasks.binary.sections.model import binary_model, score_axis


def blocks(report: Report) -> Iterator[Block]:
    say, cases = report.say, _cases(report, binary_model(report))
    explained: set[str] = set()
    for point in operating_points(report.review).shown:
        counts = f"{say('use_cases.counts', point=point)} {say('use_cases.change', point=point)}"
        served = [(case, choice) for case, choice in cases if choice.nearest == point.threshold]
        if served:
            yield from _named_cases(report, point, served, counts)
            continue
        beaten = point.beaten_by and point.suits not in ("nothing", "everything")
        job = "beaten" if beaten else point.suits
        advice = say("use_cases.advice", suits=job, point=point, again=job in explained)
        yield Text(f"{counts} {advice}", lead=say("use_cases.lead", point=point))
        explained.add(job)


def _cases(report: Report, model: BinaryDetail) -> list[tuple[UseCase, Choice]]:
    return list(zip(report.evaluation.config.use_cases, model.choices, strict=False))


def _named_cases(
    report: Report, point: Point, cases: Sequence[tuple[UseCase, Choice]], counts: str
) -> Iterator[Block]:
    """The use cases that share one threshold. Only the first gives its counts."""
    say = report.say
    for index, (case, choice) in enumerate(cases):
        sentences = [
            counts if index == 0 else "",
            say("use_cases.goal", case=case, choice=choice),
            say("use_cases.correction", choice=choice, point=point),
        ]
        texts = [Text(" ".join(sentences), lead=say("use_cases.named_lead", name=case.name, point=point))]
        if case.note:
            texts.append(Text(case.note, style="note"))
        if case.costs:
            yield Pair(left=texts, right=[_cost_curve(report, choice)])
        else:
            yield from texts


def _cost_curve(report: Report, choice: Choice) -> Figure:
    model = binary_model(report)
    curve, x = model.curve("cost", choice.name), score_axis(model, "Threshold")
    nobody, everybody = choice.cost_flagging_nobody, choice.cost_flagging_everybody
    assert curve and nobody is not None and everybody is not None
    assert choice.nearest is not None and choice.cost is not None
    # The dearer rule may leave the chart, where it would flatten the model's curve.
    cheaper, dearer = sorted([nobody, everybody])
    highest = max(min(dearer, 3 * cheaper), choice.cost)
    chart = Plot(
        name=f"cost_of_{name_part(choice.name, among=[other.name for other in model.choices])}",
        x=x,
        y=Axis("Cost per row", high=1.1 * highest or 1),
        height=82,
        lines=[
            Line(x=curve.x, y=curve.y, colour=report.accent, label="Model"),
            guide(x=[x.low, x.high], y=[everybody, everybody], label="Flag everybody", dashes=DOTTED),
            guide(x=[x.low, x.high], y=[nobody, nobody], label="Flag nobody"),
        ],
        marks=[Mark(x=choice.nearest, y=choice.cost, label=report.say.threshold(choice.nearest))],
    )
    return report.figure("cost", chart, choice=choice)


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
