"""Does quality move one way, over the periods of this data or over the runs of its series?"""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from reportgen.arrays import Floats
from reportgen.dataset.rows import MISSING, OTHER
from reportgen.evaluation.changes import earlier, run_names
from reportgen.evaluation.evaluation import Evaluation
from reportgen.evaluation.groups import worsening
from reportgen.evaluation.standings.records import BiasGap, Gap, SkillGap, Standings
from reportgen.evaluation.trends import FEWEST_STEPS, slope
from reportgen.record.lookup import standard_error
from reportgen.review.answers.groups import Trend

AnyGap = TypeVar("AnyGap", bound=Gap)

LEAST_CHANGE = 0.4  # between runs, as a share of the least worsening that matters in a group
_STEADY = 0.02  # the p-value against the scatter about the line
_RECENT_RUNS = 10
_SHARE_OF_ALARMS = 0.02  # of the run's rate of false alarms, for each span of runs


def _change(values: Floats, errors: Floats, alpha: float) -> float:
    """From the first step to the last, or 0 where no trend is shown."""
    line = slope(values, errors)
    return line.change if line and line.p_value < alpha and line.p_steady < _STEADY else 0.0


def over_periods(evaluation: Evaluation, stood: Standings, alpha: float) -> Trend | None:
    """A loss of skill goes before a growing bias, and that before any gain."""
    skill, bias = _dated(stood.skill), _dated(stood.bias)
    trends = [_of_skill(evaluation, skill, alpha), _of_bias(evaluation, bias, alpha)]
    return min(filter(None, trends), key=lambda trend: not trend.worsens, default=None)


def _dated(gaps: Sequence[AnyGap]) -> list[AnyGap]:
    return [gap for gap in gaps if gap.scope.group not in (OTHER, MISSING) and gap.error > 0]


def _rows(evaluation: Evaluation, gaps: Sequence[Gap]) -> Floats:
    return np.array([evaluation.sizes[gap.scope].rows for gap in gaps])


def _least_change(gaps: Sequence[Gap], rows: Floats, accounts: Floats, alpha: float) -> float:
    """The change that every account shows, where it matters; else 0. Accounts are (periods, accounts)."""
    if len(gaps) < FEWEST_STEPS:
        return 0.0
    # Periods weigh by their rows, since a period's own error moves with its value.
    errors = np.sqrt(np.mean(np.array([gap.error for gap in gaps]) ** 2 * rows) / rows)
    changes = [_change(account, errors, alpha) for account in accounts.T]
    least = min(changes, key=abs)
    agree = min(changes) * max(changes) > 0
    return least if agree and abs(least) >= np.median([gap.margin for gap in gaps]) else 0.0


def _thirds(values: Sequence[float | None], weights: Floats) -> tuple[float, float]:
    """The means of the first third and of the last."""
    third, numbers = _third(len(values)), np.array(values, float)
    early = np.average(numbers[:third], weights=weights[:third])
    return float(early), float(np.average(numbers[-third:], weights=weights[-third:]))


def _third(steps: int) -> int:
    return max(1, steps // 3)


def _of_skill(evaluation: Evaluation, gaps: Sequence[SkillGap], alpha: float) -> Trend | None:
    rows = _rows(evaluation, gaps)
    loss = _least_change(gaps, rows, np.array([gap.by_account for gap in gaps]), alpha)
    if not loss:
        return None
    early, late = _thirds([gap.estimate.value for gap in gaps], rows)
    return _trend(gaps, early=early, late=late, worsens=loss > 0)


def _of_bias(evaluation: Evaluation, gaps: Sequence[BiasGap], alpha: float) -> Trend | None:
    rows = _rows(evaluation, gaps)
    if not _least_change(gaps, rows, np.array([[gap.size, gap.own] for gap in gaps]), alpha):
        return None
    _, own = _thirds([gap.own for gap in gaps], rows)
    _, margin = _thirds([gap.margin for gap in gaps], rows)
    early, late = _thirds([gap.estimate.value or 0.0 for gap in gaps], rows)
    correction = math.exp(-own) if gaps[0].in_odds else -own
    return _trend(gaps, early=early, late=late, worsens=abs(own) >= margin / 2, correction=correction)


def _trend(
    gaps: Sequence[Gap], *, early: float, late: float, worsens: bool, correction: float | None = None
) -> Trend:
    return Trend(
        figure=gaps[-1].estimate,
        steps=[gap.scope.group or "" for gap in gaps],
        early=early,
        late=late,
        third=_third(len(gaps)),
        worsens=worsens,
        correction=correction,
    )


def over_runs(evaluation: Evaluation) -> Trend | None:
    """Of the foremost metric: in the recent runs or, failing that, in all that the history gives."""
    runs, config = evaluation.history.runs, evaluation.config
    if len(runs) + 1 < FEWEST_STEPS:
        return None
    now = evaluation.estimates[evaluation.model.name, evaluation.model.watched[0]]
    estimates = [*(earlier(run, now, config) for run in runs), now]
    levels = [*(run.results.provenance.level for run in runs), evaluation.level]
    names = [*run_names([run.results.provenance.created for run in runs]), "this run"]
    steps = [
        (name, found.value, standard_error(found, level))
        for name, found, level in zip(names, estimates, levels, strict=True)
        if found and found.value is not None and found.lower is not None
    ]
    metric, alpha = evaluation.metrics[now.metric], _SHARE_OF_ALARMS * (1 - evaluation.level)
    if len(steps) < FEWEST_STEPS or now.lower is None:
        return None
    for span in (steps[-_RECENT_RUNS:], steps):
        values, errors = np.array([step[1:] for step in span]).T
        change = _change(values, errors, alpha)
        early, late = _thirds(values.tolist(), np.ones(len(span)))
        size = worsening(metric, early + change, early)
        if abs(size) >= LEAST_CHANGE and change * (late - early) > 0:
            return Trend(
                figure=now,
                steps=[name for name, _, _ in span],
                early=early,
                late=late,
                third=_third(len(span)),
                worsens=size > 0,
            )
    return None
