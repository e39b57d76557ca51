"""What the binary sections share."""

from reportgen.charts.chart import Axis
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
