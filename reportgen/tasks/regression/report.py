"""What a regression report shows."""

from reportgen.report.task import TaskReport
from reportgen.tasks.regression import page_one
from reportgen.tasks.regression.sections import errors

REPORT = TaskReport(
    lead=page_one.lead, sections={"errors": errors.blocks}, describe_truth=errors.describe_truth
)
