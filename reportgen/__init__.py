"""Model evaluation reports from a file of predictions and a short config."""

from reportgen.errors import ReportgenError

__all__ = ["ReportgenError"]
