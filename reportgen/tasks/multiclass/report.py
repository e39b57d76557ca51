"""What a multiclass report shows."""

from reportgen.report.task import TaskReport

REPORT = TaskReport()
