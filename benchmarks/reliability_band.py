"""How often the calibration plot's 95% band holds the true curve, near 0, in the middle and near 1.

python benchmarks/reliability_band.py [TRIALS]
"""

import sys
from collections.abc import Callable

import numpy as np
from scipy.special import expit, logit

from reportgen.arrays import Floats
from reportgen.evaluation.reliability import reliability_curves
from reportgen.evaluation.resampled import Resampled
from reportgen.evaluation.score_tables import WHOLE_CELLS, coarse_edges
from reportgen.summaries.scores import ScoreTable
from reportgen.summaries.weights import Weights

TARGET = 0.92
SIZES = (200, 2000, 50_000)
REGIONS = {"under 0.05": (0, 0.05), "between": (0.05, 0.95), "over 0.95": (0.95, 1)}
SCORES: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "logit-normal": lambda random, rows: expit(random.normal(0, 2.5, rows)),
    "U-shaped beta": lambda random, rows: random.beta(0.4, 0.4, rows),
    "heavy-tailed": lambda random, rows: expit(1.5 * random.standard_t(3, rows) - 0.5),
}
TRUE_RISKS: dict[str, Callable[[Floats], Floats]] = {
    "right": lambda scores: scores,
    "too extreme": lambda scores: expit(0.6 * logit(scores) - 0.3),
}


def coverage(family: str, truth: str, rows: int, trials: int) -> dict[str, float]:
    """By region: the share of the curve's points whose band holds the true risk, averaged over the trials."""
    held: dict[str, list[float]] = {region: [] for region in REGIONS}
    for seed in range(trials):
        random = np.random.default_rng([seed, rows])
        scores = SCORES[family](random, rows)
        positive = random.random(rows) < TRUE_RISKS[truth](scores)
        table = ScoreTable.of(scores, positive, Weights(mass=None, squares=None))
        edges = coarse_edges(table, WHOLE_CELLS, probability=True)
        coarse = table.merged(edges, probability=True)
        unsampled = Resampled(exact=table, coarse=coarse, replicates=None, paired=None, squares=coarse)
        curve = reliability_curves(unsampled, 0.95)[0]
        assert curve.lower is not None and curve.upper is not None
        risk = TRUE_RISKS[truth](curve.x)
        inside = (curve.lower <= risk) & (risk <= curve.upper)
        for region, (low, high) in REGIONS.items():
            within = (low <= curve.x) & (curve.x <= high)
            if within.any():
                held[region].append(float(inside[within].mean()))
    return {region: float(np.mean(shares)) for region, shares in held.items() if shares}


def main(trials: int) -> bool:
    print("| Scores | Probabilities | Rows |", " | ".join(REGIONS), "|")
    lowest = 1.0
    for family in SCORES:
        for truth in TRUE_RISKS:
            for rows in SIZES:
                found = coverage(family, truth, rows, trials)
                lowest = min(lowest, *found.values())
                cells = (f"{found[region]:.1%}" if region in found else "no curve" for region in REGIONS)
                print(f"| {family} | {truth} | {rows:,} |", " | ".join(cells), "|", flush=True)
    return lowest >= TARGET


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if len(sys.argv) > 1 else 200) else 1)
