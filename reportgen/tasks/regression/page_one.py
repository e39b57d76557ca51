"""A regression model's part of page one."""

from reportgen.report.report import Report


def lead(report: Report, follows_on: bool) -> str:
    """The model against always predicting the mean."""
    evaluation = report.evaluation
    return report.say("summary.regression", rmse=evaluation.estimate("rmse"), mae=evaluation.estimate("mae"))
