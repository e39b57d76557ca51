"""Random tables in random forms read alike, and a corrupted file is read or refused, but never crashes."""

import csv
import gzip
import io
import json
from contextlib import suppress
from unittest.mock import patch

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.errors import ReportgenError
from reportgen.sources import Need
from reportgen.sources.formats import lines
from tests.sources.support import NEEDS, read, write

ALL_NEEDS = [*NEEDS, Need("note", "text", "")]
words = st.text("ab1 ,;|\t\n\"'é名%", max_size=6).map(lambda word: word.strip() or None)
# A workbook's writer keeps 15 digits.
scores = st.floats(-1e9, 1e9).map(lambda score: float(f"{score:.15g}")) | st.none()
rows = st.fixed_dictionaries({"score": scores, "sex": words, "note": words, "other": words})
tables = st.lists(rows, min_size=1, max_size=8)


def as_text(table, draw):
    delimiter, mark = draw(st.sampled_from(",;\t|")), draw(st.sampled_from(".,"))
    ending, names = draw(st.sampled_from(["\n", "\r\n"])), draw(st.permutations(list(table[0])))
    trailing = draw(st.sampled_from([[], [""]]))
    text = io.StringIO()
    text.write(draw(st.sampled_from(["", "\ufeff", f"sep={delimiter}\n", "A title, with a comma\n\n"])))
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    writer = csv.writer(text, delimiter=delimiter, lineterminator=ending, quoting=quoting)
    writer.writerow([draw(st.sampled_from([name, name.upper(), f" {name} "])) for name in names])
    for row in table:
        spelled = {
            **row,
            "score": None if row["score"] is None else f"{row['score']:.17e}".replace(".", mark),
        }
        writer.writerow([*(spelled[name] for name in names), *trailing])
        text.write(draw(st.sampled_from(["", "", "\r", "  \n", f"{delimiter}\n"])))
    return text.getvalue().encode()


def as_workbook(table, _):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [table[0], *(map(row.get, table[0]) for row in table)]:
        book.active.append(list(row))
    book.save(content)
    return content.getvalue()


def as_parquet(table, draw):
    content = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(table), content, draw(st.integers(1, 9)))
    return content.getvalue()


def as_feather(table, _):
    content, arrow = io.BytesIO(), pa.Table.from_pylist(table)
    with pa.ipc.new_file(content, arrow.schema) as writer:
        writer.write_table(arrow, 3)
    return content.getvalue()


WRITERS = {
    "csv": as_text,
    "csv.gz": lambda table, draw: gzip.compress(as_text(table, draw), mtime=0),
    "json": lambda table, draw: json.dumps(table, indent=draw(st.sampled_from([None, 1]))).encode(),
    "jsonl": lambda table, _: "\n".join(json.dumps(row, ensure_ascii=False) for row in table).encode(),
    "parquet": as_parquet,
    "feather": as_feather,
    "xlsx": as_workbook,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("any")


@pytest.mark.parametrize("extension", WRITERS)
@settings(max_examples=40)
@given(tables, st.sampled_from([16, 2**20]), st.data())
def test_any_table_in_any_form_reads_as_written(folder, extension, table, run_bytes, data):
    path = write(folder / f"p.{extension}", WRITERS[extension](table, data.draw))
    filled = [row for row in table if any(value is not None for value in row.values())]
    with patch.object(lines, "RUN_BYTES", run_bytes):
        found = read(path, ALL_NEEDS)
    assert found == {need.column: [row[need.column] for row in filled] for need in ALL_NEEDS if filled}


@pytest.mark.parametrize("extension", WRITERS)
@settings(max_examples=60)
@given(tables, st.data())
def test_a_corrupted_file_gives_sound_rows_or_a_message(folder, extension, table, data):
    content = bytearray(WRITERS[extension](table, data.draw))
    noise = st.binary(max_size=3) | st.sampled_from([b'"', b",", b"\n", b"\0", b"{", b"]"])
    for _ in range(data.draw(st.integers(1, 3))):
        start, junk = data.draw(st.integers(0, 9999)) % (len(content) + 1), data.draw(noise)
        content[start : start + data.draw(st.sampled_from([len(junk), len(junk), 0, 9999]))] = junk
    with suppress(ReportgenError):
        found = read(write(folder / f"bad.{extension}", bytes(content)), ALL_NEEDS)
        assert len({len(values) for values in found.values()}) <= 1
        assert float("inf") not in map(abs, filter(None, found.get("score", [])))
