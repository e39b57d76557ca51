"""Where is it weak?"""

from reportgen.report.report import Report


def sentence(report: Report) -> str:
    return ""
