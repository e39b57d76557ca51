"""Can this data be trusted?"""

from reportgen.report.report import Report


def sentence(report: Report) -> str:
    return ""
