"""Files without a header row, tables with spaces, NumPy's arrays, and the files that are only named."""

import pickle
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest

from reportgen.config.origin import Origin
from reportgen.config.settings import Source
from reportgen.errors import ReportgenError
from reportgen.sources import Need, open_source
from reportgen.sources.formats import lines

TABLE = np.array([[1, 0.8], [0, 0.25], [1, 0.5]])
RIGHT = (["1", "0", "1"], [0.8, 0.25, 0.5])
HEADER = {"header": ("y", "p")}


def read(path, truth="y", score="p", **settings):
    needs = [Need(truth, "label", "truth"), Need(score, "number", "score")]
    with open_source(Source(path=str(path), **settings), needs, Origin(), ("data",)) as source:
        batches = [batch for part in source.parts for batch in part.batches()]
    labels = [label for batch in batches for label in batch.labels[truth].to_pylist()]
    return labels, [number for batch in batches for number in batch.numbers[score].tolist()]


def refusal(path, **settings):
    with pytest.raises(ReportgenError) as caught:
        read(path, **settings)
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("1,0.8\n0,0.25\n1,0.5\n", HEADER),
        ("\ufeff\r\n1;0,8;\r\n0;0,25;\r\n1;0,5;", HEADER),
        ("Y,P\n1,0.8\n0,0.25\n1,0.5\n", HEADER),
        ("1 0.8\n0 0.25\n1 0.5\n", HEADER),
        ("y p\n1 0,8\n0 0,25\n1 0,5\n", {}),
        ("  y     p\r\n  1 \t 0.8 \r\n\r\n  0  0.25\r\n  1   0.5  ", {}),
        ("y    p\n1  0.8\n0 0.25\n1  0.5\n", {"delimiter": " "}),
        ('"y" "a b" "p"\n"1" 1 "x  y" 0.8\n"2" 0 "" 0.25\n"3" 1 z 0.5\n', {}),
        ("y q p\n1  0.8\n0 3 0.25\n1 4 0.5\n", {}),
        ("   y     p\n0  1  0.80\n1  0  0.25\n2  1  0.50\n", {}),
        ("# y p\n1 0.8\n0 0.25\n1 0.5\n", {}),
        ("# y,p\n1,0.8\n0,0.25\n1,0.5\n", {}),
    ],
)
@pytest.mark.parametrize("piece", [5, 2**21])
def test_text(tmp_path, monkeypatch, text, settings, piece):
    monkeypatch.setattr(lines, "RUN_BYTES", piece)
    (tmp_path / "d.txt").write_bytes(text.encode())
    assert read(tmp_path / "d.txt", **settings) == RIGHT


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        ("1,0.8\n0,0.25\n", {}, "\n  header: [column1, column2]"),
        ("1,0.8,3\n0,0.25,4\n", HEADER, "data.header: lists 2, but"),
        ("y   p\n1  0.8\n\n0    x\n", {}, 'd.txt:4: column "p": "x"'),
        ("y  q   p\n1  2 0.8\n0  3 0.3\n0    0.3\n", {}, 'd.txt:4: the row "0 0.3" has 2 fields'),
    ],
)
def test_faults_in_text(tmp_path, text, settings, expected):
    (tmp_path / "d.txt").write_text(text)
    assert expected in refusal(tmp_path / "d.txt", **settings)


def test_a_sheet_without_a_header(tmp_path):
    pd.DataFrame(TABLE).to_excel(tmp_path / "d.xlsx", header=False, index=False, startrow=2, startcol=1)
    assert read(tmp_path / "d.xlsx", **HEADER) == RIGHT


def test_a_file_that_names_its_columns_takes_no_header(tmp_path):
    pd.DataFrame(TABLE, columns=["p", "y"]).to_parquet(tmp_path / "d.parquet")
    assert "names its own columns" in refusal(tmp_path / "d.parquet", **HEADER)


@pytest.mark.parametrize(
    ("array", "settings"),
    [
        (TABLE, HEADER),
        (np.asfortranarray(TABLE.astype(">f8")), {"truth": "0", "score": "1"}),
        (TABLE, {"header": ("all",), "truth": "all[0]", "score": "all[1]"}),
        (np.array([(y, p) for y, p in TABLE], [("y", "i1"), ("p", "f8")]), {}),
        (np.array([(f"{y:g}", [0, p]) for y, p in TABLE], [("y", "U3"), ("s", "f8", 2)]), {"score": "s[1]"}),
    ],
)
def test_an_array(tmp_path, array, settings):
    np.save(tmp_path / "d.npy", array)
    assert read(tmp_path / "d.npy", **settings) == RIGHT


def test_an_array_numbers_its_rows(tmp_path):
    np.save(tmp_path / "d.npy", TABLE[:, 1])
    assert read(tmp_path / "d.npy", truth="row", header=("p",)) == (["0", "1", "2"], RIGHT[1])


def test_nothing_is_unpickled(tmp_path, monkeypatch):
    np.save(tmp_path / "d.npy", TABLE.astype(object))
    for name in ("load", "loads"):
        monkeypatch.delattr(pickle, name)
    assert "never unpickled" in refusal(tmp_path / "d.npy", **HEADER)


def database(connect):
    def write(path):
        with closing(connect(str(path))) as connection:
            connection.execute("create table t (y int)")

    return write


@pytest.mark.parametrize(
    ("name", "write", "expected"),
    [
        ("d.db", database(sqlite3.connect), 'data: {url: "sqlite:///'),
        ("d.db", database(duckdb.connect), 'data: {url: "duckdb:///'),
        ("d.txt", lambda path: path.write_text("% Iris\n\n@RELATION iris\n"), "ARFF"),
        ("d.csv", lambda path: path.write_bytes(pickle.dumps(TABLE)), "pickle"),
        ("d.pkl", lambda path: path.write_bytes(pickle.dumps(TABLE, protocol=0)), "pickle"),
        ("d.npz", lambda path: np.savez(path, y=TABLE), "NumPy archive"),
    ],
)
def test_other_files_are_named_for_what_they_are(tmp_path, name, write, expected):
    write(tmp_path / name)
    assert expected in refusal(tmp_path / name)


def test_a_field_that_first_comes_late_in_json_is_found(tmp_path):
    rows = ['{"y": 0, "judge": {"note": "a"}}'] * 100 + ['{"y": 1, "judge": {"score": 0.7}}']
    (tmp_path / "d.jsonl").write_text("\n".join(rows))
    assert read(tmp_path / "d.jsonl", score="judge.score")[1][-1] == 0.7
    assert 'Did you mean "judge.score"?' in refusal(tmp_path / "d.jsonl", score="judge.scor")
