"""Workers on other machines cannot see this one's temporary folder."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import Client, LocalCluster
from sklearn.metrics import roc_auc_score

import reportgen
from tests.sources.support import write
from tests.support import binary, scored


def json_array(table, folder):
    write(folder / "0.json", json.dumps(table.to_pylist()))


def gzipped_parquet(table, folder):
    pq.write_table(table, packed := pa.BufferOutputStream())
    write(folder / "0.parquet.gz", gzip.compress(packed.getvalue().to_pybytes()))


@pytest.fixture(scope="module")
def cluster():
    settings = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, processes=False, **settings) as running:
        yield running.scheduler_address


@pytest.mark.parametrize("save", [json_array, gzipped_parquet])
def test_no_task_names_a_temporary_copy(cluster, tmp_path, scratch, monkeypatch, save):
    columns, sent, submit = scored(400), [], Client.submit
    save(pa.table(columns), tmp_path / "parts")

    def record(client, *arguments, **options):
        sent.extend(argument for argument in arguments if isinstance(argument, bytes))
        return submit(client, *arguments, **options)

    monkeypatch.setattr(Client, "submit", record)
    metrics = reportgen.evaluate(binary(data=str(tmp_path / "parts"), scheduler=cluster)).metrics
    auc = metrics.query("metric == 'roc_auc'")["value"].item()
    assert auc == pytest.approx(roc_auc_score(columns["y"], columns["p"]), rel=1e-12)
    assert not [task for task in sent if scratch.name.encode() in task]  # a path is pickled in pieces

    write(
        tmp_path / "plain.csv",
        "y,p\n" + "".join(f"{y},{p}\n" for y, p in zip(columns["y"], columns["p"], strict=True)),
    )
    reportgen.evaluate(binary(data=str(tmp_path / "plain.csv"), scheduler=cluster))
    assert [task for task in sent if b"plain.csv" in task]
