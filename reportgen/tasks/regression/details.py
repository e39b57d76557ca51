"""What the report draws and says of a regression model, beyond its metrics."""

from dataclasses import dataclass

from reportgen.evaluation.details import Cloud, Detail
from reportgen.summaries.distribution import Distribution
from reportgen.tasks.regression.outliers import Outliers
from reportgen.tasks.regression.shape import Bend, FittedLine


@dataclass(frozen=True)
class RegressionDetail(Detail):
    truth: Distribution
    errors: Distribution
    observed: Cloud  # the truth against the prediction
    residuals: Cloud  # the error against the prediction
    truth_quantiles: tuple[float, ...]  # the lowest, the quartiles and the highest
    error_range: tuple[float, float]  # the middle 90%
    line: FittedLine
    bend: Bend | None  # None where the predictions take too few values to show one
    low_mae: float | None  # in the lowest third of the predictions
    high_mae: float | None
    growth_shown: bool  # the interval of their difference excludes 0
    worst_count: int  # the rows with the largest errors: 1% of them, and at least one
    worst_share: float  # their share of the squared error
    outliers: Outliers | None
