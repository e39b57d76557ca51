"""What a regression report shows."""

from reportgen.report.task import TaskReport

REPORT = TaskReport()
