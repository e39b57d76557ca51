import gzip
import sys

import pytest

from reportgen.errors import UnavailableError
from reportgen.sources import Need
from reportgen.sources.stores import open_store, store_errors
from tests.s3 import s3_client
from tests.sources.support import CSV, NEEDS, TABLE, put, read, refusal

HEADER, *ROWS = CSV.splitlines(keepends=True)


def test_files_folders_and_globs_with_marker_keys(bucket):
    put(bucket, {f"set/day={n}/part-0.c000": HEADER + row for n, row in enumerate(ROWS)})
    put(bucket, {"set": "", "set/": "", "set/day=0/": "", "set/day=9/": "", "set_$folder$": ""})
    put(bucket, {"set/_SUCCESS": "x", "set/day=1/plot.png": "x", "settings.txt": "x"})
    needs = [*NEEDS, Need("day", "label", "")]
    for location in ["set", "set/", "set/*", "set/day=*", "set/day=*/", "set/*/part-*", "set/**", "s*et"]:
        assert read(f"{bucket}/{location}", needs) == {**TABLE, "day": ["0", "1", "2"]}, location
    assert read(f"{bucket}/set/day=0/part-0.c000") == {"score": [0.85], "sex": ["female"]}
    assert "not found" in refusal(f"{bucket}/other", exit_code=3)
    assert "not found" in refusal(f"{bucket}-other/set", exit_code=3)


def test_a_glob_gives_both_the_files_and_the_folders_that_it_matches(bucket):
    put(
        bucket,
        {"run-1.csv": HEADER + ROWS[0], "run-2/a.csv": HEADER + ROWS[1], "run-2/b/c.csv": HEADER + ROWS[2]},
    )
    assert read(f"{bucket}/run-*") == read(bucket) == TABLE


def test_a_second_run_reads_what_was_added(bucket):
    put(bucket, {"set/0.csv": HEADER + ROWS[0]})
    assert read(f"{bucket}/set/*.csv")["score"] == read(f"{bucket}/set")["score"] == [0.85]
    put(bucket, {"set/1.csv": HEADER + ROWS[1] + ROWS[2]})
    assert read(f"{bucket}/set/*.csv") == read(f"{bucket}/set") == TABLE


def test_a_gzip_encoded_object_is_read_only_if_it_is_whole(bucket):
    packed, settings = (
        gzip.compress(CSV.encode()),
        {"Bucket": bucket.removeprefix("s3://"), "ContentEncoding": "gzip"},
    )
    s3_client().put_object(Key="p.csv", Body=packed, **settings)
    s3_client().put_object(Key="cut.csv", Body=packed[:-10], **settings)
    assert read(f"{bucket}/p.csv") == TABLE
    assert "cut off" in refusal(f"{bucket}/cut.csv")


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
