"""One small table, and a way to read any source into plain lists."""

import math

import pytest

from reportgen.config.origin import Origin
from reportgen.config.settings import Source
from reportgen.errors import ReportgenError
from reportgen.sources import Need, open_source, open_table
from tests.s3 import s3_client

NEEDS = (Need("score", "number", "c.yaml:7: score"), Need("sex", "label", "c.yaml:3: truth"))
CSV = "score,sex\n0.85,female\n0.125,male\n0.07,male\n"
TABLE = {"score": [0.85, 0.125, 0.07], "sex": ["female", "male", "male"]}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def put(bucket, objects):
    client = s3_client()
    for key, content in objects.items():
        client.put_object(Bucket=bucket.removeprefix("s3://"), Key=key, Body=content)


def upload(folder, bucket):
    """The URL of a folder's copy in the bucket."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    put(bucket, {path.relative_to(folder.parent).as_posix(): path.read_bytes() for path in files})
    return f"{bucket}/{folder.name}"


def opening(path=None, needs=NEEDS, **settings):
    return open_source(Source(path=path and str(path), **settings), needs, Origin(), ("data",))


def batches_of(opened):
    return [batch for part in opened.parts for batch in part.batches()]


def columns_of(batches):
    """With None for a missing value of any kind."""
    columns = {}
    for batch in batches:
        found = {name: array.to_pylist() for name, array in {**batch.labels, **batch.texts}.items()}
        for name, numbers in batch.numbers.items():
            found[name] = [None if math.isnan(number) else number for number in numbers.tolist()]
        for name, values in found.items():
            assert len(values) == batch.size
            columns.setdefault(name, []).extend(values)
    return columns


def read(path=None, needs=NEEDS, **settings):
    with opening(path, needs, **settings) as opened:
        return columns_of(batches_of(opened))


def read_table(table, needs=NEEDS):
    with open_table(table, needs) as opened:
        return columns_of(batches_of(opened))


def refusal(path=None, needs=NEEDS, exit_code=2, **settings):
    with pytest.raises(ReportgenError) as caught:
        read(path, needs, **settings)
    assert caught.value.exit_code == exit_code, caught.value
    return str(caught.value)


def everything_said(error):
    """The text of an exception and of all those behind it, also the ones that a traceback hides."""
    return f"{error!r} {error} {everything_said(error.__cause__ or error.__context__)}" if error else ""
