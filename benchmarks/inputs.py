"""Seeded inputs, made once and kept in benchmarks/work."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet

WORK = Path(__file__).resolve().parent / "work"
_SEPARATION, _PREVALENCE = 1.466, 0.3  # a ROC AUC of 0.85
_SEXES = pa.array(["male", "female"])
CLASSES = [f"c{k}" for k in range(10)]

Maker = Callable[[np.random.Generator, int], dict[str, object]]


def _posterior(signal: np.ndarray) -> np.ndarray:
    logit = _SEPARATION * signal - _SEPARATION**2 / 2 + np.log(_PREVALENCE / (1 - _PREVALENCE))
    return 1 / (1 + np.exp(-logit))


def binary(rng: np.random.Generator, rows: int) -> dict[str, object]:
    truth = rng.random(rows) < _PREVALENCE
    score = _posterior(rng.standard_normal(rows) + _SEPARATION * truth)
    predicted, actual = (_SEXES.take(side.astype(np.int8)) for side in (score > 0.5, truth))
    return {".pred_female": score, ".pred_class": predicted, "sex": actual}


def wide(rng: np.random.Generator, rows: int) -> dict[str, object]:
    columns = binary(rng, rows)
    logit = -np.log(1 / np.asarray(columns[".pred_female"]) - 1)
    groups = pa.array([f"group {k}" for k in range(10)])
    return {
        **columns,
        **{f"m{k}": 1 / (1 + np.exp(-logit - rng.normal(0, 0.3 * k, rows))) for k in range(1, 5)},
        **{name: groups.take(rng.integers(0, 10, rows)) for name in "abc"},
        "weight": rng.lognormal(0, 0.5, rows),
        "customer": rng.integers(0, rows // 5, rows),
        "day": np.datetime64("2026-01-05") + rng.integers(0, 182, rows).astype("m8[D]"),
    }


def regression(rng: np.random.Generator, rows: int) -> dict[str, object]:
    prediction = rng.lognormal(3, 0.5, rows)
    return {"y": prediction * rng.lognormal(0, 0.25, rows), "p": prediction}


def multiclass(rng: np.random.Generator, rows: int) -> dict[str, object]:
    truth = rng.integers(0, len(CLASSES), rows)
    odds = np.exp(
        2 * (rng.standard_normal((len(CLASSES), rows)) + 2 * (np.arange(len(CLASSES))[:, None] == truth))
    )
    return {"y": pa.array(CLASSES).take(truth), **dict(zip(CLASSES, odds / odds.sum(0), strict=True))}


def made(maker: Maker, rows: int, suffix: str) -> Path:
    path = WORK / f"{maker.__name__}-{rows}.{suffix}"
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        partial, rng = path.with_name(f"partial.{suffix}"), np.random.default_rng(rows)
        partial.unlink(missing_ok=True)
        if suffix == "parquet":
            _write_parquet(maker, rng, rows, partial)
        else:
            _write(pa.table(maker(rng, rows)), partial, suffix)
        partial.rename(path)
    return path


def _write_parquet(maker: Maker, rng: np.random.Generator, rows: int, path: Path) -> None:
    step = min(rows, 10_000_000)
    first = pa.table(maker(rng, step))
    with pyarrow.parquet.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for _ in range(rows // step - 1):
            writer.write_table(pa.table(maker(rng, step)))


def _write(table: pa.Table, path: Path, suffix: str) -> None:
    if suffix in ("csv", "csv.gz"):
        with pa.output_stream(str(path)) as stream:
            stream.write((",".join(table.column_names) + "\n").encode())
            pyarrow.csv.write_csv(
                table, stream, pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
            )
    elif suffix == "feather":
        pyarrow.feather.write_feather(table, path)
    elif suffix == "xlsx":
        table.to_pandas().to_excel(path, index=False)
    elif suffix == "sqlite":
        with closing(sqlite3.connect(path)) as database:
            table.to_pandas().to_sql("predictions", database, index=False, chunksize=500_000)
    else:
        table.to_pandas().to_json(path, orient="records", lines=suffix == "jsonl", double_precision=15)
