"""A regression model's metrics, and where its errors lie."""

from collections.abc import Iterator

from reportgen.charts.axis import Axis
from reportgen.charts.canvas import PALETTE
from reportgen.charts.plots import Line, bars, guide, plot
from reportgen.evaluation.details import RegressionDetail
from reportgen.metrics import family
from reportgen.record.estimates import Key
from reportgen.report.blocks import Block, Pair, Text
from reportgen.report.report import Report
from reportgen.summaries.moments import Moments


def blocks(report: Report) -> Iterator[Block]:
    evaluation, model, say = report.evaluation, report.evaluation.model, report.say
    if not isinstance(model, RegressionDetail):
        return
    unit = f" ({evaluation.config.unit})" * bool(evaluation.config.unit)
    figures = report.estimates_of(model, (Key(metric.name) for metric in family(Moments)))
    yield report.metrics_table(say("tables.regression"), figures)
    yield Text(say("errors.r_squared", rsq=evaluation.estimate("rsq"), r2=evaluation.estimate("r2")))
    observed, residuals, dense = model.observed, model.residuals, model.observed.points is None
    x, y = Axis(f"Predicted{unit}", *observed.x_range), Axis(f"Observed{unit}", *observed.y_range)
    chart = plot(
        x, y, [guide(observed.x_range, observed.y_range)], height=None, cloud=(observed, report.accent)
    )
    yield report.figure("observed", chart, ccc=evaluation.estimate("ccc"), dense=dense)
    trend, spread = model.curve("mean_error"), model.curve("errors")
    assert trend and spread
    x, y = (
        Axis(f"Predicted{unit}", *residuals.x_range),
        Axis(f"Predicted − observed{unit}", *residuals.y_range),
    )
    lines = [Line(trend.x, trend.y, PALETTE[0], dotted=True), guide(residuals.x_range, [0, 0])]
    chart = plot(x, y, lines, height=None, cloud=(residuals, report.accent))
    yield report.figure("residuals", chart, low=model.low_mae, high=model.high_mae)
    y = Axis("Share of rows", 0, 1.05 * spread.y[:-1].max(), percent=True)
    x = Axis(f"Predicted − observed{unit}", spread.x[0], spread.x[-1])
    chart = plot(x, y, [bars(spread.x, spread.y, report.accent)], height=120)
    values = {
        "worst_rows": round(model.worst_rows * evaluation.facts.rows.used),
        "worst_share": model.worst_share,
    }
    words = Text(say("errors.spread", bias=evaluation.estimate("bias"), **values))
    yield Pair([words], [report.figure("errors", chart, range=model.error_range)])
