"""The gates, one row each."""

from collections.abc import Iterator

from reportgen import formatting
from reportgen.metrics import METRICS
from reportgen.report import wording
from reportgen.report.blocks import Cell, Table
from reportgen.report.report import Report
from reportgen.review.gates import GateResult


def blocks(report: Report) -> Iterator[Table]:
    rows = [
        [
            Cell(gate.status.upper(), style=gate.status),
            Cell(criterion(report, gate), remark(report, gate)),
            measured(gate),
        ]
        for gate in report.review.gates
    ]
    if rows:
        yield Table(
            report.say("tables.criteria"), ["Result", "Criterion", report.say("tables.estimate")], rows, 2
        )


def criterion(report: Report, gate: GateResult) -> str:
    unit = report.say.unit(gate.metric, difference=bool(gate.versus))
    limits = [
        {
            "floor": floor,
            "sign": limit,
            "text": wording.limit(abs(limit) if gate.versus else limit, gate.metric, bool(gate.versus))
            + unit,
        }
        for floor, limit in ((True, gate.at_least), (False, gate.at_most))
        if limit is not None
    ]
    other = gate.model not in (None, report.evaluation.model.name)
    return report.say("criteria.criterion", gate=gate, limits=limits, other=other)


def remark(report: Report, gate: GateResult) -> str:
    return report.say("criteria.remark", gate=gate)


def measured(gate: GateResult) -> Cell:
    """With the digits that it takes to tell the figure from its limit."""
    style, figures = METRICS[gate.metric].style, (gate.value, gate.lower, gate.upper)
    extra = max(
        formatting.digits_apart(figure, limit, style)
        for figure in figures
        for limit in (gate.at_least, gate.at_most)
    )
    text = formatting.number(gate.value, style, extra)
    return Cell(
        text.removesuffix("%") if gate.versus else text,
        wording.ends(gate.lower, gate.upper, style, extra).replace("%", ""),
    )


def failure(report: Report, gate: GateResult) -> str:
    found = measured(gate)
    words = {"criterion": criterion(report, gate), "remark": remark(report, gate)}
    return report.say("criteria.failure", found=found, gate=gate, **words)
