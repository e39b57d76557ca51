"""The regression task: from moments to readings, and what its charts draw."""

from collections.abc import Iterator

import numpy as np

from reportgen.arrays import Floats
from reportgen.evaluation.details import Cloud, Curve, RegressionDetail
from reportgen.evaluation.evaluator import Evaluator, ScopeMeasurements
from reportgen.evaluation.measurements import Resampled
from reportgen.evaluation.scopes import Scopes
from reportgen.metrics import intervals
from reportgen.metrics.bootstrap import BucketDraws
from reportgen.metrics.metric import evaluated
from reportgen.record.estimates import Key, known
from reportgen.summaries.distribution import CELLS, Distribution
from reportgen.summaries.moments import Moments
from reportgen.summaries.weights import Size
from reportgen.tasks.regression import passes

_MOST_POINTS = 1500


def _span(*columns: Distribution) -> tuple[float, float]:
    low, high = min(float(c.values[0]) for c in columns), max(float(c.values[-1]) for c in columns)
    margin = 0.03 * (high - low) or max(abs(low), 1) / 10
    return low - margin, high + margin


class Regression(Evaluator):
    families = (Moments,)

    def measure(self, scopes: Scopes) -> Iterator[ScopeMeasurements]:
        limit = (CELLS if scopes.whole else CELLS // 16) if self.bounded else None
        summaries = scopes.aggregate(passes.summarize, [(limit, scopes.whole)] * len(scopes.names))
        plans = [self._plan(summary) for summary in summaries]
        for summary, plan, (joint, draws) in zip(
            summaries, plans, scopes.aggregate_buckets(passes.tally, plans), strict=True
        ):
            models = []
            for buckets in joint.moments:
                exact = buckets.each(np.sum)
                drawn = buckets.each(draws) if draws else None
                models.append(self.read_all(Resampled(exact, exact, drawn, drawn), scopes))
            details = tuple(
                self._detail(index, summary, plan, joint, draws) for index in range(len(plan.frames))
            )
            size = Size.of(*summary.mass)
            yield ScopeMeasurements(summary.rows, size, {}, models, joint.agreements, details=details)

    def _plan(self, summary: passes.Summary) -> passes.Plan:
        bands = 12 if summary.rows >= 600 else 6 if summary.rows >= 120 else 3
        frames = [
            passes.Frame(
                _span(summary.truth, prediction),
                _span(prediction),
                _span(error, Distribution(np.zeros(1), np.ones(1))),
                prediction.quantiles(np.arange(1, bands) / bands),
                with_points=self.facts.lines <= _MOST_POINTS,
            )
            for prediction, error in zip(summary.predictions, summary.errors, strict=False)
        ]
        medians = [(summary.truth.median, prediction.median) for prediction in summary.predictions]
        return passes.Plan(medians, frames, list(self.matches()))

    def _detail(
        self,
        index: int,
        summary: passes.Summary,
        plan: passes.Plan,
        joint: passes.Tally,
        draws: BucketDraws | None,
    ) -> RegressionDetail:
        frame, picture, errors = plan.frames[index], joint.pictures[index], summary.errors[index]
        level, bands = self.config.intervals.level, picture.bands.sum(0)
        filled = bands[0] > 0
        centre, mean_error, _ = bands[1:, filled] / bands[0, filled]
        low, high = _mae_in_end_thirds(bands)
        growth = None if draws is None else np.subtract(*_mae_in_end_thirds(draws(picture.bands)))
        lower, upper = intervals.percentile(growth, level)
        points = np.array(sorted(picture.points)).T if picture.points else None
        worst_rows, worst_share = _worst(
            errors, summary.rows, float(joint.moments[index].error_squared.sum())
        )
        return RegressionDetail(
            self.facts.models[index],
            (
                Curve("mean_error", centre, mean_error),
                _histogram("errors", errors),
                _histogram("truth", summary.truth),
            ),
            summary.predictions[index],
            "predictions",
            headline=(Key("rmse"), Key("mae"), Key("r2"), Key("bias")),
            watched=(Key("rmse"), Key("mae"), Key("bias")),
            observed=Cloud(frame.both, frame.both, None if points is None else points[:2], picture.observed),
            residuals=Cloud(
                frame.prediction, frame.error, None if points is None else points[::2], picture.residuals
            ),
            truth_quantiles=tuple(summary.truth.quantiles(np.linspace(0, 1, 5))),
            error_range=tuple(errors.quantiles(np.array([0.05, 0.95]))),
            low_mae=known(low),
            high_mae=known(high),
            growth_shown=lower > 0 or upper < 0,
            worst_rows=worst_rows,
            worst_share=worst_share,
        )


def _mae_in_end_thirds(bands: Floats) -> tuple[Floats, Floats]:
    thirds = bands.reshape(*bands.shape[:-1], 3, -1).sum(-1)
    mae = evaluated(lambda sums: sums[..., 3, :] / sums[..., 0, :], thirds)
    return mae[..., 0], mae[..., 2]


def _histogram(name: str, column: Distribution) -> Curve:
    """Each bin's left edge and share, then the last edge."""
    edges = np.linspace(*_span(column), int(np.clip(2 * len(column.values) ** 0.45, 10, 60)))
    return Curve(name, edges, np.append(column.shares(edges[1:-1]), np.nan))


def _worst(errors: Distribution, rows: int, squared_error: float) -> tuple[float, float]:
    """Found by what the other rows leave of the exact total, since a sketch can miss an outlier."""
    share = max(1, rows // 100) / rows
    sizes = Distribution.of(np.abs(errors.values), errors.mass)
    ordinary = np.diff(np.minimum(np.cumsum(sizes.mass), (1 - share) * sizes.mass.sum()), prepend=0)
    return share, max(0.0, 1 - float(ordinary @ sizes.values**2) / squared_error) if squared_error else 0.0
