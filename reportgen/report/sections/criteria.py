"""The gates, one row each."""

from collections.abc import Iterator

from reportgen import formatting
from reportgen.metrics import METRICS
from reportgen.report import wording as voice
from reportgen.report.blocks import Cell, Table
from reportgen.report.report import Story
from reportgen.review.gates import GateResult


def blocks(story: Story) -> Iterator[Table]:
    rows = [
        [
            Cell(gate.status.upper(), style=gate.status),
            Cell(criterion(story, gate), remark(story, gate)),
            measured(gate),
        ]
        for gate in story.review.gates
    ]
    if rows:
        yield Table(
            story.say("tables.criteria"), ["Result", "Criterion", story.say("tables.estimate")], rows, 2
        )


def criterion(story: Story, gate: GateResult) -> str:
    unit = story.say.unit(gate.metric, difference=bool(gate.versus))
    limits = [
        {
            "floor": floor,
            "sign": limit,
            "text": voice.limit(abs(limit) if gate.versus else limit, gate.metric, bool(gate.versus)) + unit,
        }
        for floor, limit in ((True, gate.at_least), (False, gate.at_most))
        if limit is not None
    ]
    other = gate.model not in (None, story.evaluation.model.name)
    return story.say("criteria.criterion", gate=gate, limits=limits, other=other)


def remark(story: Story, gate: GateResult) -> str:
    return story.say("criteria.remark", gate=gate)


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
        voice.ends(gate.lower, gate.upper, style, extra).replace("%", ""),
    )


def failure(story: Story, gate: GateResult) -> str:
    found = measured(gate)
    words = {"criterion": criterion(story, gate), "remark": remark(story, gate)}
    return story.say("criteria.failure", found=found, gate=gate, **words)
