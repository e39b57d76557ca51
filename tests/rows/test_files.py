"""Rows from files, errors.csv, and data that is no longer what was evaluated."""

import csv
import io
import pickle
import zipfile

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from distributed import LocalCluster
from typer.testing import CliRunner

import reportgen
from reportgen import ReportgenError
from reportgen.cli.commands import app
from reportgen.dataset import passes
from reportgen.sources import tables
from reportgen.sources.formats import lines
from tests.rows.test_errors import QUICK, customers, run, worst_first
from tests.support import binary, pdf_pages, write_case

TEXT = """\
Exported on Monday
id,y,p,note
007,1,0.9,plain

008,0,0.8,"two
lines"
009,1,,plain
010,1,0.1,=1+1
011,0,0.2,plain
"""


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8"), newline="")))


@pytest.fixture
def config(tmp_path):
    (tmp_path / "scored.csv").write_text(TEXT)
    return binary(data=str(tmp_path / "scored.csv"), id="id", features=["note"], thresholds=[0.5], **QUICK)


def test_a_row_of_a_file_goes_by_its_line_and_keeps_its_spelling(config):
    assert reportgen.evaluate(config).errors().reset_index().to_dict("records") == [
        {"place": "scored.csv:8", "id": "010", "y": 1, "predicted": 0, "p": 0.1, "note": "=1+1"},
        {"place": "scored.csv:5", "id": "008", "y": 0, "predicted": 1, "p": 0.8, "note": "two\nlines"},
    ]


def test_a_joined_models_column_is_that_of_the_same_id(tmp_path):
    frame = customers(60).rename_axis("id")
    frame[["y", "p"]].to_csv(tmp_path / "main.csv")
    frame["q"].rename("p").iloc[:9:-1].to_csv(tmp_path / "own.csv")
    models = [{"score": "p"}, {"name": "old", "score": "p", "data": str(tmp_path / "own.csv")}]
    result = run(str(tmp_path / "main.csv"), id="id", models=models, thresholds=[0.5])
    errors, joined = result.errors(None), frame.iloc[10:]
    assert errors["id"].tolist() == worst_first(joined, joined["p"] >= 0.5)
    assert errors["old: p"].tolist() == frame["q"][errors["id"]].tolist()
    assert list(errors.index) == [f"main.csv:{frame.index.get_loc(id) + 2}" for id in errors["id"]]
    frame["p"].to_csv(tmp_path / "own.csv")
    with pytest.raises(ReportgenError, match=r"own\.csv: has changed"):
        result.errors()


@pytest.mark.parametrize("use_case", [{"threshold": 0.4}, {"top": 20, "per": "day"}])
def test_streamed_files_give_the_rows_that_held_ones_do(tmp_path, monkeypatch, use_case):
    frame = customers(1000).rename_axis("id").assign(n=lambda rows: rows["age"] % 3)
    frame.iloc[::11, 1] = np.nan
    frame[:600].to_csv(tmp_path / "a.csv")
    frame[600:].to_csv(tmp_path / "b.csv")
    settings = {"id": "id", "count": "n", "features": ["age"], "models": [{"score": "p"}, {"score": "q"}]}
    settings["use_cases"] = [{"name": "Work", **use_case}]
    held = run(str(tmp_path / "*.csv"), **settings)
    errors, split = held.errors(50), held.disagreements()
    monkeypatch.setattr(passes, "HELD_LINES", 100)
    monkeypatch.setattr(tables, "_BLOCK_ROWS", 500)
    monkeypatch.setattr(lines, "RUN_BYTES", 9000)
    streamed = run(str(tmp_path / "*.csv"), **settings)
    pd.testing.assert_frame_equal(streamed.errors(50), errors)
    pd.testing.assert_frame_equal(streamed.disagreements(), split)
    for place, id in errors["id"].items():
        name, line = place.split(":")
        assert (tmp_path / name).read_text().splitlines()[int(line) - 1].startswith(f"{id},")


def test_a_cluster_gives_the_rows_that_one_machine_does(tmp_path):
    frame = customers().rename_axis("id")
    frame[:100].to_parquet(tmp_path / "a.parquet")
    frame[100:].to_parquet(tmp_path / "b.parquet")
    settings = {"id": "id", "features": ["age"], "use_cases": [{"name": "Work", "top": 30}]}
    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        errors = run(str(tmp_path), scheduler=cluster.scheduler_address, **settings).errors()
    assert errors["id"].tolist() == worst_first(frame, frame["p"].rank(ascending=False) <= 30)[:20]
    pd.testing.assert_frame_equal(errors, run(str(tmp_path), **settings).errors())


