"""Times a report with `features: all` against the same report without.

python benchmarks/features.py [rows]

The aims: 20 features take at most twice the plain report's time, ten times the rows at most ten times that,
and streamed data no more memory as it grows. Each time is of the command line.
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import yaml
from inputs import WORK, binary, made
from processes import measure

# The command line, with a limit on held data that forces any of these files to be streamed.
STREAMING = "import reportgen.dataset.passes as p; p.HELD_LINES = 0; import reportgen.__main__"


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


def command(data: Path, *, features: bool = True, streamed: bool = False) -> list[object]:
    config = {
        "task": "binary",
        "data": str(data),
        "truth": "sex",
        "labels": {"positive": "female"},
        "models": [{"score": ".pred_female", "prediction": ".pred_class"}],
        "features": "all" if features else [],
    }
    path = WORK / f"{data.name}-{'features' if features else 'plain'}.yaml"
    path.write_text(yaml.safe_dump(config))
    return [sys.executable, *(["-c", STREAMING] if streamed else ["-m", "reportgen"]), "run", path]


def copies(data: Path, count: int) -> Path:
    folder = WORK / f"{data.stem}-times-{count}"
    folder.mkdir(exist_ok=True)
    for link in (folder / f"{n}{data.suffix}" for n in range(count)):
        link.unlink(missing_ok=True)
        link.hardlink_to(data)
    return folder


def compare(title: str, *commands: list[object]) -> None:
    first, second = measure(*commands)
    print(f"| {title} | {first} | {second} | {second.seconds / first.seconds:.2f} |", flush=True)


def beside_plain(title: str, data: Path) -> None:
    compare(title, command(data, features=False), command(data))


def main(rows: int) -> None:
    for suffix in ("parquet", "csv"):
        beside_plain(f"20 features, {suffix}", made(twenty_features, rows, suffix))
    sizes = [made(twenty_features, size, "parquet") for size in (rows, 10 * rows)]
    compare("Ten times the rows", *map(command, sizes))
    compare("The same, streamed", *(command(data, streamed=True) for data in sizes))
    compare("Streamed from 4 files, and 16", *(command(copies(sizes[0], n), streamed=True) for n in (4, 16)))
    beside_plain(f"1,000 features of {rows // 50:,} rows", made(thousand_features, rows // 50, "parquet"))
    beside_plain("A column of different texts", made(free_text, rows, "parquet"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
