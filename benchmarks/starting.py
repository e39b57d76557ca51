"""Times `init` against `check` of the config that it writes. Both read every row.

python benchmarks/starting.py [rows]
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from reportgen import pipeline
from reportgen.config import load_config
from reportgen.starter import write_starter


def main(rows: int) -> None:
    rng = np.random.default_rng(0)
    scores = rng.random(rows).round(5)
    table = pl.DataFrame(
        {
            "patient_id": rng.integers(0, rows // 3, rows),
            "age": rng.integers(18, 90, rows),
            "region": rng.choice(list("abcd"), rows),
            "y": (rng.random(rows) < scores).astype(int),
            "prob": scores,
        }
    )
    with TemporaryDirectory() as folder:
        data = Path(folder, "p.csv")
        table.write_csv(data)
        for turn in range(3):  # the first pays for the imports
            start = time.perf_counter()
            config = write_starter(str(data), Path(folder, f"{turn}.yaml"))
            written = time.perf_counter()
            pipeline.check(load_config(config))
            init, check = written - start, time.perf_counter() - written
            print(f"init {init:.2f} s, check {check:.2f} s, ratio {init / check:.1f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
