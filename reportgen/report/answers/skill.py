"""Is the model any use, and does it meet the use case?"""

from reportgen.report.report import Report


def sentence(report: Report) -> str:
    return ""
