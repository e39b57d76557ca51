"""How a regression model is judged."""

from reportgen.review import SHARED_RULES
from reportgen.review.task import TaskReview
from reportgen.tasks.regression.rules import RULES

REVIEW = TaskReview(rules=(*SHARED_RULES, *RULES), baseline_metric="rmse")
