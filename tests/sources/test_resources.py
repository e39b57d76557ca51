"""Limits, memory and imports, each seen from a process of its own."""

import gc
import gzip
import subprocess
import sys

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.sources.support import CSV, TABLE, batches_of, opening, read

READ = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
from reportgen.config.origin import Origin
from reportgen.config.settings import Source
from reportgen.sources import Need, open_source
from reportgen.errors import ReportgenError

for path in sys.argv[1:]:
    needs = [Need("score", "number", ""), Need("sex", "label", "")]
    needs += [] if path.endswith("large.pq") else [Need("score", "text", "")]
    try:
        with open_source(Source(path=path), needs, Origin(), ("data",)) as opened:
            print(*(batch.size for part in opened.parts for batch in part.batches()))
    except ReportgenError as error:
        print(error)
print(*{"deltalake", "fsspec", "sqlalchemy", "python_calamine"} & set(sys.modules))
print(__import__("pyarrow").default_memory_pool().max_memory())
"""
MEGABYTE = 2**20

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="memory is capped in Linux's way")


def read_apart(*paths):
    """What was said about each path, the heavy libraries that were imported, and Arrow's peak memory."""
    *said, imported, peak = subprocess.check_output(
        [sys.executable, "-c", READ, *paths], text=True
    ).splitlines()
    return said, imported, int(peak)


def test_csv_and_parquet_import_no_heavy_library(csv_file, tmp_path):
    pq.write_table(
        pa.table({"score": [0.5, None, None], "sex": [1.0, 0.0, None], "x": [1, 2, None]}), tmp_path / "p.pq"
    )
    untidy = csv_file('Title\nscore;sex\n0,5;" a"\n;\n85%;b\nNA;\n', "untidy.csv")
    said, imported, _ = read_apart(csv_file(CSV), untidy, tmp_path / "p.pq")
    assert (said, imported) == (["3", "3", "2"], "")


def test_each_limit_is_refused_in_capped_memory(csv_file, tmp_path):
    def endless(name, start, filling):
        """Four gigabytes when unpacked."""
        piece = gzip.compress(filling * (4 * MEGABYTE // len(filling)))
        return csv_file(gzip.compress(start.encode()) + piece * 1000, name)

    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "score", 1
    book.save(tmp_path / "p.xlsx")
    expected = {
        endless("a.csv.gz", "", b"x"): "a.csv.gz:1: the line is longer than the limit of 16 MB",
        endless("b.csv.gz", CSV, b","): "b.csv.gz:5: the line is longer",
        endless("c.csv.gz", CSV + '1,"', b"1,a\n"): "c.csv.gz:5: unclosed quote",
        endless("d.jsonl.gz", '{"a": "', b"x"): "d.jsonl.gz:1: the line is longer",
        endless("e.json.gz", '[{"a": "', b"x"): "at most 16 MB",
        csv_file('{"a": ' + "[" * 100_000, "f.jsonl"): "is not a JSON record",
        csv_file("score,sex" + ",x" * 200_000 + "\n", "g.csv"): "limit of 100,000 columns",
        tmp_path / "p.xlsx": "reach to XFD1048576",
    }
    said, _, _ = read_apart(*expected)
    assert [line for line, phrase in zip(said, expected.values(), strict=True) if phrase not in line] == []


def test_a_line_within_the_limit_is_read(csv_file):
    content = (
        CSV.replace("\n", ",\n")
        .replace("sex,", "sex,note")
        .replace("female,", "female," + "x" * 15 * MEGABYTE)
    )
    assert read(csv_file(content)) == TABLE


def test_one_large_row_group_streams_in_large_batches(tmp_path):
    rows = 12_000_000
    table = pa.table({"score": np.arange(rows, dtype=float), "sex": np.zeros(rows, np.int8)})
    pq.write_table(table, tmp_path / "large.pq", rows, use_dictionary=False, compression="none")
    (sizes,), _, peak = read_apart(tmp_path / "large.pq")
    *full, last = map(int, sizes.split())
    assert sum(full) + last == rows
    assert 250_000 <= min(full) <= max(full) <= 1_000_000
    assert peak < table.nbytes / 2


def test_passes_over_parquet_leave_no_footer_for_the_garbage_collector(tmp_path):
    """A large file's footer takes megabytes, and is read for each part in each pass."""
    pq.write_table(pa.table(TABLE), tmp_path / "p.parquet")

    def footers():
        return sum(type(item) is pq.FileMetaData for item in gc.get_objects())

    with opening(tmp_path / "p.parquet") as opened:
        gc.disable()
        try:
            before = footers()
            for _ in range(5):
                assert batches_of(opened)[0].size == 3
            assert footers() == before
        finally:
            gc.enable()
