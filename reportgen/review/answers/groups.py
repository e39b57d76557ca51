"""Where is the model weak?"""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.record.estimates import GroupTest, Scope


@dataclass(frozen=True, kw_only=True)
class WeakSpots:
    worse: Sequence[GroupTest]  # shown to do worse by a margin that matters, the largest first
    weakest: Sequence[GroupTest]  # every tested group on the primary metric, the weakest first
    miscalibrated: Sequence[Scope] = ()  # the groups whose predictions are shown to run high or low
