"""What the use cases come to, as results.json stores it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from reportgen.record.estimates import Number

Missed: TypeAlias = Literal["within chance", "beyond chance"]


@dataclass(frozen=True)
class Choice:
    """The threshold that a use case comes to for one model."""

    name: str
    model: str
    threshold: Number  # null where nothing meets the requirement
    nearest: Number  # the threshold, or else the nearest to the requirement
    searched: bool
    corrected: dict[str, Number]  # by metric, for a searched threshold
    chosen_on: str | None = None  # the earlier sample that it was searched for on
    missed: Missed | None = None  # how it fails the limits here, if it was chosen on another sample
    cost: Number = None  # per row
    cost_corrected: Number = None
    cost_flagging_nobody: Number = None
    cost_flagging_everybody: Number = None

    @property
    def is_met(self) -> bool:
        """Whether its threshold serves the use case on the rows that are judged."""
        return self.threshold is not None and self.missed is None
