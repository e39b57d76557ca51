"""What a task adds to the report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TaskReport:
    """A task's own sections, and its part of the shared ones."""
