"""Models with nothing wrong, of any size, with slices, folds and time."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from tests.situations.cases import Situation, binary, draw_classes, outcomes, regression

GROUPINGS = {"slices": ["site", "age"], "folds": "fold", "time": "day"}


def _described(random, rows):
    """Columns to group by, and how much riskier or larger each row is for its site and age."""
    site, age = random.integers(0, 4, rows), random.integers(18, 90, rows)
    day = pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 365, rows), "D")
    frame = pd.DataFrame({"site": site, "age": age, "fold": random.integers(1, 6, rows), "day": day})
    return frame, 0.3 * (site - 1.5) + (age - 54) / 60


def healthy_binary(random, rows):
    frame, shift = _described(random, rows)
    risk = expit(random.normal(-1, 1.6, rows) + shift)
    return Situation(binary(**GROUPINGS), frame.assign(y=outcomes(random, risk), p=risk), never=["*"])


def healthy_multiclass(random, rows):
    frame, shift = _described(random, rows)
    probabilities = softmax(random.normal(0, 2, (rows, 4)) + np.outer(shift, [1, 0, 0, 0]), axis=1)
    frame[list("abcd")] = probabilities
    config = {
        "task": "multiclass",
        "truth": "y",
        "models": [{"scores": dict(zip("0123", "abcd", strict=True))}],
    }
    return Situation(config | GROUPINGS, frame.assign(y=draw_classes(random, probabilities)), never=["*"])


def healthy_regression(random, rows):
    frame, shift = _described(random, rows)
    mean = 100 * np.exp(random.normal(0, 0.3, rows) + 0.3 * shift)
    truth = mean * (1 + random.normal(0, 0.1, rows))
    return Situation(regression(**GROUPINGS), frame.assign(y=truth, p=mean), never=["*"])


HEALTHY = {"binary": healthy_binary, "multiclass": healthy_multiclass, "regression": healthy_regression}
