"""How a regression model is judged."""

from reportgen.record.estimates import Key
from reportgen.review import SHARED_RULES
from reportgen.review.task import SkillScale, TaskReview
from reportgen.tasks.regression.rules import RULES
from reportgen.tasks.regression.skill import LEAST_R2, other_skill

REVIEW = TaskReview(
    rules=(*SHARED_RULES, *RULES),
    baseline_metric="rmse",
    threshold_free=(Key("r2"),),
    skill_scale=SkillScale(least=LEAST_R2, matters=0.02),
    other_skill=other_skill,
)
