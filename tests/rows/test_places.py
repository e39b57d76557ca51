"""The places of many rows of a text file."""

import json

import numpy as np
import pytest

from reportgen.config import Origin, Source
from reportgen.sources import Need, open_source
from reportgen.sources.formats import lines


def places_in(path):
    """The ids in a file, and a function that gives each one's place."""
    with open_source(Source(path=str(path)), [Need("id", "text", "id")], Origin(), ("data",)) as source:
        (batch,) = source.parts[0].batches()
    return batch.texts["id"].to_pylist(), batch.locate


def lines_of(path, ids):
    """The line that each id is on, found by searching the text."""
    text = path.read_bytes().splitlines()
    return [next(n for n, line in enumerate(text, 1) if f"<{id}>".encode() in line) for id in ids]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["rows.csv", "rows.jsonl"])
def test_each_row_is_placed_on_its_line_in_any_order(tmp_path, monkeypatch, name, end):
    monkeypatch.setattr(lines, "RUN_BYTES", 61)
    rng = np.random.default_rng(0)
    rows = ["id,note"] if name == "rows.csv" else []
    for n in range(150):
        note = rng.choice(["a", f"two{end}lines"])
        rows.append(f'<{n}>,"{note}"' if name == "rows.csv" else json.dumps({"id": f"<{n}>", "note": note}))
        rows += [""] * rng.choice(3, p=[0.8, 0.1, 0.1])
    path = tmp_path / name
    path.write_bytes(end.join(rows).encode())
    ids, locate = places_in(path)
    assert len(ids) == 150
    asked = [*range(150), *rng.permutation(150)[:20].tolist()]
    assert [locate(row) for row in asked] == [f"{name}:{line}" for line in lines_of(path, asked)]


@pytest.mark.parametrize("name", ["rows.csv", "rows.jsonl", "rows.json"])
def test_rows_in_order_are_placed_without_a_reading_for_each(tmp_path, monkeypatch, name):
    records = [{"id": f"<{n}>"} for n in range(300)]
    texts = {
        "rows.csv": "id\n" + "".join(f"<{n}>\n" for n in range(300)),
        "rows.jsonl": "\n".join(map(json.dumps, records)),
        "rows.json": json.dumps(records, indent=1),
    }
    (tmp_path / name).write_text(texts[name])
    monkeypatch.setattr(lines, "RUN_BYTES", 200)
    with open_source(Source(path=str(tmp_path / name)), [Need("id", "text", "id")], Origin(), ()) as source:
        (batch,) = source.parts[0].batches()
        readings, pieces = [], lines.TextFile.pieces
        monkeypatch.setattr(lines.TextFile, "pieces", lambda text: readings.append(text) or pieces(text))
        places = [batch.locate(row) for row in range(300)]
    last = {
        "rows.csv": "rows.csv:301",
        "rows.jsonl": "rows.jsonl:300",
        "rows.json": "rows.json:899, record 300",
    }
    assert places[-1] == last[name]
    assert len(readings) <= 3
