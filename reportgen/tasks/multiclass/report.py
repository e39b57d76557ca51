"""What a multiclass report shows."""

from reportgen.report.sections import data
from reportgen.report.task import TaskReport
from reportgen.tasks.multiclass.sections import classes

REPORT = TaskReport(sections={"classes": classes.blocks}, describe_truth=data.describe_classes)
