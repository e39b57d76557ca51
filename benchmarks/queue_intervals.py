"""How often the 95% intervals of a queue's figures, and of costs by row, hold their true values.

python benchmarks/queue_intervals.py [trials]
"""

import sys
from collections import defaultdict

import numpy as np
import pyarrow as pa
from scipy.special import expit

import reportgen

DAYS, ROWS_A_DAY, PLACES = 20, 500, 10
COSTS = {"fp": 5, "fn": {"column": "amount"}}
CONFIG = {
    "task": "binary",
    "truth": "y",
    "labels": {"positive": "1"},
    "models": [{"score": "p", "probability": False}, {"score": "q", "probability": False}],
    "use_cases": [
        {"name": "Queue", "top": PLACES, "per": "day", "value": "amount", "costs": COSTS},
        {"name": "Fixed", "threshold": -1, "value": "amount", "costs": COSTS},
    ],
    "intervals": {"replicates": 400},
}
METRICS = ("precision", "recall", "value_found", "total_cost")


def payments(rng: np.random.Generator, days: int) -> dict[str, np.ndarray]:
    rows = days * ROWS_A_DAY
    risk = rng.normal(-6.5, 2.5, rows)
    return {
        "y": (rng.random(rows) < expit(risk)).astype(int),
        "p": risk + rng.normal(0, 0.5, rows),
        "q": risk + rng.normal(0, 1, rows),
        "amount": rng.lognormal(3.5, 1.2, rows),
        "day": np.arange(rows) % days,
    }


def figures(columns: dict[str, np.ndarray], **settings: object) -> dict[str, tuple[float, float, float]]:
    """Each figure's value and ends: of the first model, and of its difference from the second."""
    found = reportgen.evaluate(CONFIG | settings, data=pa.table(columns)).to_dict()
    return {
        f"{one['use_case']}: {kind}{one['metric']}": (one[value], one["lower"], one["upper"])
        for kind, value, records in [
            ("", "value", "metrics"),
            ("difference in ", "difference", "comparisons"),
        ]
        for one in found[records]
        if one["model"] == "p" and one["use_case"] and one["threshold"] is None and one["metric"] in METRICS
    }


def main(trials: int) -> None:
    rng, times_larger = np.random.default_rng(0), 400
    truth = {
        name: value / (times_larger if "total_cost" in name else 1)
        for name, (value, _, _) in figures(
            payments(rng, DAYS * times_larger), intervals={"replicates": 0}
        ).items()
    }
    covered = defaultdict(list)
    for _ in range(trials):
        columns = payments(rng, DAYS)
        for settings in ({}, {"cluster": "day"}):
            for name, (_, lower, upper) in figures(columns, **settings).items():
                covered[name, bool(settings)].append(lower is not None and lower <= truth[name] <= upper)
    print("| Figure | Independent rows | Days as clusters |\n|---|---|---|")
    for name in truth:
        print(f"| {name} | {np.mean(covered[name, False]):.0%} | {np.mean(covered[name, True]):.0%} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
