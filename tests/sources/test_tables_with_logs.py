"""Delta, Iceberg and Hudi folders, which keep superseded files beside the live ones."""

import base64
import json
import shutil
import struct
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from reportgen.sources import Need
from tests.sources.support import NEEDS, TABLE, opening, read, refusal, upload, write

DAY = [*NEEDS, Need("day", "label", "")]
ODD_DAY = "a b/c%20=é"
LIVE = {(0.85, "female", "1"), (0.125, "male", ODD_DAY), (0.07, "male", None)}


def rows(location, needs=DAY):
    found = read(location, needs)
    listed = list(zip(*(found[need.column] for need in needs), strict=True))
    assert len(listed) == len(set(listed))
    return set(listed)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "lake" / "my table"
    days = ["1", ODD_DAY, None]
    write_deltalake(
        path, pa.table({"score": [9.0] * 3, "sex": ["old"] * 3, "day": days}), partition_by=["day"]
    )
    write_deltalake(path, pa.table({**TABLE, "day": days}), mode="overwrite")
    return path


@pytest.fixture(params=["disk", "bucket"])
def publish(request, tmp_path):
    """Gives the location of the lake folder, as it is now."""
    if request.param == "disk":
        return lambda: str(tmp_path / "lake")
    return lambda: upload(tmp_path / "lake", request.getfixturevalue("bucket"))


def test_only_live_rows_are_read_however_the_files_are_named(table, publish, monkeypatch):
    lake = publish()
    monkeypatch.delenv("AWS_ALLOW_HTTP", raising=False)
    for whole in ["", "/my table", "/my table/", "/my*", "/my table/**/*.parquet", "/my table/day=*"]:
        assert rows(lake + whole) == LIVE, whole
    for part in ["/my table/day=1", "/my table/day=1/*.parquet", "/*/day=1"]:
        assert rows(lake + part) == {(0.85, "female", "1")}, part


def test_a_link_into_a_table(table, tmp_path):
    (tmp_path / "latest").symlink_to(table / "day=1")
    assert rows(tmp_path / "latest") == {(0.85, "female", "1")}


def test_deletes_checkpoints_and_added_columns(table):
    DeltaTable(table).delete("sex = 'male'")
    DeltaTable(table).create_checkpoint()
    later = pa.table({"score": [0.5], "sex": ["male"], "day": ["2"], "age": [40]})
    write_deltalake(table, later, mode="append", schema_mode="merge")
    assert rows(table, [*DAY, Need("age", "number", "")]) == {
        (0.85, "female", "1", None),
        (0.5, "male", "2", 40),
    }
    assert "none of these files is in the current version" in refusal(
        table / "day=__HIVE_DEFAULT_PARTITION__"
    )


def test_a_lost_live_file_is_refused(table):
    shutil.rmtree(table / "day=1")
    assert "log lists this file, but it is missing" in refusal(table)


def test_a_damaged_log_is_refused(table, tmp_path):
    write(table / "_delta_log" / f"{1:020}.json", '{"add": {"pa')
    message = refusal(table)
    assert "cannot read the Delta table" in message
    assert str(tmp_path) not in message


def test_a_missing_extra_gives_its_install_command(table, monkeypatch):
    monkeypatch.setitem(sys.modules, "deltalake", None)
    assert 'pip install ".[delta]"' in refusal(table, exit_code=3)


def deletion_vector(deleted):
    """An inline one, as the Delta protocol lays it out: a portable Roaring bitmap in Z85."""
    bitmap = struct.pack(f"<IIHHI{len(deleted)}H", 12346, 1, 0, len(deleted) - 1, 16, *deleted)
    data = struct.pack("<IQI", 1681511377, 1, 0) + bitmap
    digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    to_z85 = str.maketrans(
        digits + upper + lower + "!#$%&()*+-;<=>?@^_`{|}~", digits + lower + upper + ".-:+=^!/*?&<>()[]{}@%$#"
    )
    inline = base64.b85encode(data, pad=True).decode().translate(to_z85)
    return {
        "storageType": "i",
        "pathOrInlineDv": inline,
        "sizeInBytes": len(data),
        "cardinality": len(deleted),
    }


def write_as_databricks(path, deleted, features=("deletionVectors", "columnMapping")):
    """With features that the deltalake package reads but does not write."""
    stored = pa.table(
        {"col-1": [9.0, 0.85, 9.0, 0.125, 0.07], "col-2": ["old", "female", "old", "male", "male"]}
    )
    (path / "x y").mkdir(parents=True, exist_ok=True)
    pq.write_table(stored, path / "x y/0.parquet")
    fields = [
        {
            "name": name,
            "type": kind,
            "nullable": True,
            "metadata": {"delta.columnMapping.id": n, "delta.columnMapping.physicalName": f"col-{n}"},
        }
        for n, (name, kind) in enumerate({"score": "double", "sex": "string", "day": "date"}.items(), 1)
    ]
    protocol = {
        "minReaderVersion": 3,
        "minWriterVersion": 7,
        "readerFeatures": features,
        "writerFeatures": features,
    }
    metadata = {
        "id": "5fba94ed-9794-4965-ba6e-6ee3c0d22af9",
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps({"type": "struct", "fields": fields}),
        "partitionColumns": ["day"],
        "configuration": {"delta.columnMapping.mode": "name", "delta.columnMapping.maxColumnId": "3"},
    }
    file = {
        "path": "x%20y/0.parquet",
        "partitionValues": {"col-3": "2024-02-29"},
        "size": (path / "x y/0.parquet").stat().st_size,
        "modificationTime": 0,
        "dataChange": True,
        "stats": '{"numRecords": 5}',
        "deletionVector": deletion_vector(deleted),
    }
    actions = [{"protocol": protocol}, {"metaData": metadata}, {"add": file}]
    write(path / "_delta_log" / f"{0:020}.json", "\n".join(map(json.dumps, actions)))


def test_deletion_vectors_and_mapped_columns(tmp_path, publish):
    write_as_databricks(tmp_path / "lake/my table", deleted=[0, 2])
    assert read(publish() + "/my table", DAY) == {**TABLE, "day": ["2024-02-29"] * 3}


def test_deleting_a_row_changes_the_fingerprint(tmp_path):
    fingerprints = set()
    for deleted in ([0], [0, 2]):
        write_as_databricks(tmp_path, deleted)
        with opening(tmp_path) as opened:
            fingerprints.add(opened.fingerprint())
    assert len(fingerprints) == 2


def test_a_feature_of_the_future_is_refused(tmp_path):
    write_as_databricks(tmp_path, [0], features=["deletionVectors", "columnMapping", "rowShadows"])
    assert "rowShadows" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("kind", "marker"), [("Iceberg", "metadata/00001-a.metadata.json"), ("Hudi", ".hoodie/hoodie.properties")]
)
def test_other_kinds_of_table_are_refused_by_name(tmp_path, publish, kind, marker):
    write(tmp_path / "lake/t" / marker, "{}")
    (tmp_path / "lake/t/data").mkdir()
    pq.write_table(pa.table(TABLE), tmp_path / "lake/t/data/0.parquet")
    lake = publish()
    for location in ["/t", "/t/data", "/t/data/*.parquet"]:
        assert f"Apache {kind} table" in refusal(lake + location)
