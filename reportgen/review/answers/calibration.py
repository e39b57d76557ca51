"""Can its numbers be taken at face value?"""

from dataclasses import dataclass
from typing import Literal

from reportgen.record.estimates import Estimate
from reportgen.record.results import CalibrationVerdict


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """Whether probabilities can be taken at face value. A fault is both shown and large enough to matter."""

    ratio: Estimate  # observed over expected
    slope: Estimate
    level_fault: Literal["overstated", "understated"] | None
    spread_fault: Literal["extreme", "timid"] | None
    close: bool  # both intervals rule out a fault

    @property
    def faulty(self) -> bool:
        return bool(self.level_fault or self.spread_fault)

    @property
    def verdict(self) -> CalibrationVerdict:
        if self.faulty:
            return "poor"
        return "good" if self.close else "unclear"
