"""The two or three sentences that page one opens with."""

from reportgen.report.answers import calibration, comparison, data, groups, skill
from reportgen.report.report import Report


def verdict_sentences(report: Report) -> list[str]:
    sentences = (question.sentence(report) for question in (data, skill, comparison, calibration, groups))
    return [sentence for sentence in sentences if sentence][:3]
