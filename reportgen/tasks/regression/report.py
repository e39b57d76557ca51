"""What a regression report shows."""

from reportgen.report.answers import skill
from reportgen.report.task import TaskReport
from reportgen.tasks.regression.sections import errors

REPORT = TaskReport(
    main_chart=lambda report, charts: charts.get("observed_predicted"),
    describe_skill=skill.of_numbers,
    sections={"errors": errors.blocks},
    describe_truth=errors.describe_truth,
)
