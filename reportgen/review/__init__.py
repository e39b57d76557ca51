"""Judgements on an evaluation: findings, gates, and what each threshold is good for."""

from dataclasses import dataclass

from reportgen.evaluation.evaluation import Evaluation
from reportgen.review import rules_context, rules_data, standing
from reportgen.review.findings import Finding, find_all
from reportgen.review.gates import GateResult, judge_gates
from reportgen.tasks.binary import rules as rules_binary
from reportgen.tasks.multiclass import rules as rules_multiclass
from reportgen.tasks.regression import rules as rules_regression

# Importing a file of rules registers them.
__all__ = [
    "Review",
    "review",
    "rules_binary",
    "rules_context",
    "rules_data",
    "rules_multiclass",
    "rules_regression",
]


@dataclass(frozen=True)
class Review:
    standing: standing.Standing
    findings: tuple[Finding, ...]  # the gravest first
    gates: tuple[GateResult, ...]

    @property
    def passed(self) -> bool:
        return all(gate.status != "fail" for gate in self.gates)


def review(evaluation: Evaluation) -> Review:
    return Review(standing.of(evaluation), find_all(evaluation), judge_gates(evaluation))
