"""Rows with features, whose drift and decay are known. Cases from the app are hard for any model."""

import numpy as np
import pandas as pd

from tests.samples.drawn import MULTICLASS, run, stacked
from tests.support import binary, regression

CONFIGS = {"binary": binary(), "multiclass": MULTICLASS, "regression": regression()}
FEATURES = ["channel", "amount", "age", "region"]

# What is different about the later rows.
SITUATIONS = {
    "neither": {},
    "mix": {"app": 0.55},
    "decay": {"broken": "south"},
    "both": {"app": 0.45, "broken": "south"},
    "decay beside an idle shift": {"older": 10, "broken": "south"},
    "smaller amounts": {"dearer": -1.5},
    "decay everywhere": {"blur": 1.0},
}


def cases(task, rows=4000, seed=0, *, app=0.1, older=0, dearer=0.0, broken=None, blur=0.0):
    """The model knows all that can be known, but nothing in the region `broken`, and less with `blur`."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "channel": rng.choice(["app", "web", "branch"], rows, p=[app, (1 - app) * 0.6, (1 - app) * 0.4]),
            "amount": rng.lognormal(4 + dearer, 1, rows).round(2),
            "age": rng.normal(45 + older, 12, rows).round(),
            "region": rng.choice(["north", "east", "west", "south", "centre"], rows),
        }
    )
    is_hard = (frame.channel == "app").to_numpy()
    signal = rng.standard_normal((3, rows))
    signal[0] += 0.4 * (np.log(frame.amount) - 4)
    seen = (signal + blur * rng.standard_normal((3, rows))) / np.hypot(1, blur)
    seen = np.where(frame.region == broken, rng.standard_normal((3, rows)), seen)
    if task == "regression":
        return frame.assign(y=3 * signal[0] + rng.normal(0, np.where(is_hard, 4, 1)), p=3 * seen[0])
    strength = np.where(is_hard, 0.4, 3)
    if task == "binary":
        truth = strength * signal[0] - 1 + rng.logistic(size=rows) > 0
        return frame.assign(y=truth.astype(int), p=1 / (1 + np.exp(1 - strength * seen[0])))
    truth = np.argmax(strength * signal + rng.gumbel(size=(3, rows)), axis=0)
    odds = np.exp(strength * seen)
    return frame.assign(y=np.array(list("abc"))[truth], **dict(zip("abc", odds / odds.sum(0), strict=True)))


def in_clusters(task, clusters, size, seed=0, **differences):
    """The rows of a site share their region and much of their age, and are otherwise independent."""
    frame = cases(task, clusters * size, seed, **differences)
    site = frame.index // size
    shared = np.random.default_rng([seed, 1]).normal(0, 8, clusters).round()
    return frame.assign(
        site=seed * clusters + site, age=frame.age + shared[site], region=frame.region.to_numpy()[site]
    )


def compared(task, before, now, **settings):
    """The results for two samples."""
    return run(stacked(train=before, later=now), CONFIGS[task], **{"features": FEATURES, **settings})
