"""Proper scoring rules. The baseline gives every row the classes' shares as its probabilities."""

import math

from reportgen.arrays import Floats
from reportgen.metrics.metric import metric
from reportgen.summaries.probabilities import Losses, surprise


def _shares(losses: Losses) -> Floats:
    shares: Floats = losses.classes / losses.classes.sum(-1, keepdims=True)
    return shares


def _constant_brier(losses: Losses) -> Floats:
    every_class: Floats = (_shares(losses) * (1 - _shares(losses))).sum(-1)
    return every_class if losses.every_class else every_class / 2


@metric(
    "Brier score",
    "mean of (probability − outcome)²",
    better="lower",
    range=(0, 2),
    baseline=_constant_brier,
    rests_on=lambda losses: (losses.classes.sum(-1),),
)
def brier(losses: Losses) -> Floats:
    """The squared error of the probabilities; with several classes, summed over them."""
    mean: Floats = losses.squared / losses.classes.sum(-1)
    return mean


@metric(
    "Log loss",
    "mean of −ln(probability of the truth)",
    better="lower",
    range=(0, math.inf),
    baseline=lambda losses: (_shares(losses) * surprise(_shares(losses))).sum(-1),
)
def log_loss(losses: Losses) -> Floats:
    """An error of the probabilities that punishes confident mistakes hardest."""
    mean: Floats = losses.log / losses.classes.sum(-1)
    return mean
