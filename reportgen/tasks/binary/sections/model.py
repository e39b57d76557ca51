"""What the binary sections share."""

from reportgen.charts.chart import Axis, Line, Trace
from reportgen.evaluation.details import Curve
from reportgen.metrics import Metric
from reportgen.metrics.stakes import has_setting_for, total_cost, value_found
from reportgen.report.report import Report
from reportgen.tasks.binary.details import BinaryDetail


def binary_model(report: Report) -> BinaryDetail:
    """The model under review."""
    model = report.evaluation.model
    assert isinstance(model, BinaryDetail)
    return model


def score_axis(model: BinaryDetail, label: str) -> Axis:
    """An axis over the range of the model's scores and thresholds."""
    histogram = model.curve("scores", "all")
    assert histogram
    return Axis(label, low=histogram.x[0], high=histogram.x[-1])


def line_of(report: Report, curve: Curve, *, x: str, y: str, label: str | None = None) -> Line:
    """A curve of the model under review, along which its threshold moves."""
    trace = Trace(model=report.say.model(report.evaluation.model.name), x=x, y=y)
    return Line(x=curve.x, y=curve.y, colour=report.accent, label=label, trace=trace)


def stakes_in_use(report: Report) -> list[Metric]:
    """The metrics of value and cost that any use case has."""
    cases = report.evaluation.config.use_cases
    return [metric for metric in (value_found, total_cost) if any(has_setting_for(metric, c) for c in cases)]
