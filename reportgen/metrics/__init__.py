"""Every formula, once. Importing a family registers its metrics."""

from reportgen.metrics import calibration, confusion, data, losses, ranking, regression
from reportgen.metrics.registry import METRICS, Metric, family

__all__ = [
    "METRICS",
    "Metric",
    "calibration",
    "confusion",
    "data",
    "family",
    "losses",
    "ranking",
    "regression",
]
