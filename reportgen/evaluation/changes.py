"""This run against earlier ones."""

import math
from dataclasses import dataclass, replace

import numpy as np

from reportgen.evaluation.details import BinaryDetail, Detail
from reportgen.metrics import intervals, significance
from reportgen.record.estimates import WHOLE, Choice, Estimate, Key, Profile, Scope, known
from reportgen.record.history import Run
from reportgen.record.lookup import Estimates, standard_error


@dataclass(frozen=True)
class Change:
    """Now minus then. The two runs are taken as independent samples."""

    now: Estimate
    then: Estimate
    difference: float | None
    lower: float | None
    upper: float | None
    p_value: float | None = None
    p_adjusted: float | None = None  # over the model's figures that are followed from run to run

    @property
    def shown(self) -> bool:
        return self.lower is not None and self.upper is not None and not self.lower <= 0 <= self.upper


@dataclass(frozen=True)
class Drift:
    of: str
    psi: float
    noise: float


def change(now: Estimate, then: Estimate, level: float, then_level: float) -> Change:
    if now.value is None or then.value is None:
        return Change(now, then, None, None, None)
    difference, z = now.value - then.value, intervals.critical_value(level)
    # Newcombe's square-and-add, which respects lopsided intervals.
    below, above = (
        math.hypot(standard_error(now, level, side), standard_error(then, then_level, -side))
        for side in (-1, 1)
    )
    p_value = known(significance.two_sided(difference, below if difference > 0 else above))
    return Change(
        now, then, difference, known(difference - z * below), known(difference + z * above), p_value
    )


def choice_in(run: Run, model: str, use_case: str | None) -> Choice | None:
    return next((c for c in run.use_cases if (c.model, c.name) == (model, use_case)), None)


def counterpart(
    run: Run, model: str | None, key: Key, use_case: str | None, scope: Scope = WHOLE
) -> Estimate | None:
    """The same figure in an earlier run. A use case's is at the threshold that it had then."""
    if model and key.threshold is not None and (choice := choice_in(run, model, use_case)):
        key = key._replace(threshold=choice.nearest)
    return run.estimates.get(model, key, scope)


def earlier(run: Run, model: Detail, now: Estimate) -> Estimate | None:
    """For a headline figure of the model under review, or one of the data."""
    then = run.profile(model.name, under_review=True)
    if now.model is None or then is None:
        return run.estimates.get(None, now.key)
    use_case = model.choices[0].name if isinstance(model, BinaryDetail) and model.choices else None
    return counterpart(run, then.name, now.key, use_case)


def changes_since(run: Run, model: Detail, estimates: Estimates, level: float) -> list[Change]:
    figures = [estimates[model.name, key] for key in dict.fromkeys([*model.headline, *model.watched])]
    figures += filter(None, (estimates.get(None, Key(name)) for name in ("prevalence", "rows_used")))
    pairs = ((now, earlier(run, model, now)) for now in figures)
    found = [change(now, then, level, run.provenance.level) for now, then in pairs if then]
    adjusted = significance.holm([c.p_value if c.now.model else None for c in found])
    return [replace(c, p_adjusted=known(p)) for c, p in zip(found, adjusted, strict=True)]


def profile(model: Detail, effective_rows: float) -> Profile:
    """Deciles, or each value where there are few. Each bin ends at one of the values."""
    values = model.outputs.values
    few = len(values) <= 10 or model.outputs_are == "predicted classes"
    tops = values if few else np.unique(model.outputs.quantiles(np.arange(1, 10) / 10))
    edges = np.nextafter(tops, np.inf)
    shares = model.outputs.shares(edges).tolist()
    return Profile(model.name, model.threshold, model.outputs_are, edges.tolist(), shares, effective_rows)


def drift_since(run: Run, model: Detail, effective_rows: float, level: float) -> Drift | None:
    then = run.profile(model.name, under_review=True)
    if then is None or then.profiled != model.outputs_are or len(then.shares) != len(then.edges) + 1:
        return None
    now, sizes = model.outputs.shares(np.array(then.edges)), (max(then.effective_rows, 1), effective_rows)
    return Drift(then.profiled, *significance.stability_index(np.array(then.shares), now, sizes, level))
