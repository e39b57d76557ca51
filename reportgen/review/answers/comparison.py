"""Which model?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from reportgen.record.estimates import WHOLE, Comparison, Estimate, Scope
from reportgen.record.results import ComparisonVerdict


@dataclass(frozen=True, kw_only=True)
class Contest:
    """The model under review against one rival, on one metric."""

    comparison: Comparison
    ours: Estimate
    theirs: Estimate
    outcome: Literal["better", "worse", "undecided"]  # for the model under review
    slight: bool  # too small to matter much, however sure


@dataclass(frozen=True, kw_only=True)
class ModelComparison:
    # By rival and scope, at the two models' headline thresholds. The first of each decides.
    contests: Mapping[tuple[str, Scope], Sequence[Contest]]
    verdict: ComparisonVerdict | None = None  # None for one model
    best: str | None = None  # where the verdict is "better"

    @property
    def deciding(self) -> list[Contest]:
        """One contest for each rival, on all the rows."""
        return [contests[0] for (_, scope), contests in self.contests.items() if scope == WHOLE and contests]
