"""Which model?"""

from reportgen.report.report import Report


def sentence(report: Report) -> str:
    answer = report.review.comparison
    if answer.verdict is None:
        return ""
    if answer.closest is None:
        return report.say("comparison.untested")
    duel = answer.closest
    return report.say(f"comparison.{answer.verdict}", answer=answer, duel=duel, contest=duel.contest)
