"""What a regression report shows."""

from reportgen.report.task import TaskReport
from reportgen.tasks.regression.sections import errors

REPORT = TaskReport(
    main_chart=lambda report, charts: charts.get("observed_predicted"),
    sections={"errors": errors.blocks},
    describe_truth=errors.describe_truth,
)
