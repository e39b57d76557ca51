"""Times a list column of ten classes' scores against the same scores in ten columns.

python benchmarks/list_columns.py [rows]

Each figure is the best of three calls of `evaluate`, which neither draws nor writes. The aim is a
ratio of at most 1.5.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import reportgen

CLASSES = [f"c{n}" for n in range(10)]
TURNS = 3


def write(folder: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    scores = rng.dirichlet(np.ones(len(CLASSES)), rows).round(6)
    truth = (rng.random((rows, 1)) > scores.cumsum(1)[:, :-1]).sum(1)
    columns = pl.DataFrame(scores, schema=CLASSES).with_columns(y=np.array(CLASSES)[truth])
    lists = columns.select("y", scores=pl.concat_list(CLASSES))
    texts = columns.select("y", scores=pl.format("[{}]", pl.concat_str(CLASSES, separator=", ")))
    for name, typed, written in (("columns", columns, columns), ("lists", lists, texts)):
        typed.write_parquet(folder / f"{name}.parquet")
        typed.write_ndjson(folder / f"{name}.jsonl")
        written.write_csv(folder / f"{name}.csv")


def seconds(path: Path, scores: object) -> tuple[float, float]:
    """On the clock, and on the processors."""
    config = {
        "task": "multiclass",
        "data": str(path),
        "truth": "y",
        "labels": {"classes": CLASSES},
        "models": [{"scores": scores}],
    }
    clock, processors = time.perf_counter(), time.process_time()
    reportgen.evaluate(config)
    return time.perf_counter() - clock, time.process_time() - processors


def main(rows: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        write(folder, rows)
        for extension in ("parquet", "csv", "jsonl"):
            turns = [
                (
                    seconds(folder / f"columns.{extension}", {label: label for label in CLASSES}),
                    seconds(folder / f"lists.{extension}", "scores"),
                )
                for _ in range(TURNS)
            ]
            for kind, (columns, lists) in zip(("clock", "CPU"), np.min(turns, axis=0).T, strict=True):
                times = f"columns {columns:.2f} s, lists {lists:.2f} s"
                print(f"{extension:8}{kind:6}{times}: {lists / columns:.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
