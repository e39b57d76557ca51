"""What the report draws and says of a regression model, beyond its metrics."""

from dataclasses import dataclass

from reportgen.evaluation.details import Cloud, Detail


@dataclass(frozen=True)
class RegressionDetail(Detail):
    observed: Cloud  # the truth against the prediction
    residuals: Cloud  # the error against the prediction
    truth_quantiles: tuple[float, ...]  # the lowest, the quartiles and the highest
    error_range: tuple[float, float]  # the middle 90%
    low_mae: float | None  # in the lowest third of the predictions
    high_mae: float | None
    growth_shown: bool  # the interval of their difference excludes 0
    worst_count: int  # the rows with the largest errors: 1% of them, and at least one
    worst_rows: float  # their share of the rows
    worst_share: float  # their share of the squared error
