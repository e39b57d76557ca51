"""Where is the model weak? The groups and periods in which it does worse."""

from reportgen.evaluation.evaluation import Evaluation
from reportgen.metrics import Metric
from reportgen.record.estimates import GroupTest, Scope
from reportgen.review.answers import Answers
from reportgen.review.answers.groups import WeakSpots
from reportgen.review.findings import Alert, Raised, beyond_chance, rule
from reportgen.review.task import TaskReview

_NAMED_GROUPS = 2


def worsening(metric: Metric, value: float, reference: float) -> float:
    """How much worse the value is, where 1 is the least that matters in a group: 5 points, or a fifth."""
    loss = reference - value if metric.better == "higher" else value - reference
    if metric.style == "amount":
        return loss / (0.2 * abs(reference)) if reference else float(loss > 0)
    # Where errors are rare, twice as many matters though it is under 5 points.
    errors = 1 - reference if metric.better == "higher" else reference
    return loss / min(0.05, max(errors, 0.005))


def _shortfall(evaluation: Evaluation, test: GroupTest) -> float:
    return worsening(evaluation.metrics[test.metric], test.value, test.others)


def judge_groups(evaluation: Evaluation, task: TaskReview) -> WeakSpots:
    return WeakSpots(worse=_worse(evaluation), weakest=_weakest(evaluation))


def _worse(evaluation: Evaluation) -> list[GroupTest]:
    shown = (test for test in evaluation.group_tests if beyond_chance(test.p_adjusted, evaluation))
    large = (test for test in shown if _shortfall(evaluation, test) >= 1)
    return sorted(large, key=lambda test: -_shortfall(evaluation, test))


def _weakest(evaluation: Evaluation) -> list[GroupTest]:
    primary = (test for test in evaluation.group_tests if test.key == evaluation.model.watched[0])
    return sorted(primary, key=lambda test: -_shortfall(evaluation, test))


@rule(section="groups", decisive=True)
def group_worse(evaluation: Evaluation, answers: Answers) -> Raised:
    # The primary metric goes first: rates at a threshold also differ where only the prevalence does.
    primary = evaluation.model.watched[0]
    worst_of_group: dict[Scope, GroupTest] = {}
    for test in sorted(answers.groups.worse, key=lambda test: test.key != primary):
        worst_of_group.setdefault(test.scope, test)

    named = list(worst_of_group.values())[:_NAMED_GROUPS]
    for test in named:
        estimate = evaluation.estimates.get(test.model, test.key, test.scope)
        more = len(worst_of_group) - len(named) if test is named[-1] else 0
        yield Alert("warning", {"test": test, "figure": estimate, "more": more})


RULES = (group_worse,)
