"""Over which thresholds the model's net benefit beats flagging everybody and flagging nobody."""

import numpy as np

from reportgen.evaluation.details import Curve

_LEAST_LEAD = 0.01  # as a share of the greatest benefit


def greatest_benefit(model: Curve, everybody: Curve) -> float:
    """The highest point of either decision curve, kept above 0 so that it can serve as a scale."""
    return float(max(model.y.max(), everybody.y.max(), 1e-9))


def span_ahead(model: Curve, everybody: Curve) -> tuple[float, float] | None:
    """The first and last threshold of the longest stretch in which the model is ahead of both rules."""
    better_rule = np.maximum(everybody.y, 0)
    ahead = model.y > better_rule + _LEAST_LEAD * greatest_benefit(model, everybody)
    if not ahead.any():
        return None
    stretches = np.flatnonzero(np.diff(ahead, prepend=False, append=False)).reshape(-1, 2)
    start, stop = max(stretches, key=lambda stretch: stretch[1] - stretch[0])
    return float(model.x[start]), float(model.x[stop - 1])
