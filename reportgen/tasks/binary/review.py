"""How a binary model is judged."""

from reportgen.review.task import TaskReview

REVIEW = TaskReview()
