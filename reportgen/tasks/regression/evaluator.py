"""The regression task: from moments to measurements, and what its charts draw."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from reportgen.arrays import Floats
from reportgen.evaluation.comparisons import Contrasts, Pairing
from reportgen.evaluation.details import Cloud, Curve
from reportgen.evaluation.evaluator import Evaluator, ScopeMeasurements
from reportgen.evaluation.outcomes import AmountOutcomes
from reportgen.evaluation.resampled import Resampled
from reportgen.evaluation.scopes import Summarizer
from reportgen.metrics import intervals
from reportgen.metrics.bootstrap import BucketDraws
from reportgen.metrics.metric import evaluated
from reportgen.record.estimates import WHOLE, Key, Scope, known
from reportgen.summaries.distribution import CELLS, Distribution
from reportgen.summaries.moments import Moments
from reportgen.summaries.weights import Size
from reportgen.tasks.regression import passes
from reportgen.tasks.regression.data import RegressionRows
from reportgen.tasks.regression.details import RegressionDetail
from reportgen.tasks.regression.outliers import Outliers, error_sizes, find_cut
from reportgen.tasks.regression.row_errors import RegressionErrors
from reportgen.tasks.regression.shape import find_bend, fit_line

_MOST_POINTS = 1500
_GROUP_THINNING = 16  # a group's bounded distribution keeps this many times fewer values
_ZERO = Distribution(values=np.zeros(1), mass=np.ones(1))


class Regression(Evaluator[RegressionRows]):
    families = (Moments,)
    row_errors = RegressionErrors

    @classmethod
    def numbers(cls, predictions: Floats) -> Floats:
        return predictions

    def measure(self) -> Iterator[ScopeMeasurements]:
        columns = self.dataset.aggregate(self.scopes.each({s: self._first_pass(s) for s in self.scopes}))
        sizes = [error_sizes(errors) for errors in columns[WHOLE].errors]
        plans = {scope: self._plan(columns[scope], sizes) for scope in self.scopes}
        tallying = {scope: partial(passes.tally, plan=plan) for scope, plan in plans.items()}
        tallies = self.dataset.aggregate(self.scopes.each_in_buckets(tallying))
        for scope in self.scopes:
            tally, draws = tallies[scope].sums, self.draws(tallies[scope].mass)
            mass, squares = columns[scope].totals
            moments = [_resampled(buckets, draws) for buckets in tally.moments]
            details = [
                self._detail(
                    index,
                    columns=columns[scope],
                    sizes=sizes[index],
                    ranges=ranges,
                    sums=tally.charts[index],
                    moments=moments[index],
                    draws=draws,
                )
                for index, ranges in enumerate(plans[scope].charts)
            ]
            yield ScopeMeasurements(
                scope=scope,
                census=columns[scope].census,
                size=Size.of(mass, squares),
                data={},
                models=[self.measure_family(scope, sums) for sums in moments],
                contrasts=Contrasts(who_is_right=tally.who_is_right),
                details=tuple(details),
                outcomes=AmountOutcomes.of(moments[0], columns[scope].predictions[0]),
            )

    def _first_pass(self, scope: Scope) -> Summarizer[RegressionRows, passes.Distributions]:
        limit = None
        if self.bounded:
            limit = CELLS if scope == WHOLE else CELLS // _GROUP_THINNING
        return partial(passes.distributions, limit=limit, with_errors=scope == WHOLE)

    def _plan(self, columns: passes.Distributions, sizes: Sequence[Distribution]) -> passes.TallyPlan:
        bands = _band_count(columns.census.rows)
        charts = [
            passes.ChartRanges(
                both=_span(columns.truth, prediction),
                prediction=_span(prediction),
                error=_span(error, _ZERO),
                band_edges=prediction.quantiles(np.arange(1, bands) / bands),
                with_points=self.facts.lines <= _MOST_POINTS,
                outlier_cut=find_cut(size, columns.census.rows),
            )
            for prediction, error, size in zip(columns.predictions, columns.errors, sizes, strict=False)
        ]
        return passes.TallyPlan(
            medians=[(columns.truth.median, prediction.median) for prediction in columns.predictions],
            charts=charts,
            pairings=[Pairing(model, versus) for model, versus in self.wanted.pairs],
        )

    def _detail(
        self,
        index: int,
        *,
        columns: passes.Distributions,
        sizes: Distribution,
        ranges: passes.ChartRanges,
        sums: passes.ChartSums,
        moments: Resampled[Moments],
        draws: BucketDraws | None,
    ) -> RegressionDetail:
        errors, rows, level = columns.errors[index], columns.census.rows, self.config.intervals.level
        bands = sums.bands.sum(0)
        low_mae, high_mae = _mae_in_end_thirds(bands)
        drawn_bands = draws(sums.bands) if draws else None
        growth = None if drawn_bands is None else np.subtract(*_mae_in_end_thirds(drawn_bands))
        lower, upper = intervals.percentile(growth, level)
        observed = residuals = None
        if sums.points:
            prediction, truth, error = np.array(sorted(sums.points)).T
            observed, residuals = np.array([prediction, truth]), np.array([prediction, error])
        worst_count = max(1, rows // 100)
        squared_error = float(moments.exact.error_squared)
        outliers = None
        if sums.split and ranges.outlier_cut is not None:
            outliers = Outliers.of(sums.split, ranges.outlier_cut, moments.exact, columns.truth)
        return RegressionDetail(
            facts=self.facts.models[index],
            curves=(_mean_errors(bands), _histogram("errors", errors), _histogram("truth", columns.truth)),
            outputs=columns.predictions[index],
            outputs_are="predictions",
            headline=(Key("rmse"), Key("mae"), Key("r2"), Key("bias")),
            watched=(Key("rmse"), Key("mae"), Key("bias")),
            truth=columns.truth,
            errors=errors,
            observed=Cloud(x_range=ranges.both, y_range=ranges.both, points=observed, density=sums.observed),
            residuals=Cloud(
                x_range=ranges.prediction, y_range=ranges.error, points=residuals, density=sums.residuals
            ),
            truth_quantiles=tuple(columns.truth.quantiles(np.linspace(0, 1, 5))),
            error_range=tuple(errors.quantiles(np.array([0.05, 0.95]))),
            line=fit_line(moments, bands, columns.predictions[index], rows=rows, level=level),
            bend=find_bend(bands, drawn_bands, squared_error),
            low_mae=known(low_mae),
            high_mae=known(high_mae),
            growth_shown=lower > 0 or upper < 0,
            worst_count=worst_count,
            worst_share=_share_of_squared_error(sizes, worst_count / rows, squared_error),
            outliers=outliers,
        )


def _resampled(buckets: Moments, draws: BucketDraws | None) -> Resampled[Moments]:
    exact = buckets.each(np.sum)
    replicates = buckets.each(draws) if draws else None
    return Resampled(exact=exact, coarse=exact, replicates=replicates, paired=replicates)


def _band_count(rows: int) -> int:
    """How many bands of the prediction to follow the error over. They must divide into thirds."""
    if rows >= 600:
        return 12
    return 6 if rows >= 120 else 3


def _span(*columns: Distribution) -> tuple[float, float]:
    """A range that holds all their values, with a margin."""
    low = min(float(column.values[0]) for column in columns)
    high = max(float(column.values[-1]) for column in columns)
    margin = 0.03 * (high - low) or max(abs(low), 1) / 10
    return low - margin, high + margin


def _mean_errors(bands: Floats) -> Curve:
    mass, prediction, error, _ = bands[:, bands[0] > 0]
    return Curve("mean_error", prediction / mass, error / mass)


def _mae_in_end_thirds(bands: Floats) -> tuple[Floats, Floats]:
    thirds = bands.reshape(*bands.shape[:-1], 3, -1).sum(-1)
    mass, _, _, absolute_error = np.moveaxis(thirds, -2, 0)
    mae = evaluated(lambda total: total / mass, absolute_error)
    return mae[..., 0], mae[..., 2]


def _histogram(name: str, column: Distribution) -> Curve:
    """Each bin's left edge and share, then the last edge."""
    count = int(np.clip(2 * len(column.values) ** 0.45, 10, 60))
    edges = np.linspace(*_span(column), count)
    return Curve(name, edges, np.append(column.shares(edges[1:-1]), np.nan))


def _share_of_squared_error(sizes: Distribution, worst: float, squared_error: float) -> float:
    """That of the worst share of the rows: what the others leave, since a sketch can miss an outlier."""
    if not squared_error:
        return 0.0
    others = np.diff(np.minimum(np.cumsum(sizes.mass), (1 - worst) * sizes.mass.sum()), prepend=0)
    return max(0.0, 1 - float(others @ sizes.values**2) / squared_error)
