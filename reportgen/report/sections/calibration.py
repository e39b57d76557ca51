"""Whether the probabilities can be taken at face value."""

from collections.abc import Iterator

from reportgen.charts.chart import Axis, Band, Histogram, Line, Plot, guide
from reportgen.charts.theme import RULE
from reportgen.evaluation.details import Curve
from reportgen.report.blocks import Block, Pair, Text
from reportgen.report.report import Report
from reportgen.summaries.probabilities import Forecasts, Losses

_TALLEST_BAR = 0.18  # as a share of the chart's height


def blocks(report: Report) -> Iterator[Block]:
    model, say = report.evaluation.model, report.say
    curve, probabilities = model.curve("calibration"), model.curve("scores", "all")
    calibration = report.review.calibration
    if not calibration or not curve or not probabilities:
        return
    verdict = vars(calibration)
    words = Text(say("findings.miscalibrated" if calibration.faulty else "calibration.no_fault", **verdict))
    table = report.metrics_table(say("tables.calibration"), report.family_estimates(Losses, Forecasts))
    chart = _chart(report, curve, probabilities)
    figure = report.figure("calibration", chart, band=chart.band is not None, **verdict)
    yield Pair(left=[words, table], right=[figure])


def _chart(report: Report, curve: Curve, probabilities: Curve) -> Plot:
    top = min(1, max(probabilities.x[-1], 1.1 * curve.y.max()))
    shares = probabilities.y[:-1]
    band = None
    if curve.lower is not None and curve.upper is not None:
        band = Band(x=curve.x, lower=curve.lower, upper=curve.upper)
    return Plot(
        name="calibration",
        x=Axis(report.say("calibration.x"), high=top, percent=True),
        y=Axis(report.say("calibration.y"), high=top, percent=True),
        height=122,
        square=True,
        lines=[Line(x=curve.x, y=curve.y, colour=report.accent), guide(x=[0, top], y=[0, top])],
        band=band,
        histograms=[
            Histogram(edges=probabilities.x, heights=shares / shares.max() * _TALLEST_BAR * top, colour=RULE)
        ],
    )
