"""How a binary model is judged."""

from reportgen.evaluation.evaluation import Evaluation
from reportgen.record.estimates import Key
from reportgen.review import SHARED_RULES, calibration, data
from reportgen.review.task import TaskReview
from reportgen.tasks.binary import use_case_rules
from reportgen.tasks.binary.operating_points import judge_thresholds
from reportgen.tasks.binary.rules import SCORE_RULES, THRESHOLD_RULES
from reportgen.tasks.binary.skill import serves_a_use_case, skill_at_the_top


def _class_shares(evaluation: Evaluation) -> dict[str, float]:
    negative, positive = evaluation.facts.classes
    prevalence = evaluation.estimate("prevalence").value
    assert prevalence is not None
    return {negative: 1 - prevalence, positive: prevalence}


REVIEW = TaskReview(
    rules=(
        *use_case_rules.RULES,
        *THRESHOLD_RULES,
        *calibration.RULES,
        *SHARED_RULES,
        *SCORE_RULES,
        *data.CLASS_RULES,
    ),
    baseline_metric="accuracy",
    threshold_free=(Key("roc_auc"), Key("kappa")),
    other_skill=skill_at_the_top,
    serves_a_use_case=serves_a_use_case,
    class_shares=_class_shares,
    conclude=judge_thresholds,
)
