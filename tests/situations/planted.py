"""Data with features, in which one segment of 5% of the rows has a known fault, or none has.

Every model is otherwise right: it predicts the true probabilities, or the true mean.
"""

import numpy as np

FAULTS = ("no skill", "inverted", "biased", "missing value")
HEALTHY = ("plain", "risk or scale varies", "clusters")
TASKS = ("binary", "multiclass", "regression")
CLASSES = ["a", "b", "c", "d"]


def features(rng, rows):
    """Ten features. `channel` is "app" for a quarter of the rows, and `amount` 200 or more for a fifth."""
    columns = {f"x{n}": rng.standard_normal(rows).round(3) for n in range(5)}
    columns["channel"] = rng.choice(["app", "web", "shop", "phone"], rows)
    columns["region"] = rng.choice([f"r{n}" for n in range(12)], rows)
    columns["amount"] = (200 * np.exp(rng.standard_normal(rows) - 0.8416)).round(2)
    columns["age"] = rng.integers(18, 90, rows)
    columns["income"] = np.where(rng.random(rows) < 0.05, np.nan, rng.lognormal(10, 0.5, rows).round())
    return columns


def segment(columns, fault):
    """The planted rows, and the columns that define them."""
    if fault == "missing value":
        return np.isnan(columns["income"]), {"income"}
    return (columns["channel"] == "app") & (columns["amount"] >= 200), {"channel", "amount"}


def rows_of(found, columns):
    """The rows that meet the conditions of a segment in results.json."""
    inside = np.ones(len(columns["y"]), bool)
    for condition in found["conditions"]:
        values, low, high = columns[condition["column"]], condition["low"], condition["high"]
        if condition["missing"]:
            inside &= np.isnan(values)
        if condition["category"] is not None:
            inside &= values == condition["category"]
        if low is not None:
            inside &= values >= low if condition["includes_low"] else values > low
        if high is not None:
            inside &= values <= high if condition["includes_high"] else values < high
    return inside


def is_the_planted(found, columns, fault):
    (truly, names), reported = segment(columns, fault), rows_of(found, columns)
    return set(found["columns"]) == names and (truly & reported).sum() >= 2 / 3 * (truly | reported).sum()


def data(task, situation, *, rows=20_000, seed=0):
    """The config and the columns, for one of FAULTS or HEALTHY."""
    rng = np.random.default_rng([seed, TASKS.index(task), [*FAULTS, *HEALTHY].index(situation)])
    columns, settings = features(rng, rows), {}
    unknown = np.zeros(rows)  # what a cluster adds to the truth, and no model can know
    if situation == "clusters":
        cluster = rng.integers(0, max(rows // 100, 40), rows)
        shared = features(rng, cluster.max() + 1)
        columns |= {name: shared[name][cluster] for name in ("region", "age", "income", "channel", "x4")}
        columns["customer"], settings["cluster"] = cluster, "customer"
        unknown = 0.7 * rng.standard_normal(cluster.max() + 1)[cluster]
    level = np.zeros(rows)  # what the features add, which the model knows
    if situation == "risk or scale varies":
        level = 1.5 * (columns["channel"] == "app") + 0.8 * np.log(columns["amount"] / 200)
        level += 1.5 * np.isnan(columns["income"])
    inside = segment(columns, situation)[0] if situation in FAULTS else np.zeros(rows, bool)
    config, outcome = _MAKERS[task](rng, columns, level, unknown, inside, situation)
    return {**config, **settings, "truth": "y", "features": "all"}, columns | outcome


def _with_fault(rng, signal, inside, fault, *, bias):
    """The model's output, as log odds or as numbers. Rows are on the first axis."""
    centre = signal.mean(0)
    faulty = {"inverted": 2 * centre - signal, "biased": signal + bias}.get(fault, rng.permutation(signal))
    return np.where(inside.reshape(-1, *[1] * (signal.ndim - 1)), faulty, signal)


def _binary(rng, columns, level, unknown, inside, fault):
    logit = -1 + 0.9 * columns["x0"] + 0.6 * columns["x1"] + rng.standard_normal(len(level)) + level
    truth = rng.random(len(level)) < 1 / (1 + np.exp(-logit - unknown))
    stated = _with_fault(rng, logit, inside, fault, bias=1.0)
    config = {"task": "binary", "labels": {"positive": "1"}, "models": [{"score": "p"}]}
    return config, {"y": truth.astype(int), "p": 1 / (1 + np.exp(-stated))}


def _softmax(logits):
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def _multiclass(rng, columns, level, unknown, inside, fault):
    first = np.eye(len(CLASSES))[0]
    logits = np.column_stack([columns[f"x{n}"] for n in range(4)]) + rng.standard_normal((len(level), 4))
    logits += np.outer(level, first)
    chances = _softmax(logits + np.outer(unknown, first))
    truth = (rng.random((len(level), 1)) > chances.cumsum(1)[:, :-1]).sum(1)
    stated = _softmax(_with_fault(rng, logits, inside, fault, bias=first))
    config = {"task": "multiclass", "models": [{"name": "m", "scores": {c: f"p_{c}" for c in CLASSES}}]}
    return config, {"y": np.array(CLASSES)[truth], **{f"p_{c}": stated[:, n] for n, c in enumerate(CLASSES)}}


def _regression(rng, columns, level, unknown, inside, fault):
    mean = 50 + 9 * columns["x0"] + 6 * columns["x1"] + 10 * rng.standard_normal(len(level))
    noise = 10 * (rng.standard_normal(len(level)) + unknown)
    scale = np.exp(level)
    stated = _with_fault(rng, mean, inside, fault, bias=7.0)
    config = {"task": "regression", "models": [{"prediction": "p"}]}
    return config, {"y": scale * (mean + noise), "p": scale * stated}


_MAKERS = {"binary": _binary, "multiclass": _multiclass, "regression": _regression}
