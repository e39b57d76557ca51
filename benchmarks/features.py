"""Times a report with `features: all` against the same report without.

python benchmarks/features.py [rows]

The aims: 20 features take at most twice the plain report's time, ten times the rows at most ten times that,
and streamed data no more memory as it grows. Each time is the best of a few runs of the command line.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import yaml
from inputs import WORK, binary, made

TURNS = 3
# The command line, with a limit on held data that forces any of these files to be streamed.
STREAMING = "import reportgen.dataset.passes as p; p.HELD_LINES = 0; import reportgen.__main__"


class Cost(NamedTuple):
    clock: float
    processors: float
    megabytes: float


def twenty_features(rng: np.random.Generator, rows: int) -> dict[str, object]:
    """Ten amounts, some with blanks, five whole numbers and five categories."""
    columns = binary(rng, rows)
    for n in range(10):
        columns[f"amount{n}"] = pa.array(rng.lognormal(4, 1, rows).round(4), mask=rng.random(rows) < n / 100)
    for n in range(5):
        names = pa.array([f"kind {k}" for k in range(3 + 5 * n)])
        columns[f"number{n}"] = rng.poisson(3**n, rows)
        columns[f"category{n}"] = names.take(rng.integers(0, len(names), rows))
    return columns


def thousand_features(rng: np.random.Generator, rows: int) -> dict[str, object]:
    return binary(rng, rows) | {f"x{n}": rng.standard_normal(rows).round(4) for n in range(1000)}


def free_text(rng: np.random.Generator, rows: int) -> dict[str, object]:
    notes = [f"called about order {number}" for number in rng.integers(0, 2**62, rows)]
    return binary(rng, rows) | {"note": notes, "amount": rng.random(rows)}


def cost(data: Path, *, features: bool, streamed: bool = False, turns: int = TURNS) -> Cost:
    config = {
        "task": "binary",
        "data": str(data),
        "truth": "sex",
        "labels": {"positive": "female"},
        "models": [{"score": ".pred_female", "prediction": ".pred_class"}],
        "features": "all" if features else [],
    }
    path = WORK / "features.yaml"
    path.write_text(yaml.safe_dump(config))
    start = ["-c", STREAMING] if streamed else ["-m", "reportgen"]
    costs = []
    for _ in range(turns):
        began = time.perf_counter()
        child = subprocess.Popen([sys.executable, *start, "run", str(path)], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"The run on {data.name} failed.")
        costs.append((time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return Cost(*np.min(costs, axis=0))


def compare(title: str, first: Cost, second: Cost) -> None:
    times = f"{first.clock:6.2f} s and {second.clock:6.2f} s: {second.clock / first.clock:5.2f}"
    memory = f"{first.megabytes:,.0f} MB and {second.megabytes:,.0f} MB"
    print(f"{title:48}{times} (CPU {second.processors / first.processors:.2f}), {memory}", flush=True)


def main(rows: int) -> None:
    for suffix in ("parquet", "csv"):
        data, tenfold = (made(twenty_features, size, suffix) for size in (rows, 10 * rows))
        with_features = cost(data, features=True)
        compare(f"{suffix}: plain, and 20 features", cost(data, features=False), with_features)
        compare(
            f"{suffix}: those, and ten times the rows", with_features, cost(tenfold, features=True, turns=1)
        )
        streamed = (cost(path, features=True, streamed=True, turns=1) for path in (data, tenfold))
        compare(f"{suffix}, streamed: likewise", *streamed)
        for maker, size in ((thousand_features, rows // 50), (free_text, rows)):
            data = made(maker, size, suffix)
            costs = (cost(data, features=features, turns=1) for features in (False, True))
            compare(f"{suffix}: plain, and {maker.__name__} ({size:,})", *costs)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
