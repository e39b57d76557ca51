"""Whether acting on the model beats flagging everybody or nobody."""

from collections.abc import Iterator

from reportgen.charts.chart import Axis, Plot, guide
from reportgen.charts.theme import DOTTED
from reportgen.report.blocks import Block, Pair, Text
from reportgen.report.report import Report
from reportgen.tasks.binary.details import BinaryDetail
from reportgen.tasks.binary.sections.model import line_of


def blocks(report: Report) -> Iterator[Block]:
    model = report.evaluation.model
    curve, everybody = model.curve("decision"), model.curve("decision", "flag everybody")
    if not isinstance(model, BinaryDetail) or not curve or not everybody or not model.curve("roc"):
        return
    span = model.net_benefit_lead
    best = max(curve.y.max(), everybody.y.max(), 1e-9)  # above 0, since it scales the axis
    chart = Plot(
        name="decision_curve",
        x=Axis(
            report.say("labels.threshold_probability"),
            high=min(1, 1.5 * span[1]) if span else 1,
            percent=True,
        ),
        y=Axis(report.say.metric_label("net_benefit"), low=-0.15 * best, high=1.1 * best),
        height=82,
        lines=[
            line_of(report, curve, x="threshold", y="net_benefit", label=report.say("labels.model")),
            guide(x=everybody.x, y=everybody.y, label=report.say("labels.flag_everybody"), dashes=DOTTED),
            guide(x=[0, 1], y=[0, 0], label=report.say("labels.flag_nobody")),
        ],
    )
    texts = [
        Text(report.say("decision_curve.opening", span=span)),
        Text(report.say("decision_curve.meaning")),
    ]
    yield Pair(left=texts, right=[report.figure("decision_curve", chart, span=span)])
