"""What a binary report shows."""

from reportgen.report.task import TaskReport

REPORT = TaskReport()
