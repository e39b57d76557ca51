"""Three samples against one, in time, and how often samples of one population raise a finding.

python benchmarks/samples.py time [ROWS]
python benchmarks/samples.py quiet [ROWS] [REPORTS]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import yaml

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.samples.drawn import MULTICLASS, NAMES, amounts, by_split, run, stacked, three_classes
from tests.support import binary, regression, scored

ROUNDS = 3
USE_CASES = [{"name": "Screen", "at_least": {"recall": 0.9}}, {"name": "Act", "costs": {"fp": 1, "fn": 4}}]


def seconds(folder: Path, config: dict) -> tuple[float, float]:
    """The least wall-clock and CPU time of the whole command, with its HTML and PDF."""
    (folder / "job.yaml").write_text(yaml.safe_dump(config), "utf-8")
    taken = []
    for _ in range(ROUNDS):
        start, before = time.perf_counter(), sum(os.times()[2:4])
        line = [sys.executable, "-m", "reportgen", "run", str(folder / "job.yaml")]
        subprocess.run(line, check=True, capture_output=True)
        taken.append((time.perf_counter() - start, sum(os.times()[2:4]) - before))
    wall, cpu = np.min(taken, axis=0)
    return wall, cpu


def compare_times(rows: int = 1_000_000) -> None:
    frame = stacked(**{split: scored(rows, seed=seed) for seed, split in enumerate(NAMES)})
    frame["id"] = frame.index
    config = binary(id="id", use_cases=USE_CASES)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, table in [("all", frame), *frame.groupby("split")]:
            pyarrow.csv.write_csv(pa.table(table.reset_index(drop=True)), folder / f"{file}.csv")
        own_files = [{"name": name, "data": f"{split}.csv"} for split, name in NAMES.items()]
        one = seconds(folder, {**config, "data": "later.csv"})
        print(f"one sample of {rows:,} rows: {one[0]:.2f} s, CPU {one[1]:.2f} s")
        for form, settings in [
            ("one file", {"data": "all.csv", "samples": by_split(*NAMES)}),
            ("three files", {"samples": own_files}),
        ]:
            wall, cpu = seconds(folder, config | settings)
            print(f"three, {form}: {wall:.2f} s ({wall / one[0]:.2f} times), CPU {cpu / one[1]:.2f} times")


def with_clusters(rows: int, seed: int) -> pd.DataFrame:
    """Ten rows of each cluster share a part of their error."""
    frame = pd.DataFrame(amounts(rows, seed=seed))
    shared = np.random.default_rng([seed, 1]).standard_normal(rows)[frame.index // 10]
    return frame.assign(y=frame.y + shared, site=seed * rows + frame.index // 10)


def count_findings(rows: int = 500, reports: int = 100) -> None:
    kinds = {
        "binary": (scored, binary(use_cases=USE_CASES)),
        "multiclass": (three_classes, MULTICLASS),
        "regression": (amounts, regression()),
        "clustered": (with_clusters, regression(cluster="site")),
    }
    for kind, (draw, config) in kinds.items():
        codes = Counter[str]()
        for report in range(reports):
            frame = stacked(**{split: draw(rows, seed=3 * report + n) for n, split in enumerate(NAMES)})
            codes.update({f["code"] for f in run(frame, config)["findings"] if f["section"] == "samples"})
        print(f"{kind}, {reports} reports on three samples of {rows:,} rows: {dict(codes)}", flush=True)


if __name__ == "__main__":
    {"time": compare_times, "quiet": count_findings}[sys.argv[1]](*map(int, sys.argv[2:]))
