"""The parts of the regression task."""

from reportgen.tasks.regression.evaluator import Regression
from reportgen.tasks.regression.report import REPORT
from reportgen.tasks.regression.review import REVIEW
from reportgen.tasks.task import Task

REGRESSION = Task(evaluator=Regression, review=REVIEW, report=REPORT)
