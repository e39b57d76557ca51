"""Metrics of the data, whatever the model."""

import math

from reportgen.arrays import Floats
from reportgen.dataset.rows import RowCounts
from reportgen.metrics.metric import metric, proportion
from reportgen.summaries.counts import Classes


@proportion("Prevalence", "(TP + FN) / N", better=None)
def prevalence(classes: Classes) -> tuple[Floats, Floats]:
    """The share of rows in the class."""
    return classes.mass[..., -1], classes.total


@proportion("Null error rate", "1 − share of the largest class", better=None, all_classes=True)
def null_error_rate(classes: Classes) -> tuple[Floats, Floats]:
    """How often always answering the largest class is wrong."""
    return classes.total - classes.mass.max(-1), classes.total


@metric("Rows used", "N", better=None, range=(0, math.inf), style="count")
def rows_used(rows: RowCounts) -> float:
    """The rows that the figures rest on."""
    return rows.used


@metric(
    "Excluded rate",
    "excluded / (used + excluded)",
    better="lower",
    style="percent",
    by_group="never",
)
def excluded_rate(rows: RowCounts) -> float:
    """The share of rows left out for a missing value."""
    return rows.excluded / (rows.used + rows.excluded)
