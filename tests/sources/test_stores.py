import sys

import pytest

from reportgen.errors import UnavailableError
from reportgen.sources.stores import open_store, store_errors
from tests.s3 import s3_client


def put(bucket, objects):
    client = s3_client()
    for key, content in objects.items():
        client.put_object(Bucket=bucket.removeprefix("s3://"), Key=key, Body=content)


def test_a_store_sees_what_others_have_written_since(bucket):
    put(bucket, {"set/1.csv": "a"})
    store, path = open_store(f"{bucket}/set")
    assert store.ls(path) == [f"{path}/1.csv"]
    put(bucket, {"set/2.csv": "b"})
    assert store.ls(path) == [f"{path}/1.csv", f"{path}/2.csv"]


def test_a_stores_error_tells_no_secret(monkeypatch):
    monkeypatch.setenv("FOLDER", "s3cret")
    with pytest.raises(UnavailableError) as caught, store_errors("s3://b/${FOLDER}", action="write to it"):
        raise PermissionError("b/s3cret is locked")
    assert "s3://b/${FOLDER}: cannot write to it: PermissionError: b/${FOLDER} is locked" in str(caught.value)


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec", None)
    with pytest.raises(UnavailableError, match=r'pip install "\.\[remote\]"'):
        open_store("s3://b/p.csv")
