"""Times the CSV reader beside a bare pyarrow read of the same columns.

Usage: python benchmarks/reading.py [ROWS]
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.config.origin import Origin
from reportgen.config.settings import Source
from reportgen.sources import Need, open_source

NEEDS = [Need("score", "number", ""), Need("predicted", "label", ""), Need("truth", "label", "")]
ROUNDS = 5


def write_forms(folder: Path, rows: int) -> dict[str, Path]:
    random = np.random.default_rng(0)
    score, classes = random.random(rows), pa.array(["male", "female"])
    predicted, truth = (classes.take((score > cut).astype(np.int8)) for cut in (0.5, random.random(rows)))
    table = pa.table({"score": score, "predicted": predicted, "truth": truth})

    def text(quoting: str) -> bytes:
        sink = pa.BufferOutputStream()
        pyarrow.csv.write_csv(
            table, sink, pyarrow.csv.WriteOptions(include_header=False, quoting_style=quoting)
        )
        return b"score,predicted,truth\n" + sink.getvalue().to_pybytes()

    clean = text("none")
    forms = {
        "clean": clean,
        "title row": b"Scores of model 7\n\n" + clean,
        "decimal commas": clean.translate(bytes.maketrans(b",.", b";,")),
        "quoted labels": text("needed"),
    }
    for form, content in forms.items():
        (folder / f"{form}.csv").write_bytes(content)
    return {form: folder / f"{form}.csv" for form in forms}


def read_bare(path: Path) -> int:
    options = pyarrow.csv.ConvertOptions(include_columns=[need.column for need in NEEDS])
    return len(pyarrow.csv.read_csv(path, convert_options=options))


def read_checked(path: Path) -> int:
    with open_source(Source(path=str(path)), NEEDS, Origin(), ("data",)) as opened:
        rows = sum(batch.size for part in opened.parts for batch in part.batches())
        opened.fingerprint()
    return rows


def main(rows: int = 10_000_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = write_forms(Path(folder), rows)
        readers = {"bare pyarrow": partial(read_bare, paths["clean"])}
        readers |= {form: partial(read_checked, path) for form, path in paths.items()}
        best = dict.fromkeys(readers, float("inf"))
        for _ in range(ROUNDS):  # by turns, so that a busy moment does not fall on one reader
            for name, read in readers.items():
                start = time.perf_counter()
                assert read() == rows
                best[name] = min(best[name], time.perf_counter() - start)
    print(f"{rows:,} rows, best of {ROUNDS}, with the file's SHA-256")
    print(f"{'':16}{'seconds':>8}{'x bare':>8}{'x clean':>9}")
    for name, seconds in best.items():
        print(f"{name:16}{seconds:8.2f}{seconds / best['bare pyarrow']:8.2f}{seconds / best['clean']:9.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
