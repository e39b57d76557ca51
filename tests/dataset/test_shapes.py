"""One set of predictions, written in every shape and format, gives the same rows and the same results."""

import json
import math

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import reportgen
from reportgen.config import load_config
from reportgen.dataset import passes
from tests.opening import open_data

CLASSES = {"binary": ["ham", "spam"], "multiclass": ["cat", "dog", "fox"]}
ROWS = 40


class Predictions:
    """Probabilities in thousandths, with zeros for sparse vectors and values on the default thresholds."""

    def __init__(self, task, seed):
        rng = np.random.default_rng(seed)
        self.task, self.classes = task, CLASSES[task]
        count = len(self.classes)
        thousandths = rng.multinomial(1000, rng.dirichlet(np.ones(count), ROWS))
        thousandths[:3] = [[800, 200], [200, 800], [1000, 0]] if count == 2 else np.eye(3) * 1000
        self.scores = (thousandths / 1000).tolist()
        self.truth = [self.classes[rng.choice(count, p=row)] for row in self.scores]
        self.best = [int(np.argmax(row)) for row in self.scores]
        self.predicted = [self.classes[position] for position in self.best]

    def each(self, write):
        return [write(row) for row in self.scores]

    def by_class(self, write=lambda score: score):
        return {f"p_{name}": [write(row[n]) for row in self.scores] for n, name in enumerate(self.classes)}

    def config(self, model, **settings):
        labels = {"classes": self.classes} | ({"positive": "spam"} if self.task == "binary" else {})
        labels |= settings.pop("labels", {})
        models = [{"name": "m", "prediction": "predicted", **model}]
        return {"task": self.task, "truth": "y", "labels": labels, "models": models, **settings}

    def columns(self, own):
        return {"id": list(range(ROWS)), "y": self.truth, "predicted": self.predicted, **own}


def sparse(row):
    indices = [n for n, score in enumerate(row) if score]
    return len(row), indices, [row[n] for n in indices]


def stored_vector(row):
    if all(row):
        return {"type": 1, "size": None, "indices": None, "values": row}
    return dict(zip(["type", "size", "indices", "values"], [0, *sparse(row)], strict=True))


def records(p, row):
    """Best first, as Hugging Face's pipelines give them."""
    ranked = sorted(zip(p.classes, row, strict=True), key=lambda pair: -pair[1])
    return [{"label": name, "score": score} for name, score in ranked]


def keyed(p, row):
    return {record["label"]: record["score"] for record in records(p, row)}


CELLS = {
    "list": lambda p, row: row,
    "JSON text": lambda p, row: json.dumps(row, separators=(",", ":")),
    "NumPy text": lambda p, row: np.array2string(np.array(row), max_line_width=14),
    "NumPy repr": lambda p, row: repr(np.array(row)),
    "NumPy scalars": lambda p, row: str(list(np.array(row))),
    "PostgreSQL text": lambda p, row: "{" + ",".join(map(str, row)) + "}",
    "Spark vector": lambda p, row: stored_vector(row),
    "Spark text": lambda p, row: str(row if all(row) else sparse(row)).replace(" ", ""),
    "PySpark repr": lambda p, row: (
        f"DenseVector({row})"
        if all(row)
        else f"SparseVector({len(row)}, {dict(zip(*sparse(row)[1:], strict=True))})"
    ),
    "object": keyed,
    "Python object": lambda p, row: str(keyed(p, row)),
    "records": records,
    "Python records": lambda p, row: str(records(p, row)),
}


def in_one_column(cell):
    return lambda p: (p.config({"scores": "s"}), {"s": p.each(lambda row: cell(p, row))})


def plain(p):
    if p.task == "binary":
        return p.config({"score": "p_spam"}), p.by_class()
    return a_column_each(p)


def a_column_each(p, **settings):
    return p.config({"scores": {name: f"p_{name}" for name in p.classes}}, **settings), p.by_class()


def items(p):
    scores = {name: f"out.probs[{n}]" for n, name in enumerate(p.classes)}
    model = {"scores": scores, "prediction": "out.label"}
    cells = [{"label": label, "probs": row} for label, row in zip(p.predicted, p.scores, strict=True)]
    return p.config(model), {"out": cells}


def logits(p):
    cells = p.each(lambda row: [math.log(score) + 800 if score else -900.0 for score in row])
    return p.config({"scores": "s", "logits": True}), {"s": cells}


