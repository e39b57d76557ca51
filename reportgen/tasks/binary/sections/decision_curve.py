"""Whether acting on the model beats flagging everybody or nobody."""

from collections.abc import Iterator

import numpy as np

from reportgen.charts.axis import Axis
from reportgen.charts.plots import Line, guide, plot
from reportgen.report.blocks import Block, Pair, Text
from reportgen.report.report import Report


def blocks(report: Report) -> Iterator[Block]:
    model = report.evaluation.model
    curve, everybody = model.curve("decision"), model.curve("decision", "flag everybody")
    if not curve or not everybody or not model.curve("roc"):
        return
    best = max(curve.y.max(), everybody.y.max(), 1e-9)
    ahead = curve.y > np.maximum(everybody.y, 0) + 0.01 * best
    runs = np.flatnonzero(np.diff(ahead, prepend=False, append=False)).reshape(-1, 2)
    start, end = max(runs, key=lambda run: run[1] - run[0], default=(0, 0))
    span = (float(curve.x[start]), float(curve.x[end - 1])) if end else None
    lines = [
        Line(curve.x, curve.y, report.accent, "Model"),
        guide(everybody.x, everybody.y, "Flag everybody", "1 2"),
        guide([0, 1], [0, 0], "Flag nobody"),
    ]
    x = Axis("Threshold probability", 0, min(1, 1.5 * span[1]) if span else 1, percent=True)
    chart = plot(x, Axis("Net benefit", -0.15 * best, 1.1 * best), lines, height=115)
    yield Pair(
        [Text(report.say("decision_curve.meaning"))], [report.figure("decision_curve", chart, span=span)]
    )
