"""The register of rules. A finding needs both evidence and a size that matters."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args, get_type_hints

from reportgen.evaluation.evaluation import Evaluation
from reportgen.record.estimates import Estimate

Severity: TypeAlias = Literal["critical", "warning", "info"]
Raised: TypeAlias = Iterator[tuple[Severity, Mapping[str, Any]]]
Rule: TypeAlias = Callable[[Evaluation, Any], Raised]

RULES: dict[str, Rule] = {}
# Page one has room for five, so of equally grave findings those most likely to change a decision go first.
_DECISIVE = {"too_good_to_be_true", "rival_better", "group_worse", "changed_since_last_run", "rows_excluded"}


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    values: Mapping[str, Any]  # for its wording


def rule(function: Rule) -> Rule:
    """Its name is the finding's code, and the type of its `model` says which tasks it is for."""
    RULES[function.__name__] = function
    return function


def find_all(evaluation: Evaluation) -> tuple[Finding, ...]:
    findings = [
        Finding(code, severity, values)
        for code, function in RULES.items()
        if isinstance(evaluation.model, get_type_hints(function)["model"])
        for severity, values in function(evaluation, evaluation.model)
    ]
    return tuple(
        sorted(findings, key=lambda f: (get_args(Severity).index(f.severity), f.code not in _DECISIVE))
    )


def above(estimate: Estimate, limit: float) -> bool:
    """Whether the whole interval is."""
    return estimate.lower is not None and estimate.lower > limit


def below(estimate: Estimate, limit: float) -> bool:
    return estimate.upper is not None and estimate.upper < limit
