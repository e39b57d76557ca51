"""How groups stand, where the truth is a number."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Floats
from reportgen.evaluation.evaluation import Evaluation
from reportgen.evaluation.groups import LEAST_GROWTH
from reportgen.evaluation.outcomes import AmountOutcomes
from reportgen.evaluation.standings.records import (
    BiasGap,
    SkillGap,
    SkillWithin,
    Standings,
    error_of_others,
    mean_of_others,
)
from reportgen.metrics import Metric
from reportgen.metrics.regression import bias, mae, rmse
from reportgen.record.estimates import WHOLE, Estimate, Key, Scope
from reportgen.record.lookup import standard_error

# A bias matters from the smaller of these.
_LEAST_OF_SPREAD = 0.2  # of the errors' standard deviation
_LEAST_OF_MEAN = 0.15  # of the mean prediction, where none is negative
_LEAST_CORRELATION = 0.1
_ROUNDING = 1e-9  # of the size of the predictions


def of_amounts(evaluation: Evaluation, outcomes: Mapping[Scope, AmountOutcomes]) -> Standings:
    """Skill is the MAE that is left once a group's bias is taken out."""
    groups = _Groups(evaluation, list(outcomes), list(outcomes.values()))
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return Standings(
            skill=list(_skill_gaps(groups)), bias=list(_bias_gaps(groups)), within=_within(groups)
        )


@dataclass(frozen=True)
class _Groups:
    """The groups' figures, as arrays."""

    evaluation: Evaluation
    scopes: Sequence[Scope]
    outcomes: Sequence[AmountOutcomes]

    def estimates(self, metric: Metric) -> list[Estimate]:
        model, key = self.evaluation.model.name, Key(metric.name)
        return [one for scope in self.scopes if (one := self.evaluation.estimates.get(model, key, scope))]

    def values(self, metric: Metric) -> Floats:
        return np.array([one.value for one in self.estimates(metric)], float)

    def errors(self, metric: Metric, *, scale: Floats) -> Floats:
        """Standard errors, no smaller than the whole data's would be at this size and scale of errors.

        A small group's own are too small just when it has missed the rare large errors.
        """
        level = self.evaluation.level
        own = np.array([standard_error(one, level) for one in self.estimates(metric)])
        overall_scale = np.sqrt(np.average(scale**2, weights=self.mass))
        overall = standard_error(self.evaluation.estimate(metric.name), level)
        borrowed = overall * scale / overall_scale * np.sqrt(self.rows.sum() / self.rows)
        errors: Floats = np.fmax(own, borrowed)
        return errors

    @cached_property
    def rows(self) -> Floats:
        return np.array([self.evaluation.sizes[scope].rows for scope in self.scopes])

    @cached_property
    def mass(self) -> Floats:
        return np.array([one.moments.mass for one in self.outcomes])

    @cached_property
    def means(self) -> Floats:
        return np.array([one.mean for one in self.outcomes])

    @cached_property
    def variances(self) -> Floats:
        """Of the predictions."""
        return np.array([one.moments.prediction_variance for one in self.outcomes])

    @cached_property
    def spreads(self) -> Floats:
        """The standard deviations of the errors. What rounding could make stands in for 0."""
        floor = _ROUNDING * np.array([one.mean_size for one in self.outcomes])
        spreads: Floats = np.sqrt(np.maximum(self.values(rmse) ** 2 - self.values(bias) ** 2, floor**2))
        return spreads

    @cached_property
    def slopes(self) -> Floats:
        """Of the truth on the prediction; 1 where the prediction is constant."""
        covariances = np.array([one.moments.covariance for one in self.outcomes])
        return np.where(self.variances > 0, covariances / self.variances, 1)

    @cached_property
    def slope_errors(self) -> Floats:
        classical = self.spreads / np.sqrt(self.rows * self.variances)
        errors = np.fmax([one.slope_error for one in self.outcomes], classical)
        return np.where(self.variances > 0, errors, 0)

    @cached_property
    def lowest(self) -> float:
        return min(one.lowest for one in self.outcomes)

    def by_record_elsewhere(self, errors: Floats) -> Floats:
        """(groups, accounts): what the other groups' errors would be at each group's predictions.

        Under a sound model, errors may be constant, or grow with the prediction's root (as counts do), with
        the prediction, or with its height above the lowest. Each is one account.
        """
        growths = [
            np.ones_like(errors),
            np.array([one.mean_root for one in self.outcomes]),
            np.array([one.mean_size for one in self.outcomes]),
            self.means - min(self.lowest, 0),
        ]
        elsewhere = mean_of_others(errors, self.mass)
        accounts = np.array([elsewhere * growth / mean_of_others(growth, self.mass) for growth in growths]).T
        return np.where(np.isfinite(accounts) & (accounts > 0), accounts, elsewhere[:, np.newaxis])


