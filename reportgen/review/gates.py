"""The criteria of a scheduled run. A gate never passes on something that it did not judge."""

import math
from collections.abc import Iterator, Sequence

from reportgen.config import Gate
from reportgen.evaluation.evaluation import Evaluation
from reportgen.evaluation.gated import GatedValue, gated_values
from reportgen.messages import listing, quote
from reportgen.record.estimates import Scope
from reportgen.record.gates import FindingGateResult, GateResult, Status
from reportgen.record.history import History
from reportgen.review.data import MOST_EXCLUDED
from reportgen.review.findings import Finding, Rule

_DEFAULT_GATE = Gate(metric="excluded_rate", at_most=MOST_EXCLUDED)
_ROUNDING = 1e-12  # of the numbers' own size; it must not fail a limit that is met exactly


def judge_gates(evaluation: Evaluation) -> tuple[GateResult, ...]:
    """The config's gates and, with any criterion, a limit on the excluded rows unless it sets its own."""
    gates = list(evaluation.config.gates)
    ceilings = {gate.metric for gate in gates if gate.at_most is not None and not gate.versus}
    if (gates or evaluation.config.fail_on) and _DEFAULT_GATE.metric not in ceilings:
        gates.append(_DEFAULT_GATE)
    return tuple(_judge(evaluation, gate) for gate in gates)


def _judge(evaluation: Evaluation, gate: Gate) -> GateResult:
    gated = gated_values(evaluation, gate)
    margins = {scope: _margin(gate, value) for scope, value in gated.by_scope.items()}
    failed = [scope for scope, margin in margins.items() if margin < 0]
    worst_scope = min(margins, key=lambda scope: margins[scope], default=Scope(gated.slice))
    worst = gated.by_scope.get(worst_scope, GatedValue())

    reason = gated.obstacle or worst.obstacle
    status: Status
    if failed or gated.obstacle or gated.missing_groups:
        status = "fail"
    elif margins:
        status = "pass"
    else:
        status, reason = "skipped", _why_skipped(evaluation.history)

    reference = evaluation.history.references.get(gate)
    return GateResult(
        gated.model,
        *gated.key,
        *worst_scope,
        status=status,
        at_least=gate.at_least,
        at_most=gate.at_most,
        use_case=gated.choice.name if gated.choice else None,
        versus=gate.versus,
        confident=gate.confident,
        value=worst.value,
        lower=worst.lower,
        upper=worst.upper,
        corrected=bool(gated.choice and gated.choice.searched),
        reason=reason,
        failed_groups=tuple(scope.group for scope in failed if scope.group is not None),
        by_default=gate is _DEFAULT_GATE,
        previous=reference.run.name if gate.versus == "previous" and reference and reference.run else None,
        missing_groups=gated.missing_groups,
        new_groups=gated.new_groups,
        small_groups=gated.small_groups,
    )


def _margin(gate: Gate, gated: GatedValue) -> float:
    """How far inside its limits the value is. Below 0, it fails."""
    low, high = (gated.lower, gated.upper) if gate.confident else (gated.value, gated.value)
    if gated.obstacle or low is None or high is None:
        return -math.inf
    above_floor = math.inf if gate.at_least is None else low - gate.at_least
    below_ceiling = math.inf if gate.at_most is None else gate.at_most - high
    return min(above_floor, below_ceiling) + _ROUNDING * gated.size


def _why_skipped(history: History) -> str:
    if history.runs or history.unlike:
        return "no earlier run has passed"
    if history.other_series:
        return (
            f"there is no earlier run of this series, only of {listing(map(quote, history.other_series), 3)}"
        )
    return "there is no earlier run"


def judge_findings(
    evaluation: Evaluation, rules: Sequence[Rule], findings: Sequence[Finding]
) -> Iterator[FindingGateResult]:
    """A result for each code in `fail_on`."""
    raised = {finding.code for finding in findings}
    by_code = {rule.code: rule for rule in rules}
    history = evaluation.history
    for code in evaluation.config.fail_on:
        rule = by_code[code]
        if code in raised:
            yield FindingGateResult(code=code, status="fail")
        elif rule.needs == "history" and history.previous is None:
            yield FindingGateResult(code=code, status="skipped", reason=_why_skipped(history))
        elif obstacle := rule.obstacle and rule.obstacle(evaluation):
            yield FindingGateResult(code=code, status="fail", reason=obstacle)
        else:
            yield FindingGateResult(code=code, status="pass")
