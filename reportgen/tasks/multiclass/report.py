"""What a multiclass report shows."""

from reportgen.report.answers import skill
from reportgen.report.sections import data
from reportgen.report.task import TaskReport
from reportgen.tasks.multiclass import page_one
from reportgen.tasks.multiclass.sections import classes

REPORT = TaskReport(
    main_chart=page_one.main_chart,
    describe_skill=skill.of_classes,
    sections={"classes": classes.blocks},
    describe_truth=data.describe_classes,
)
