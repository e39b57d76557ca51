"""The criteria of a scheduled run. A gate that cannot be judged fails."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from reportgen.config import Gate
from reportgen.dataset.labels import label_key
from reportgen.evaluation import changes
from reportgen.evaluation.details import BinaryDetail, Detail
from reportgen.evaluation.evaluation import Evaluation
from reportgen.metrics import METRICS
from reportgen.metrics.search import SLACK
from reportgen.record.estimates import WHOLE, Addressed, Choice, Estimate, Key, Number, Scope
from reportgen.record.history import Run
from reportgen.record.lookup import Estimates
from reportgen.summaries.counts import Confusion

Status: TypeAlias = Literal["pass", "fail", "skipped"]
_MOST_EXCLUDED = Gate(metric="excluded_rate", at_most=0.05)


@dataclass(frozen=True)
class GateResult(Addressed):
    """With a slice, the figures are those of the `group` that does worst."""

    status: Status
    at_least: Number
    at_most: Number
    use_case: str | None
    versus: str | None
    confident: bool
    value: Number = None  # with `versus`, the difference
    lower: Number = None
    upper: Number = None
    corrected: bool = False  # for optimism
    reason: str | None = None  # why it was skipped, or failed without being measured
    failed_groups: tuple[str, ...] = ()
    by_default: bool = False  # the config does not list it


@dataclass(frozen=True)
class _Figure:
    value: float | None = None
    lower: float | None = None
    upper: float | None = None
    reason: str | None = None
    skipped: bool = False

    def moved(self, shift: float) -> "_Figure":
        value, lower, upper = (None if x is None else x + shift for x in (self.value, self.lower, self.upper))
        return replace(self, value=value, lower=lower, upper=upper)


def judge_gates(evaluation: Evaluation) -> tuple[GateResult, ...]:
    gates = list(evaluation.config.gates)
    limited = any(g.metric == "excluded_rate" and g.at_most is not None and not g.versus for g in gates)
    if gates and not limited:
        gates.append(_MOST_EXCLUDED)
    return tuple(_judge(evaluation, gate) for gate in gates)


def _judge(evaluation: Evaluation, gate: Gate) -> GateResult:
    model = _named(evaluation, gate.model) or evaluation.model
    key, choice = _target(evaluation, gate, model)
    owner = None if evaluation.estimates.get(None, key) else model.name
    scopes = [WHOLE]
    if gate.slice:
        columns = set(" × ".join(gate.slice.columns).split(" × "))
        grouping = next(g for g in evaluation.facts.groupings if set(g.name.split(" × ")) == columns)
        scopes = [Scope(grouping.name, group) for group in grouping.groups]
    figures = {scope: _figure(evaluation, gate, owner, key, choice, scope) for scope in scopes}
    margins = {scope: _margin(gate, figure) for scope, figure in figures.items() if not figure.skipped}
    worst = min(margins, key=lambda scope: margins[scope], default=scopes[0])
    figure, failed = figures[worst], [scope for scope, margin in margins.items() if margin < -SLACK]
    if gate.confident and figure.value is not None and figure.lower is None:
        figure = replace(figure, reason="it has no interval")
    return GateResult(
        owner,
        *key,
        *worst,
        status="fail" if failed else "pass" if margins else "skipped",
        at_least=gate.at_least,
        at_most=gate.at_most,
        use_case=choice.name if choice else None,
        versus=gate.versus,
        confident=gate.confident,
        value=figure.value,
        lower=figure.lower,
        upper=figure.upper,
        corrected=bool(choice and choice.searched),
        reason=figure.reason,
        by_default=gate is _MOST_EXCLUDED,
        failed_groups=tuple(scope.group for scope in failed if scope.group is not None),
    )


def _named(evaluation: Evaluation, name: str | None) -> Detail | None:
    return next((model for model in evaluation.models if model.name == name), None)


def _choice(model: Detail | None, use_case: str | None) -> Choice | None:
    choices = model.choices if isinstance(model, BinaryDetail) else ()
    return next((choice for choice in choices if choice.name == use_case), None)


def _target(evaluation: Evaluation, gate: Gate, model: Detail) -> tuple[Key, Choice | None]:
    """Without a threshold: the prediction column, else the headline. Without a class: the macro average."""
    if isinstance(model, BinaryDetail):
        if METRICS[gate.metric].reads is not Confusion or gate.threshold is not None:
            return Key(gate.metric, gate.threshold), None
        sides = filter(None, [model, _named(evaluation, gate.versus)])
        if not gate.use_case and all(side.facts.has_prediction for side in sides):
            return Key(gate.metric), None
        choice = _choice(model, gate.use_case) or next(iter(model.choices), None)
        return Key(gate.metric, choice.nearest if choice else model.threshold), choice
    classes = evaluation.facts.classes
    alike = (
        label
        for label in classes
        if gate.label not in classes and label_key(label) == label_key(gate.label or "")
    )
    key = Key(gate.metric, None, next(alike, gate.label), gate.average)
    macro = Key(gate.metric, average="macro")
    return macro if key == Key(gate.metric) and evaluation.estimates.get(model.name, macro) else key, None


def _correction(choice: Choice | None, figure: Estimate | None, estimates: Estimates) -> float | None:
    """What correcting for optimism adds. A group's rate moves as the whole's; its count, in proportion."""
    if choice is None or not choice.searched or figure is None:
        return 0
    whole, corrected = estimates.get(figure.model, figure.key), choice.corrected.get(figure.metric)
    if whole is None or whole.value is None or corrected is None:
        return None
    share = 1.0
    if METRICS[figure.metric].style == "count":
        ours, everyone = (estimates.get(None, Key("prevalence"), scope) for scope in (figure.scope, WHOLE))
        share = (ours.denominator or 0) / (everyone.denominator or 1) if ours and everyone else 0
    return (corrected - whole.value) * share


def _figure(
    evaluation: Evaluation, gate: Gate, owner: str | None, key: Key, choice: Choice | None, scope: Scope
) -> _Figure:
    now = evaluation.estimates.get(owner, key, scope)
    if now is None or now.value is None:
        return _Figure(reason=now.undefined if now else "this model does not have that figure")
    if choice and choice.threshold is None:
        return _Figure(reason="no threshold meets the use case")
    shift = _correction(choice, now, evaluation.estimates)
    if shift is None:
        return _Figure(reason="there are no replicates to correct for optimism")
    use_case = choice.name if choice else None
    if not gate.versus:
        figure = _Figure(now.value, now.lower, now.upper)
    elif rival := _named(evaluation, gate.versus):
        figure = _against_model(evaluation, now, rival, use_case)
    else:
        run = (
            evaluation.history.last_good
            if gate.versus == "previous"
            else evaluation.history.pinned[gate.versus]
        )
        figure = _against_run(evaluation, gate, now, run, use_case)
        # Failing on a figure that the last good run lacks would block every run from becoming the next one.
        figure = replace(figure, skipped=gate.versus == "previous" and figure.value is None)
    return figure.moved(shift)


def _against_model(evaluation: Evaluation, now: Estimate, rival: Detail, use_case: str | None) -> _Figure:
    choice = _choice(rival, use_case)
    paired = {
        c.versus_threshold: c
        for c in evaluation.comparisons
        if (c.model, c.versus, c.key, c.scope) == (now.model, rival.name, now.key, now.scope)
    }
    threshold = choice.nearest if choice else now.threshold if now.threshold in paired else rival.threshold
    found = paired.get(threshold)
    if found is None or found.difference is None:
        return _Figure(reason="the other model does not have that figure")
    theirs = evaluation.estimates.get(rival.name, now.key._replace(threshold=threshold), now.scope)
    shift = _correction(choice, theirs, evaluation.estimates)
    return _Figure(found.difference, found.lower, found.upper).moved(-(shift or 0))


def _against_run(
    evaluation: Evaluation, gate: Gate, now: Estimate, run: Run | None, use_case: str | None
) -> _Figure:
    if run is None:
        return _Figure(reason="no earlier run has passed")
    profile = run.profile(now.model, now.model == evaluation.model.name) if now.model else None
    owner = profile.name if profile else now.model
    then = changes.counterpart(run, owner, now.key, use_case, now.scope)
    if (
        then is None
        and profile
        and now.threshold is not None
        and gate.threshold is None
        and not gate.use_case
    ):
        # The headline threshold has moved, as a quartile of the scores does on every run.
        then = run.estimates.get(owner, now.key._replace(threshold=profile.headline_threshold), now.scope)
    if then is None or then.value is None:
        return _Figure(reason="the earlier run does not have that figure")
    change = changes.change(now, then, evaluation.level, run.provenance.level)
    shift = _correction(changes.choice_in(run, owner or "", use_case), then, run.estimates)
    return _Figure(change.difference, change.lower, change.upper).moved(-(shift or 0))


def _margin(gate: Gate, figure: _Figure) -> float:
    """How far inside its limits the figure is."""
    low, high = (figure.lower, figure.upper) if gate.confident else (figure.value, figure.value)
    if low is None or high is None:
        return -float("inf")
    limits = [(low, gate.at_least, 1), (high, gate.at_most, -1)]
    return min(sign * (value - limit) for value, limit, sign in limits if limit is not None)
