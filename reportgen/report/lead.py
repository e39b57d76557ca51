"""The sentences of page one's lead that more than one task uses."""

from reportgen.report.report import Report
from reportgen.review.answers.comparison import Contest


def against_rivals(report: Report) -> str:
    """How the model does against the strongest of the others, or nothing where there are none."""
    contests = report.review.comparison.deciding
    if not contests:
        return ""
    lost = [contest for contest in contests if contest.outcome == "worse"]
    strongest = min(lost or contests, key=lambda contest: _our_lead(report, contest))
    return report.say("summary.rivals", contest=strongest, outcomes=[c.outcome for c in contests])


def _our_lead(report: Report, contest: Contest) -> float:
    difference = contest.comparison.difference
    if difference is None:
        return float("inf")  # a rival that cannot be measured is not the strongest
    higher_is_better = report.evaluation.metrics[contest.ours.metric].better == "higher"
    return difference if higher_is_better else -difference


def largest_class(report: Report) -> str:
    shares = report.review.class_shares
    return max(shares, key=lambda name: shares[name])


def wrong_rows(report: Report, *, threshold: float | None, follows_on: bool) -> str:
    """How often a classifier is wrong, against always answering the largest class.

    `follows_on` is whether an earlier sentence has named the model.
    """
    accuracy = report.review.skill.tested
    assert accuracy.numerator is not None and accuracy.denominator is not None
    return report.say(
        "summary.errors",
        accuracy=accuracy,
        wrong=accuracy.denominator - accuracy.numerator,
        total=accuracy.denominator,
        threshold=threshold,
        told=follows_on,
        null=report.evaluation.estimate("null_error_rate"),
        largest=largest_class(report),
    )
