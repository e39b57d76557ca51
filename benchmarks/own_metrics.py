"""Times `evaluate` on a million rows with a team's own formulas, against the same run without them."""

import time

import numpy as np
import pyarrow as pa

import reportgen

ROWS, REPEATS = 1_000_000, 3
F2 = "5 * tp / (5 * tp + 4 * fn + fp)"
FORMULAS = {
    "None": {},
    "Of the confusion matrix": {"f2": F2, "profit": "90 * tp - 10 * fp"},
    "Of several kinds of summary": {"sharpness": "gini / brier", "mixed": "recall * roc_auc"},
}


def main() -> None:
    generator = np.random.default_rng(0)
    risk = generator.beta(1, 3, ROWS)
    table = pa.table({"y": generator.random(ROWS) < risk, "p": risk})
    config = {"task": "binary", "truth": "y", "labels": {"positive": True}, "models": [{"score": "p"}]}

    def cpu_seconds(metrics: dict[str, str]) -> float:
        start = time.process_time()
        reportgen.evaluate({**config, "metrics": metrics}, data=table)
        return time.process_time() - start

    least = {name: min(cpu_seconds(metrics) for _ in range(REPEATS)) for name, metrics in FORMULAS.items()}
    print("| Formulas | CPU seconds | Ratio |\n|---|---|---|")
    for name, seconds in least.items():
        print(f"| {name} | {seconds:.2f} | {seconds / least['None']:.2f} |")


if __name__ == "__main__":
    main()
