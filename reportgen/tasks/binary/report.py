"""What a binary report shows."""

from reportgen.record.estimates import Key
from reportgen.report.sections import data
from reportgen.report.task import TaskReport
from reportgen.tasks.binary import page_one
from reportgen.tasks.binary.sections import (
    comparison,
    decision_curve,
    prevalence,
    ranking,
    thresholds,
    use_cases,
)

REPORT = TaskReport(
    main_chart=page_one.main_chart,
    page_one_table=page_one.table,
    describe_skill=thresholds.describe_skill,
    sections={
        "thresholds": thresholds.blocks,
        "use_cases": use_cases.blocks,
        "prevalence": prevalence.blocks,
        "ranking": ranking.blocks,
        "decision_curve": decision_curve.blocks,
    },
    describe_truth=data.describe_classes,
    has_thresholds=True,
    comparison_figures=comparison.curves,
    comparison_tables=comparison.use_cases,
    group_statistics=[Key("prevalence")],
)
