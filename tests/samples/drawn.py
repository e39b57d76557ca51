"""Samples whose truth is known."""

import numpy as np
import pandas as pd

import reportgen
from tests.support import binary, scored

NAMES = {"train": "Development", "valid": "Validation", "later": "Out of time"}


def by_split(*splits):
    return [{"name": NAMES[split], "where": {"split": split}} for split in splits]


def stacked(**samples):
    frames = [pd.DataFrame(columns).assign(split=split) for split, columns in samples.items()]
    return pd.concat(frames, ignore_index=True)


def run(frame, config=None, **settings):
    """The results for a frame's splits, in their order."""
    samples = by_split(*(split for split in NAMES if split in frame.split.unique()))
    config = {**(config or binary()), "samples": samples, **settings}
    return reportgen.evaluate({"intervals": {"replicates": 200}, **config}, data=frame).to_dict()


def separated(rows=2000, seed=0, **separations):
    return stacked(
        **{split: scored(rows, gap, seed=10 * seed + n) for n, (split, gap) in enumerate(separations.items())}
    )


def amounts(rows, noise=1.0, centre=0.0, drift=0.0, seed=0):
    rng = np.random.default_rng(seed)
    signal = rng.normal(centre, 3, rows)
    return {"y": signal + rng.normal(drift, noise, rows), "p": signal}


def three_classes(rows, separation=1.5, shares=(0.5, 0.3, 0.2), seed=0):
    """The columns a, b and c are the true probabilities."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, rows, p=shares)
    odds = shares * np.exp(separation * (rng.standard_normal((rows, 3)) + separation * np.eye(3)[truth]))
    probabilities = odds / odds.sum(1, keepdims=True)
    return {"y": np.array(list("abc"))[truth], **dict(zip("abc", probabilities.T, strict=True))}


MULTICLASS = {"task": "multiclass", "truth": "y", "models": [{"scores": {"a": "a", "b": "b", "c": "c"}}]}


def estimate(found, sample, metric, **address):
    wanted = {"sample": sample, "metric": metric, "group": None, **address}
    (record,) = [r for r in found["metrics"] if all(r[key] == value for key, value in wanted.items())]
    return record


def raised(found, code):
    return [finding for finding in found["findings"] if finding["code"] == code]
