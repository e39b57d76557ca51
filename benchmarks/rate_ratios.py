"""How often the interval of a ratio of two groups' rates holds the true one.

python benchmarks/rate_ratios.py [TRIALS]
"""

import sys

import numpy as np
import pandas as pd

import reportgen

ROWS, CLUSTERS = 800, 40
RATES = {"a": 0.24, "b": 0.12}
TRUE_RATIOS = {"flagged": RATES["a"] / RATES["b"], "unflagged": (1 - RATES["a"]) / (1 - RATES["b"])}
DESIGNS = ("plain", "weights", "clusters within groups", "clusters across groups", "clusters pulling apart")


def sample(design: str, rng: np.random.Generator) -> pd.DataFrame:
    cluster = np.arange(ROWS) % CLUSTERS
    in_a = cluster % 2 == 0 if design == "clusters within groups" else rng.random(ROWS) < 0.5
    swing = rng.uniform(-0.9, 0.9, CLUSTERS)[cluster] if "clusters" in design else np.zeros(ROWS)
    if design == "clusters pulling apart":
        swing = np.where(in_a, swing, -swing)
    flagged = rng.random(ROWS) < np.where(in_a, RATES["a"], RATES["b"]) * (1 + swing)
    columns = {"g": np.where(in_a, "a", "b"), "p": flagged.astype(int), "y": rng.integers(0, 2, ROWS)}
    return pd.DataFrame({**columns, "c": cluster, "w": rng.lognormal(size=ROWS)})


def coverage(design: str, trials: int) -> dict[str, float]:
    config = {
        "task": "binary",
        "truth": "y",
        "labels": {"positive": 1},
        "models": [{"prediction": "p"}],
        "slices": [{"column": "g", "reference": "b"}],
        "intervals": {"replicates": 400},
        **({"weight": "w"} if design == "weights" else {"cluster": "c"} if "clusters" in design else {}),
    }
    held = dict.fromkeys(TRUE_RATIOS, 0)
    for seed in range(trials):
        results = reportgen.evaluate(config, sample(design, np.random.default_rng(seed))).to_dict()
        for ratio in results["gaps"][0]["ratios"]:
            held[ratio["rate"]] += ratio["lower"] <= TRUE_RATIOS[ratio["rate"]] <= ratio["upper"]
    return {rate: times / trials for rate, times in held.items()}


if __name__ == "__main__":
    for name in DESIGNS:
        shares = coverage(name, int(sys.argv[1]) if sys.argv[1:] else 300)
        print(f"{name:24}", *(f"{rate} {share:.1%}" for rate, share in shares.items()))