def test_a_file_that_changed_or_went_gives_no_rows(config, tmp_path):
    result = reportgen.evaluate(config)
    (tmp_path / "scored.csv").write_text(TEXT.replace("008", "999"))
    for call in (result.errors, lambda: result.write(tmp_path / "out", ["errors"])):
        with pytest.raises(ReportgenError, match=r"scored\.csv: has changed since it was evaluated"):
            call()
    (tmp_path / "scored.csv").unlink()
    with pytest.raises(ReportgenError, match="the data is read again, and that failed"):
        result.errors()


def test_a_dataframe_that_changed_gives_the_rows_of_the_run_or_none():
    frame = customers()
    result = run(frame, features="all")
    before = result.errors()
    frame.index = frame.index[::-1]
    frame["p"] = 1 - frame["p"]
    frame["later"] = 1
    pd.testing.assert_frame_equal(result.errors(), before)

    ages = np.arange(40.0)
    result = run(pd.DataFrame({"y": ages % 2, "p": ages / 40, "age": ages}, copy=False), features=["age"])
    ages[:] = ages[::-1].copy()
    with pytest.raises(ReportgenError, match="the table: has changed"):
        result.errors()


def test_a_pickle_holds_no_row_but_finds_those_of_a_file(config):
    from_file = reportgen.evaluate(config)
    assert pickle.loads(pickle.dumps(from_file)).errors().equals(from_file.errors())

    from_table = reportgen.evaluate(
        config, customers().rename(index="secret-{}".format).rename_axis("id").assign(note="a")
    )
    assert len(from_table.errors())
    assert b"secret-" not in pickle.dumps(from_table)
    with pytest.raises(ReportgenError, match="pickled without the table"):
        pickle.loads(pickle.dumps(from_table)).errors()


@pytest.mark.parametrize("asked_first", [True, False])
def test_the_file_from_python_has_the_callers_index(tmp_path, asked_first):
    frame = customers()
    result = run(frame, thresholds=[0.5], output={"formats": ["errors"] if asked_first else []})
    if asked_first:
        result = pickle.loads(pickle.dumps(result))
    result.write(tmp_path, ["errors"])
    assert [row["index"] for row in rows_of(tmp_path / "errors.csv")] == worst_first(frame, frame["p"] >= 0.5)


def test_the_command_writes_a_safe_file_keeps_it_from_history_and_removes_it_later(tmp_path):
    columns = {"y": [1, 0, 1], "p": [0.1, 0.2, 0.9], "=note": ["@SUM(A1)", "a", "a"], "change": [-2.5, 1, 1]}
    path = write_case(tmp_path, binary(features=["=note", "change"], history="history", **QUICK), columns)

    def command(formats):
        ran = CliRunner().invoke(
            app, ["run", str(path), "--out", str(tmp_path / "out"), "--formats", formats]
        )
        assert ran.exit_code == 0, ran.output

    command("errors")
    assert rows_of(tmp_path / "out/errors.csv") == [
        {
            "place": "model.csv:2",
            "y": "1",
            "predicted": "0",
            "p": "0.1",
            "'=note": "'@SUM(A1)",
            "change": "-2.5",
        }
    ]
    assert list(tmp_path.glob("history/*/results.json")) and not list(tmp_path.glob("history/*/errors.csv"))
    command("md")
    assert not (tmp_path / "out/errors.csv").exists()


def texts_in(path):
    """All that a file holds, also inside a PDF or an archive."""
    yield path.read_bytes()
    if path.suffix == ".pdf":
        yield "".join(pdf_pages(path)).replace(" ", "").encode()
        with pypdfium2.PdfDocument(path) as pdf:
            yield from (bytes(pdf.get_attachment(n).get_data()) for n in range(pdf.count_attachments()))
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            yield from map(archive.read, archive.namelist())


def test_no_other_output_names_a_row_or_a_rare_category(tmp_path):
    frame = customers(400).rename_axis("id").reset_index()
    frame.loc[:2, ["y", "p", "q", "day"]] = [1, 0.0001, 0.9, "Zanzibar"]
    frame.loc[0, "id"] = "Quixote"
    models = [{"score": "p"}, {"score": "q"}]
    config = binary(
        id="id", features=["day", "age"], slices=["day"], models=models, history="history", **QUICK
    )
    result = reportgen.evaluate(write_case(tmp_path, config, frame.to_dict("list")))
    result.write(tmp_path / "out", ["html", "pdf", "docx", "md", "junit", "figures", "errors"])

    def naming(word):
        files = (path for path in tmp_path.glob("*/**/*") if path.is_file())
        return [path.name for path in files if any(word in text.lower() for text in texts_in(path))]

    tables = [result.metrics, result.findings, result.segments, result.stability]
    (tmp_path / "out/tables.txt").write_text("".join(table.to_csv() for table in tables), "utf-8")
    (tmp_path / "out/result.pickle").write_bytes(pickle.dumps(result))
    assert naming(b"quixote") == naming(b"zanzibar") == ["errors.csv"]
    assert {"report.html", "report.pdf", "results.json"} <= set(naming(b"tue"))
