"""Findings from setting the model against its groups, its rivals and its earlier runs."""

from reportgen.evaluation.details import Detail
from reportgen.evaluation.evaluation import Evaluation
from reportgen.metrics import METRICS
from reportgen.record.estimates import GroupTest, Scope
from reportgen.review.findings import Raised, rule
from reportgen.review.standing import deciding_contests

_NAMED_GROUPS = 2


def worsening(metric: str, value: float, reference: float) -> float:
    """How much worse the value is, where 1 is the least that matters in a group: 5 points, or a fifth."""
    declared = METRICS[metric]
    loss = reference - value if declared.better == "higher" else value - reference
    if declared.style == "amount":
        return loss / (0.2 * abs(reference)) if reference else float(loss > 0)
    # Where errors are rare, twice as many matters though it is under 5 points.
    errors = 1 - reference if declared.better == "higher" else reference
    return loss / min(0.05, max(errors, 0.005))


def worse_groups(evaluation: Evaluation) -> list[GroupTest]:
    """The tests in which a group does worse, the largest shortfall first."""
    tests, chance = evaluation.group_tests, 1 - evaluation.level
    shown = (test for test in tests if test.p_adjusted is not None and test.p_adjusted < chance)
    sizes = {test: worsening(test.metric, test.value, test.others) for test in shown}
    return sorted((test for test in sizes if sizes[test] >= 1), key=lambda test: -sizes[test])


@rule
def group_worse(evaluation: Evaluation, model: Detail) -> Raised:
    worst: dict[Scope, GroupTest] = {}
    # The foremost figure goes first: rates at a threshold also differ where only the prevalence does.
    for test in sorted(worse_groups(evaluation), key=lambda test: test.key != model.watched[0]):
        worst.setdefault(test.scope, test)
    for rank, test in enumerate(list(worst.values())[:_NAMED_GROUPS], 1):
        figure = evaluation.estimates.get(test.model, test.key, test.scope)
        more = len(worst) - rank if rank == _NAMED_GROUPS else 0
        yield "warning", {"test": test, "figure": figure, "more": more}


@rule
def gate_backwards(evaluation: Evaluation, model: Detail) -> Raised:
    for gate in evaluation.config.gates:
        better = METRICS[gate.metric].better
        # A ceiling on a higher-is-better figure can be meant, as a guard against leakage.
        if (better == "lower" and gate.at_most is None) or (
            better == "higher" and gate.versus and gate.at_least is None
        ):
            yield "warning", {"metric": gate.metric, "better": better}


@rule
def rival_better(evaluation: Evaluation, model: Detail) -> Raised:
    deciding = deciding_contests(evaluation)
    if lost := [contest for contest in deciding if contest.outcome == "worse" and not contest.slight]:
        yield (
            "warning",
            {"contest": max(lost, key=lambda c: abs(c.comparison.difference or 0)), "more": len(lost) - 1},
        )


@rule
def changed_since_last_run(evaluation: Evaluation, model: Detail) -> Raised:
    worse, improved = [], []
    for change in evaluation.changes:
        now, then, better = change.now, change.then, METRICS[change.now.metric].better
        shown = change.p_adjusted is not None and change.p_adjusted < 1 - evaluation.level
        if shown and better and now.value is not None and then.value is not None:
            size = worsening(now.metric, now.value, then.value)
            if size >= 0.4:
                worse.append(change)
            elif size <= -0.4:
                improved.append(change)
    # A gain in one figure must not hide a loss in another.
    if worse or improved:
        values = {
            "change": (worse or improved)[0],
            "worse": bool(worse),
            "passed": evaluation.history.runs[-1].passed,
        }
        yield "warning" if worse else "info", values


@rule
def prevalence_changed(evaluation: Evaluation, model: Detail) -> Raised:
    for change in evaluation.changes:
        large = abs(change.difference or 0) >= 0.1 * (change.then.value or 0)
        if change.now.metric == "prevalence" and change.shown and large:
            yield "warning", {"change": change}


@rule
def score_drift(evaluation: Evaluation, model: Detail) -> Raised:
    if (drift := evaluation.drift) and drift.psi > max(0.1, drift.noise):
        yield "warning", {"drift": drift}


@rule
def same_data_as_last_run(evaluation: Evaluation, model: Detail) -> Raised:
    for run in evaluation.history.runs[-1:]:
        then = [source.sha256 for source in run.provenance.data]
        if then == [source.sha256 for source in evaluation.facts.sources]:
            yield "warning", {"created": run.provenance.created}


@rule
def history_not_comparable(evaluation: Evaluation, model: Detail) -> Raised:
    if unlike := evaluation.history.unlike:
        yield "info", {"runs": len(unlike), "reasons": sorted(set(unlike.values()))}


@rule
def history_damaged(evaluation: Evaluation, model: Detail) -> Raised:
    if evaluation.history.damaged:
        yield "warning", {"entries": evaluation.history.damaged}
