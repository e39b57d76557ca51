"""The parts of the binary task."""

from reportgen.tasks.binary.evaluator import Binary
from reportgen.tasks.binary.report import REPORT
from reportgen.tasks.binary.review import REVIEW
from reportgen.tasks.task import Task

BINARY = Task(evaluator=Binary, review=REVIEW, report=REPORT)
