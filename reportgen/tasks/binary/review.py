"""How a binary model is judged."""

from reportgen.evaluation.evaluation import Evaluation
from reportgen.record.estimates import Key
from reportgen.review import SHARED_RULES, calibration, data
from reportgen.review.task import TaskReview
from reportgen.tasks.binary import use_case_rules
from reportgen.tasks.binary.operating_points import judge_thresholds
from reportgen.tasks.binary.rules import SCORE_RULES, THRESHOLD_RULES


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
    class_shares=_class_shares,
    conclude=judge_thresholds,
)