def own_spelling(p):
    names = {f"LABEL_{n}": name for n, name in enumerate(p.classes)}
    cells = p.each(lambda row: dict(zip(names, row, strict=True)))
    return p.config({"scores": "s", "map": names}), {"s": cells, "predicted": [f"LABEL_{n}" for n in p.best]}


def one_hot_columns(p):
    config, columns = a_column_each(p, truth={name: f"is_{name}" for name in p.classes})
    return config, columns | {f"is_{name}": [y == name for y in p.truth] for name in p.classes}


def one_hot_named(p):
    config, columns = a_column_each(p, truth=p.classes[::-1])
    return config, columns | {name: [float(y == name) for y in p.truth] for name in p.classes}


def one_hot_lists(p):
    config, columns = a_column_each(p)
    return config, columns | {"y": [[float(y == name) for name in p.classes] for y in p.truth]}


def confidence(p):
    return p.config({"confidence": "c"}), {"c": p.each(max)}


SHAPES = {name: in_one_column(cell) for name, cell in CELLS.items()} | {
    shape.__name__: shape
    for shape in (a_column_each, items, logits, own_spelling, one_hot_columns, one_hot_named, one_hot_lists)
}
CASES = [(task, name, shape) for task in CLASSES for name, shape in SHAPES.items()]
CASES.append(("binary", "confidence", confidence))

FILES = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "txt": lambda frame, path: frame.to_csv(path, index=False, sep=" "),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True, double_precision=15),
    "json": lambda frame, path: frame.to_json(path, orient="records", indent=1, double_precision=15),
    "parquet": lambda frame, path: pq.write_table(pa.Table.from_pandas(frame), path, row_group_size=15),
    "arrow": lambda frame, path: frame.to_feather(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}
TABLES = {
    "pandas": pd.DataFrame,
    "arrow": pa.table,
    "polars": lambda columns: pl.from_arrow(pa.table(columns)),
}


def written(columns, path):
    FILES[path.suffix[1:]](pd.DataFrame(columns), path)
    return str(path)


def assert_rows_are(p, config, table=None):
    with open_data(load_config(config), table) as dataset:
        facts = dataset.facts
        batches = dataset.aggregate(lambda rows: {rows.start: rows}).values()
    assert (list(facts.classes), facts.rows.used, facts.models[0].probability) == (p.classes, ROWS, True)
    assert [p.classes[code] for rows in batches for code in rows.truth] == p.truth
    assert [code for rows in batches for code in rows.models[0].classes] == p.best
    scores = np.concatenate([rows.models[0].scores for rows in batches], axis=-1).T
    expected = np.array(p.scores)[:, 1] if p.task == "binary" else p.scores
    np.testing.assert_allclose(scores, expected, rtol=1e-11 if config["models"][0].get("logits") else 0)


@pytest.mark.parametrize(("task", "name", "shape"), CASES, ids=[f"{task}-{name}" for task, name, _ in CASES])
def test_every_shape_gives_the_same_rows_from_every_source(task, name, shape, tmp_path, monkeypatch):
    p = Predictions(task, seed=len(name))
    config, own = shape(p)
    columns = p.columns(own)
    # Half of the sources for each task, and the others for the other: they are read alike for both.
    half = slice(list(CLASSES).index(task), None, 2) if name in SHAPES else slice(None)
    for table in list(TABLES.values())[half]:
        assert_rows_are(p, config, table(columns))
    paths = [written(columns, tmp_path / f"d.{extension}") for extension in list(FILES)[half]]

    backwards = written({name: values[::-1] for name, values in columns.items()}, tmp_path / "own.jsonl")
    joined = {"id": "id", "data": paths[0], "models": [config["models"][0] | {"data": backwards}]}
    assert_rows_are(p, config | joined)

    monkeypatch.setattr(passes, "HELD_LINES", 1)
    for path in paths:
        assert_rows_are(p, config | {"data": path})


@pytest.mark.parametrize("task", CLASSES)
def test_every_shape_gives_the_same_results(task):
    p = Predictions(task, seed=1)

    def results(shape):
        config, own = shape(p)
        config["intervals"] = {"replicates": 0}
        found = reportgen.evaluate(config, data=pa.table(p.columns(own))).to_dict()
        return found["metrics"], found["verdict"], [finding["code"] for finding in found["findings"]]

    expected = results(plain)
    for name in ("Spark vector", "Python records", "own_spelling", "one_hot_columns"):
        assert results(SHAPES[name]) == expected, name
    if task == "binary":
        assert results(confidence) == expected
