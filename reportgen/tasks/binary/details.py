"""What the report draws and says of a binary model, beyond its metrics."""

from collections.abc import Mapping
from dataclasses import dataclass

from reportgen.arrays import Floats
from reportgen.evaluation.details import Detail


@dataclass(frozen=True)
class Decile:
    """A tenth of the rows by score, and the totals from the highest scores down to it."""

    lowest: str  # its lowest score, as printed
    rows: float
    positives: float
    rate: float
    flagged_so_far: float
    found_so_far: float | None
    lift_so_far: float | None


@dataclass(frozen=True)
class Explorer:
    """Exact values at a few hundred thresholds."""

    thresholds: tuple[str, ...]
    start: int  # the position of the headline threshold
    metrics: Mapping[str, Floats]
    costs: Mapping[str, Floats]  # by use case


@dataclass(frozen=True)
class BinaryDetail(Detail):
    deciles: tuple[Decile, ...] = ()
    explorer: Explorer | None = None
    # The longest span of thresholds over which it beats both flagging everybody and flagging nobody.
    net_benefit_lead: tuple[float, float] | None = None
    unexplained: float = 0  # the share of predictions that differ from the likeliest threshold's
