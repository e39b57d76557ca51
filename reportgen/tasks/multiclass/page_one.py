"""A multiclass model's part of page one."""

from reportgen.report.lead import wrong_rows
from reportgen.report.report import Report


def lead(report: Report, follows_on: bool) -> str:
    """The model against always answering the largest class."""
    return wrong_rows(report, threshold=None, follows_on=follows_on)
