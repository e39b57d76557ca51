"""The one interface between a task's package and the shared stages."""

from dataclasses import dataclass

from reportgen.evaluation.evaluator import Evaluator
from reportgen.report.task import TaskReport
from reportgen.review.task import TaskReview


@dataclass(frozen=True, kw_only=True)
class Task:
    """One part for each stage. The stage declares the part's type, and the pipeline hands it over."""

    evaluator: type[Evaluator]
    review: TaskReview
    report: TaskReport
