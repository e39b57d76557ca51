"""What a task adds to the review."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from reportgen.evaluation.evaluation import Evaluation
from reportgen.record.estimates import Key
from reportgen.review.findings import Rule


@dataclass(frozen=True, kw_only=True)
class TaskReview:
    """A task's rules, and what the shared questions must know of it."""

    rules: Sequence[Rule]  # all that apply, the shared ones too
    baseline_metric: str  # tested against the baseline, at the headline threshold if there is one
    threshold_free: Sequence[Key] = ()  # the first that a model has shows its skill at any threshold
    class_metric: str | None = None  # on which two models are compared in each class
    class_shares: Callable[[Evaluation], Mapping[str, float]] = lambda evaluation: {}
    conclude: Callable[[Evaluation], object] = lambda evaluation: None  # gives `Answers.of_task`
