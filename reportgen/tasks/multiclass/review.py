"""How a multiclass model is judged."""

from reportgen.review.task import TaskReview

REVIEW = TaskReview()
