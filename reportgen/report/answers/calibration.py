"""Can its numbers be taken at face value?"""

from reportgen.report.report import Report


def sentence(report: Report) -> str:
    return ""
