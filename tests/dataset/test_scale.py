"""Held, streamed and distributed data give the same facts and the same rows."""

import socket
import threading
from dataclasses import asdict, replace
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import reportgen
from reportgen.dataset import passes, scheduler
from reportgen.dataset.rows import Rows
from reportgen.errors import ReportgenError, UnavailableError
from tests.dataset import test_shapes as shapes
from tests.opening import open_data
from tests.report.cases import many_classes
from tests.support import binary, scored

SIZE = 6000
FEATURES = {
    "models": [{"score": "p"}, {"score": "x", "prediction": "guess"}],
    "weight": "w",
    "count": "n",
    "slices": ["x", ["site", "age"], "mixed"],
    "time": {"column": "day", "every": "week"},
}


def sample():
    random = np.random.default_rng(5)
    return {
        "y": np.sort(random.choice(["yes", "YES", "no", "No", ""], SIZE)),
        "guess": random.choice(["yes", "no"], SIZE),
        "p": np.where(random.random(SIZE) < 0.05, np.nan, random.random(SIZE)),
        "x": random.normal(size=SIZE),
        "w": random.random(SIZE),
        "n": random.integers(0, 4, SIZE),
        "site": random.choice(["north", "south", ""], SIZE),
        "age": random.integers(18, 90, SIZE),
        "mixed": [*range(SIZE - 1), "text"],
        "day": [f"{n * 28 // SIZE + 1}/03/2026" for n in range(SIZE)],
        ".row": np.arange(SIZE) % (SIZE // 2),
    }


@pytest.fixture
def in_parts(tmp_path, write_columns):
    def write(cuts, columns=None):
        folder = tmp_path / f"parts{len(cuts)}"
        folder.mkdir(exist_ok=True)
        for n, (start, stop) in enumerate(pairwise([0, *cuts, SIZE])):
            piece = {name: values[start:stop] for name, values in (columns or sample()).items()}
            write_columns(piece, f"{folder.name}/part-{n}.csv")
        return str(folder)

    return write


@pytest.fixture
def stream(monkeypatch):
    return lambda: monkeypatch.setattr(passes, "HELD_LINES", 10)


def assert_same(dataset, facts, rows, batches):
    assert replace(dataset.facts, sources=()) == replace(facts, sources=())
    assert [b.start for b in batches] == [0, *accumulate(int(b.count.sum()) for b in batches[:-1])]
    np.testing.assert_equal(asdict(Rows.gathered(iter(batches), facts.lines)), asdict(rows))


@pytest.mark.parametrize("cuts", [[], [1, 1, 900, 5999], range(250, SIZE, 250)])
def test_any_split_into_parts_streams_the_rows_that_are_held(opened, configure, in_parts, stream, cuts):
    facts, rows = opened(sample(), **FEATURES)
    assert facts.cluster == "day" and facts.rows.excluded  # the truth is sorted, so its errors persist
    config = configure(data=in_parts(cuts), **FEATURES)
    with open_data(config) as held:
        assert held.aggregate(lambda _: 1) == 1
        assert_same(held, facts, rows, held.aggregate(lambda rows: [rows]))
    stream()
    with open_data(config) as streamed:
        assert_same(streamed, facts, rows, streamed.aggregate(lambda rows: [rows]))


def test_wide_data_streams_too(configure, in_parts, monkeypatch):
    monkeypatch.setattr(passes, "HELD_BYTES", 10_000)
    with open_data(configure(data=in_parts([3000]), id="age")) as dataset:
        assert (dataset.aggregate(lambda _: 1), dataset.facts.repeated_ids) == (2, None)


@pytest.mark.parametrize(
    ("streamed", "slices", "totals"),
    [(False, ["x"], [None]), (True, ["site", "age"], [None, SIZE]), (True, ["x"], [None, SIZE, SIZE])],
)
def test_the_data_is_read_no_more_often_than_needed(configure, in_parts, stream, streamed, slices, totals):
    if streamed:
        stream()
    calls = []
    config = configure(data=in_parts([5000]), slices=slices)
    with open_data(config, progress=lambda done, total: calls.append((done, total))) as dataset:
        assert dataset.aggregate(len) == dataset.facts.lines
    assert [total for done, total in calls if done == SIZE] == totals


def test_a_streamed_fault_has_its_line(configure, in_parts, stream):
    stream()
    data = in_parts([2000, 4000], {"y": ["yes", "no"] * 2999 + ["no", "eh"], "p": [0.5] * SIZE})
    with (
        pytest.raises(ReportgenError, match=r'part-2.csv:2001: .*"no" \(3,000\)'),
        open_data(configure(data=data)),
    ):
        pass


@pytest.mark.parametrize("change", [("no,0.5", "no,0.6"), ("no,", "yes,"), ("no,", "eh,"), ("no,0.5\n", "")])
def test_data_that_changes_between_passes_is_refused(configure, in_parts, stream, change):
    stream()
    data = in_parts([3000], {"y": ["yes", "no"] * 3000, "p": [0.5] * SIZE})
    with open_data(configure(data=data)) as dataset:
        part = Path(data, "part-1.csv")
        part.write_text(part.read_text().replace(*change, 1))
        with pytest.raises(ReportgenError, match="changed"):
            dataset.aggregate(len)


def test_an_interrupt_stops_the_pass_and_its_threads(configure, in_parts, stream):
    stream()
    calls, threads = [], threading.active_count()

    def interrupted(rows):
        calls.append(rows.start)
        if rows.start == 0:
            raise KeyboardInterrupt

    with (
        pytest.raises(KeyboardInterrupt),
        open_data(configure(data=in_parts(range(100, SIZE, 100)))) as dataset,
    ):
        dataset.aggregate(interrupted)
    assert len(calls) <= 1 + passes.THREADS and threading.active_count() <= threads


def test_shapes_are_read_on_a_cluster(dask_cluster, tmp_path):
    for task, name in [
        ("multiclass", "logits"),
        ("multiclass", "own_spelling"),
        ("binary", "one_hot_columns"),
    ]:
        p = shapes.Predictions(task, seed=2)
        config, own = shapes.SHAPES[name](p)
        data = shapes.written(p.columns(own), tmp_path / f"{name}.parquet")
        shapes.assert_rows_are(p, config | {"data": data, "scheduler": dask_cluster.address})


def test_a_cluster_gives_the_single_machine_rows(opened, configure, in_parts, dask_cluster):
    facts, rows = opened(sample(), **FEATURES)
    config = configure(data=in_parts([1, 2500, 4000]), scheduler=dask_cluster.address, **FEATURES)
    with open_data(config) as dataset:
        assert_same(dataset, facts, rows, dataset.aggregate(lambda rows: [rows]))


@pytest.mark.parametrize(
    "settings",
    [
        {"task": "binary", "truth": "y", "labels": {"positive": "yes"}, **FEATURES},
        {"task": "multiclass", "truth": "y", "models": [{"prediction": "guess"}], "weight": "w"},
        {"task": "regression", "truth": "x", "models": [{"prediction": "p"}], "count": "n"},
    ],
    ids=lambda settings: settings["task"],
)
def test_a_cluster_gives_the_single_machine_metrics(in_parts, dask_cluster, settings):
    config = settings | {"data": in_parts([1, 2500, 4000]), "slices": ["site"], "time": None}
    config["intervals"] = {"replicates": 100}
    alone = reportgen.evaluate(config).metrics
    spread = reportgen.evaluate(config | {"scheduler": dask_cluster.address}).metrics
    assert alone["value"].notna().any()
    pd.testing.assert_frame_equal(spread, alone, rtol=1e-9)


@pytest.mark.parametrize("bounded", [False, True])
@pytest.mark.parametrize("kind", ["binary", "multiclass"])
def test_parquet_parts_on_a_cluster_give_the_single_machine_estimates(
    tmp_path, dask_cluster, monkeypatch, kind, bounded
):
    config, columns = many_classes(3, 3000) if kind == "multiclass" else (binary(), scored(3000))
    for part in range(3):
        pq.write_table(pa.table(columns).slice(1000 * part, 1000), tmp_path / f"{part}.parquet")
    config |= {"data": str(tmp_path), "intervals": {"replicates": 50}}
    alone = reportgen.evaluate(config).metrics
    monkeypatch.setattr("reportgen.evaluation.evaluator.EXACT_LINES", 100 if bounded else 3000)
    spread = reportgen.evaluate(config | {"scheduler": dask_cluster.address}).metrics
    ranking = alone["metric"].isin(["roc_auc", "gini", "average_precision", "ks"])
    exact = alone["metric"].isin(["tp", "fp", "accuracy", "brier", "log_loss"]) | (not bounded)
    allowed = 1e-9 + spread["error_bound"].astype(float).fillna(0)
    assert ((spread["value"] - alone["value"]).abs().fillna(0) <= allowed)[ranking | exact].all()


def test_a_fault_on_a_worker_is_the_usual_message(configure, in_parts, dask_cluster):
    data = in_parts([3000], {"y": ["yes", "no"] * 2999 + ["no", "eh"], "p": [0.5] * SIZE})
    config = configure(data=data, scheduler=dask_cluster.address)
    with pytest.raises(ReportgenError, match=r'part-1.csv:3001: column "y": "eh"'), open_data(config):
        pass


def test_a_killed_worker_changes_nothing_and_no_worker_is_unavailable(
    opened, configure, in_parts, dask_cluster, monkeypatch
):
    facts, rows = opened(sample(), **FEATURES)
    config = configure(data=in_parts(range(250, SIZE, 250)), scheduler=dask_cluster.address, **FEATURES)

    def kill_midway(done, total):
        if total and done >= total / 3:
            dask_cluster.workers[0].kill()

    with open_data(config, progress=kill_midway) as dataset:
        assert_same(dataset, facts, rows, dataset.aggregate(lambda rows: [rows]))
        assert dask_cluster.workers[0].poll() is not None
        dask_cluster.workers[1].kill()
        monkeypatch.setattr(scheduler, "WAIT_SECONDS", 0.5)
        with pytest.raises(UnavailableError, match="no worker"):
            dataset.aggregate(len)


def test_an_unreachable_scheduler_is_unavailable(configure, in_parts, monkeypatch):
    monkeypatch.setattr(scheduler, "WAIT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        config = configure(data=in_parts([]), scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(UnavailableError, match="no Dask scheduler answered"), open_data(config):
            pass


@pytest.mark.parametrize(
    ("settings", "table", "reason"),
    [
        ({}, pa.table({"y": ["yes"], "p": [0.5]}), "a table in memory"),
        ({"data": {"url": "sqlite://", "query": "select 1"}}, None, "a query's result"),
        ({"data": "memory://bucket/d.csv"}, None, "data at a URL"),
        ({"data": "d.csv", "models": [{"fit": "y ~ p"}]}, None, "a fit needs all rows"),
        (
            {"data": "d.csv", "id": "id", "models": [{"score": "p", "data": "own.csv"}]},
            None,
            "a join needs all rows",
        ),
    ],
)
def test_what_a_cluster_cannot_do_is_refused_before_connecting(configure, settings, table, reason):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with (
            pytest.raises(ReportgenError, match=reason),
            open_data(configure(scheduler=address, **settings), table),
        ):
            pass
