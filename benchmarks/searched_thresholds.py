"""What can be relied on at thresholds that were searched for, on three families of scores.

`equal`: how often two equally good models are called different. It should be at most 5%.
`confident`: how often a `confident` threshold meets its limit in the population. It should be at least 95%.

python benchmarks/searched_thresholds.py [TRIALS] [equal|confident]
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

import reportgen

POSITIVES, NEGATIVES = 200, 1800
CLUSTER_ROWS = 5
INTERVALS = {"replicates": 400}


@dataclass(frozen=True)
class Family:
    """Each class's score, as a rising function of a standard normal value."""

    negative: Callable
    positive: Callable

    def scores(self, truth, normal):
        return np.where(truth, self.positive(normal), self.negative(normal))

    def population(self, threshold):
        """The metrics at a threshold, from a fine grid of each class's quantiles."""
        recall, alarms = (np.mean(side(QUANTILES) >= threshold) for side in (self.positive, self.negative))
        tp, fp = POSITIVES * recall, NEGATIVES * alarms
        return {
            "recall": recall,
            "false_positive_rate": alarms,
            "precision": tp / (tp + fp),
            "f1": 2 * tp / (tp + fp + POSITIVES),
        }


def exponential(normal):
    return -stats.norm.logsf(normal)


QUANTILES = stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000)
FAMILIES = {
    "binormal": Family(negative=lambda z: z, positive=lambda z: z + 1.8),
    "exponential": Family(negative=exponential, positive=lambda z: 6 * exponential(z)),
    "points": Family(negative=lambda z: np.round(4 * z), positive=lambda z: np.round(6 * z + 9)),
}
GOALS = {
    "recall 95%": {"at_least": {"recall": 0.95}},
    "workload 10%": {"at_most": {"flagged_rate": 0.1}},
    "costs 1:10": {"costs": {"fp": 1, "fn": 10}},
}
LIMITS = {
    "recall 90%": {"at_least": {"recall": 0.9}},
    "false positive rate 5%": {"at_most": {"false_positive_rate": 0.05}},
    "precision 50%": {"at_least": {"precision": 0.5}},
    "F1 0.4": {"at_least": {"f1": 0.4}},
}
TRUTH = np.repeat([1, 0], [POSITIVES, NEGATIVES])


def evaluate(rows, models, use_case, **settings):
    config = {
        "task": "binary",
        "truth": "y",
        "labels": {"positive": 1},
        "models": [{"score": name, "probability": False} for name in models],
        "use_cases": [{"name": "Job", **use_case}],
        **settings,
    }
    return reportgen.evaluate(config, pd.DataFrame({"y": TRUTH, **rows})).to_dict()


def equal_models(family, goal, random):
    """Whether the verdict names a winner, and whether the test and the interval of false alarms do."""
    shared = random.normal(size=len(TRUTH))
    rows = {m: family.scores(TRUTH, (shared + random.normal(size=len(TRUTH))) / 2**0.5) for m in "pq"}
    results = evaluate(rows, "pq", goal, intervals=INTERVALS)
    alarms = next(one for one in results["comparisons"] if one["metric"] == "fp" and one["use_case"])
    excludes_zero = alarms["lower"] is not None and not alarms["lower"] <= 0 <= alarms["upper"]
    return results["verdict"]["best"] is not None, (alarms["p_value"] or 0) < 0.05, excludes_zero


def confident_threshold(family, limit, design, random):
    """Whether a threshold is given, and whether one is given that misses its limit in the population."""
    normal = random.normal(size=len(TRUTH))
    rows, settings = {}, {}
    if design == "weights":
        rows, settings = {"w": random.lognormal(0, 0.6, len(TRUTH))}, {"weight": "w"}
    if design == "clusters":
        cluster = np.arange(len(TRUTH)) // CLUSTER_ROWS
        normal = (normal + random.normal(size=cluster[-1] + 1)[cluster]) / 2**0.5
        rows, settings = {"c": cluster}, {"cluster": "c"}
    rows["p"] = family.scores(TRUTH, normal)
    results = evaluate(rows, "p", {**limit, "confident": True}, intervals={"replicates": 0}, **settings)
    threshold = results["use_cases"][0]["threshold"]
    if threshold is None:
        return False, False
    reached = family.population(threshold)
    too_low = any(reached[metric] < value for metric, value in limit.get("at_least", {}).items())
    too_high = any(reached[metric] > value for metric, value in limit.get("at_most", {}).items())
    return True, too_low or too_high


def main(trials, parts):
    random = np.random.default_rng(0)
    if "equal" in parts:
        for name, family in FAMILIES.items():
            for label, goal in GOALS.items():
                verdict, test, interval = np.mean(
                    [equal_models(family, goal, random) for _ in range(trials)], 0
                )
                print(
                    f"{name:12} {label:13} called different by the verdict {verdict:.1%};",
                    f"false alarms by their test {test:.1%}, by their interval {interval:.1%}",
                    flush=True,
                )
    if "confident" in parts:
        families = list(FAMILIES.values())
        for label, limit in LIMITS.items():
            for design in ("plain", "weights", "clusters"):
                found = [confident_threshold(families[n % 3], limit, design, random) for n in range(trials)]
                given, missed = np.mean(found, 0)
                print(f"{label:23} {design:9} given {given:.1%}, given and missed {missed:.1%}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200, sys.argv[2:] or ("equal", "confident"))
