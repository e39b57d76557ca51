"""What a task adds to the review."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TaskReview:
    """A task's own rules, and its answers to the shared questions."""