def _skill_gaps(groups: _Groups) -> Iterator[SkillGap]:
    raw = groups.values(mae)
    unbiased = np.nan_to_num(raw * np.minimum(1, groups.spreads / groups.values(rmse)))
    accounts = groups.by_record_elsewhere(unbiased)
    errors = groups.errors(mae, scale=raw)
    others = mean_of_others(raw, groups.mass)
    relative_errors = np.hypot(errors / raw, error_of_others(errors, groups.mass) / others)
    # Bias is taken out on both sides, but a group is not weak unless its MAE as it stands is the larger.
    sizes = np.log(np.column_stack([raw / others, unbiased[:, np.newaxis] / accounts]))
    for index, estimate in enumerate(groups.estimates(mae)):
        if (
            np.isfinite(sizes[index]).all()
            and unbiased[index] > 2 * _ROUNDING * groups.outcomes[index].mean_size
        ):
            yield SkillGap(
                estimate=estimate,
                size=float(sizes[index].min()),
                error=float(relative_errors[index]),
                margin=math.log1p(LEAST_GROWTH),
                others=float(others[index]),
                expected=float(max(others[index], accounts[index].max())),
                by_account=sizes[index].tolist(),
                relative=True,
            )


def _bias_gaps(groups: _Groups) -> Iterator[BiasGap]:
    """An analysis of covariance: the groups' mean errors, less what the size of the prediction explains."""
    own = groups.values(bias)
    likely_spreads = np.maximum(groups.spreads, groups.by_record_elsewhere(groups.spreads).min(1))
    errors = groups.errors(bias, scale=likely_spreads)
    terms, coefficients, covariance = _error_curve(groups)
    apart = terms - np.array([mean_of_others(term, groups.mass) for term in terms.T]).T
    sizes = own - mean_of_others(own, groups.mass) - apart @ coefficients
    curve_variance = np.abs(np.einsum("gi,ij,gj->g", apart, covariance, apart))
    size_errors = np.sqrt(errors**2 + error_of_others(errors, groups.mass) ** 2 + curve_variance)
    margins = _LEAST_OF_SPREAD * groups.spreads
    if groups.lowest >= 0:
        margins = np.where(groups.means > 0, np.minimum(margins, _LEAST_OF_MEAN * groups.means), margins)
    for index, estimate in enumerate(groups.estimates(bias)):
        if margins[index] > 0:
            yield BiasGap(
                estimate=estimate,
                size=float(sizes[index]),
                error=float(size_errors[index]),
                margin=float(margins[index]),
                own=float(own[index]),
                own_error=float(errors[index]),
                slope=float(groups.slopes[index]),
                observed=float(groups.means[index] - own[index]),
                predicted=float(groups.means[index]),
                correction=-float(own[index]),
            )


def _error_curve(groups: _Groups) -> tuple[Floats, Floats, Floats]:
    """How the error moves with the prediction inside the groups: each group's terms, their coefficients, and
    the covariance of those. It is a line, or a parabola where the groups' slopes show one.
    """
    centred = groups.means - np.average(groups.means, weights=groups.mass)
    unit = np.sqrt(np.average(centred**2 + groups.variances, weights=groups.mass)) or 1.0
    terms = np.column_stack([centred, (centred**2 + groups.variances) / unit])
    gradients = np.column_stack([np.ones_like(centred), 2 * centred / unit])
    weights = groups.mass * groups.variances

    def fitted(count: int) -> tuple[Floats, Floats, Floats]:
        weighted = gradients[:, :count].T * weights
        influence = np.linalg.pinv(np.nan_to_num(weighted @ gradients[:, :count])) @ weighted
        scaled = influence * groups.slope_errors
        return terms[:, :count], influence @ (1 - groups.slopes), scaled @ scaled.T

    _, (_, bend), covariance = parabola = fitted(2)
    return parabola if bend**2 > 4 * covariance[1, 1] else fitted(1)


def _within(groups: _Groups) -> SkillWithin | None:
    whole = groups.evaluation.outcomes[WHOLE]
    assert isinstance(whole, AmountOutcomes)
    pooled = whole.moments
    weights = groups.mass * groups.variances
    truth_scatter = float(groups.mass @ [one.moments.truth_variance for one in groups.outcomes])
    if not weights.sum() > 0 or not truth_scatter > 0:
        return None
    shares = weights / weights.sum()
    per_slope = math.sqrt(weights.sum() / truth_scatter)  # turns a slope within groups into a correlation
    return SkillWithin(
        value=per_slope * float(shares @ groups.slopes),
        error=per_slope * float(np.linalg.norm(shares * groups.slope_errors)),
        pooled=float(pooled.covariance / np.sqrt(pooled.truth_variance * pooled.prediction_variance)),
        expected=min(1.0, per_slope * float(pooled.covariance / pooled.prediction_variance)),
        chance=0.0,
        margin=_LEAST_CORRELATION,
    )
