"""Times a report with errors.csv, and the calls that list rows, against the plain report of the same file."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import reportgen

REPEATS = 3


def predictions(rows: int) -> pa.Table:
    generator = np.random.default_rng(0)
    risk = generator.beta(1, 3, rows)
    rival = np.clip(risk + generator.normal(0, 0.05, rows), 0.001, 0.999)
    truth = (generator.random(rows) < risk).astype(np.int8)
    return pa.table({"y": truth, "p": risk.round(6), "q": rival.round(6)})


def cpu_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(REPEATS))


def compare(data: Path) -> None:
    """Charts and pages are left out: they cost the same either way, and would flatter the ratio."""
    models = [{"score": "p"}, {"score": "q"}]
    config = {"task": "binary", "data": str(data), "truth": "y", "labels": {"positive": 1}, "models": models}

    def report(*formats: str) -> reportgen.Result:
        result = reportgen.evaluate({**config, "output": {"formats": formats}})
        result.write(data.parent / "out")
        return result

    result = report()
    seconds = {
        "Plain report": cpu_seconds(report),
        "With errors.csv": cpu_seconds(lambda: report("errors")),
        "`errors(20)` afterwards": cpu_seconds(result.errors),
        "`disagreements()` afterwards": cpu_seconds(result.disagreements),
    }
    for name, spent in seconds.items():
        print(f"| {data.suffix} | {name} | {spent:.2f} | {spent / seconds['Plain report']:.2f} |")


def main() -> None:
    table = predictions(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
    print("| File | Work | CPU seconds | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        pyarrow.parquet.write_table(table, Path(folder, "rows.parquet"))
        pyarrow.csv.write_csv(table, Path(folder, "rows.csv"))
        compare(Path(folder, "rows.parquet"))
        compare(Path(folder, "rows.csv"))


if __name__ == "__main__":
    main()
