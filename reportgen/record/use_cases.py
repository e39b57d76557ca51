"""What the use cases come to, as results.json stores it."""

from dataclasses import dataclass

from reportgen.record.estimates import Number


@dataclass(frozen=True)
class Choice:
    """The threshold that a use case comes to for one model."""

    name: str
    model: str
    threshold: Number  # null where nothing meets the requirement
    nearest: Number  # the threshold, or else the nearest to the requirement
    searched: bool
    corrected: dict[str, Number]  # by metric, for a searched threshold
    cost: Number = None  # per row
    cost_corrected: Number = None
    cost_flagging_nobody: Number = None
    cost_flagging_everybody: Number = None
