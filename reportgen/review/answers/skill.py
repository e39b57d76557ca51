"""Is the model any use?"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from reportgen.record.estimates import Estimate
from reportgen.record.results import SkillVerdict

SkillOutcome: TypeAlias = Literal[
    "better",  # than the baseline
    "skilled",  # it tells the classes apart, but as it is used it makes no fewer errors than the baseline
    "unproven",  # it looks better, on too little data
    "no_better",
    "unjudged",  # the truth does not vary
]


@dataclass(frozen=True, kw_only=True)
class Skill:
    """Whether the model is any use."""

    outcome: SkillOutcome
    tested: Estimate  # the one that is tested against the baseline
    threshold_free: Estimate | None  # one that shows skill however badly the threshold was chosen

    @property
    def verdict(self) -> SkillVerdict:
        if self.outcome in ("better", "skilled"):
            return "shown"
        return "none" if self.outcome == "no_better" else "not shown"
