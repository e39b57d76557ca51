"""Metrics of a use case's costs and value."""

import math

from reportgen.arrays import Floats
from reportgen.config import UseCase
from reportgen.metrics.metric import Metric, metric, proportion
from reportgen.summaries.stakes import Stakes


@metric(
    "Total cost",
    "Σ cost of each FP and FN",
    better="lower",
    range=(0, math.inf),
    style="amount",
    is_total=True,
)
def total_cost(s: Stakes) -> Floats:
    """What a use case's false alarms and misses cost in all."""
    return s.cost


@proportion(
    "Value found",
    "value of TP / value of (TP + FN)",
    undefined="the positive rows have no value",
    fewest_positives=10,
)
def value_found(s: Stakes) -> tuple[Floats, Floats]:
    """The share of the positive rows' value that a use case flags."""
    return s.value_flagged, s.value_flagged + s.value_missed


# The key that a use case must have, to have each metric.
SETTINGS = {total_cost.name: "costs", value_found.name: "value"}


def has_setting_for(metric: Metric, use_case: UseCase) -> bool:
    """Whether the use case gives what one of these metrics reads."""
    return metric.name in SETTINGS and getattr(use_case, SETTINGS[metric.name]) is not None
