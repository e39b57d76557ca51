"""Whether the probabilities can be taken at face value."""

from collections.abc import Iterator

import numpy as np

from reportgen.charts.axis import Axis
from reportgen.charts.canvas import RULE
from reportgen.charts.plots import Line, bars, guide, plot
from reportgen.metrics import family
from reportgen.record.estimates import Key
from reportgen.report.blocks import Block, Pair, Text
from reportgen.report.report import Report
from reportgen.summaries.probabilities import Forecasts, Losses


def blocks(report: Report) -> Iterator[Block]:
    model, say = report.evaluation.model, report.say
    curve, spread = model.curve("calibration"), model.curve("scores", "all")
    calibration = report.review.calibration
    if not calibration or not curve or not spread:
        return
    verdict = vars(calibration)
    words = Text(say("findings.miscalibrated" if calibration.faulty else "calibration.no_fault", **verdict))
    figures = report.estimates_of(
        model, (Key(metric.name) for reads in (Losses, Forecasts) for metric in family(reads))
    )
    top = spread.x[-1]
    y = Axis(say("calibration.y"), 0, min(1, max(top, 1.1 * curve.y.max())), percent=True)
    lines = [
        Line(curve.x, curve.y, report.accent, lower=curve.lower, upper=curve.upper),
        guide([0, top], [0, top]),
        bars(spread.x, spread.y * (0.18 * y.high / np.nanmax(spread.y)), RULE),
    ]
    chart = plot(Axis(say("calibration.x"), 0, top, percent=True), y, lines, height=135)
    table = report.metrics_table(say("tables.calibration"), figures)
    yield Pair([words, table], [report.figure("calibration", chart, band=curve.lower is not None, **verdict)])
