"""The answers to page one's questions, each with its evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from reportgen.record.estimates import WHOLE, Comparison, Estimate, GroupTest, Scope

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


@dataclass(frozen=True, kw_only=True)
class Contest:
    """The model under review against one rival, on one metric."""

    comparison: Comparison
    ours: Estimate
    theirs: Estimate
    outcome: Literal["better", "worse", "undecided"]  # for the model under review
    slight: bool  # too small to matter much, however sure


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


@dataclass(frozen=True, kw_only=True)
class Answers:
    class_shares: Mapping[str, float]  # empty where the truth is a number
    skill: Skill
    # By rival and scope, at the two models' headline thresholds. The first of each decides.
    contests: Mapping[tuple[str, Scope], Sequence[Contest]]
    calibration: Calibration | None  # None without probabilities
    worse_groups: Sequence[GroupTest]  # shown to do worse by a margin that matters, the largest first
    weakest_groups: Sequence[GroupTest]  # every tested group on the primary metric, the weakest first
    of_task: object  # what only this task concludes; its own rules and sections know the type

    @property
    def deciding_contests(self) -> list[Contest]:
        """One for each rival, on all the rows."""
        return [contests[0] for (_, scope), contests in self.contests.items() if scope == WHOLE and contests]
