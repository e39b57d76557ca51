"""A task that the package does not know can declare its own columns, classes and rows."""

import pickle
from collections import Counter

import numpy as np
import pytest

from reportgen.dataset import open_dataset, passes
from reportgen.dataset.classes import Classes
from reportgen.dataset.model_columns import Column
from reportgen.dataset.task import TaskData
from reportgen.errors import ReportgenError

COLUMNS = {"y": "a;b _ b a", "pa": [0.9, 0.1, 0.2, ""], "pb": [0.8, 0.1, 0.7, 0.5], "n": [1, 2, 3, 4]}
MODEL = {"scores": {"a": "pa", "b": "pb"}}


def tags(chunk, column):
    return [set(filter(None, text.split(";"))) for text in chunk.texts[column].to_pylist()]


class TagData(TaskData):
    """Any number of labels for each row, and a probability for each label."""

    kind = "text"

    def truth_columns(self, config):
        return [Column(name=config.truth, kind="text", setting=("truth",), blank_excludes_row=False)]

    def tally_labels(self, chunk, plan, cases):
        return {"y": dict(Counter(tag for row in tags(chunk, "y") for tag in row))}

    def settle_classes(self, plan, *, seen, used):
        return Classes(names=tuple(sorted(used["y"])), positions={})

    def truths_differ(self, ours, theirs, column, plan):
        return np.array([a != b for a, b in zip(tags(ours, column), tags(theirs, column), strict=True)])

    def errors(self, truth, predictions, model):
        return (truth - predictions).sum(axis=0)

    def truth(self, chunk, plan, classes):
        return np.array([[name in row for row in tags(chunk, "y")] for name in classes.names])

    def predictions(self, chunk, columns, classes):
        return np.array([chunk.float64(column) for column in columns.scores])


@pytest.mark.parametrize("streamed", [False, True])
def test_its_rows_are_as_it_declares(write_columns, configure, monkeypatch, streamed):
    if streamed:
        monkeypatch.setattr(passes, "HELD_LINES", 1)
    config = configure("multiclass", data=write_columns(COLUMNS), models=[MODEL])
    with open_dataset(config, TagData()) as dataset:
        facts, rows = dataset.facts, dataset.aggregate(lambda rows: rows)
        if streamed:
            assert isinstance(pickle.loads(pickle.dumps(dataset.encoder)).task, TagData)
    assert (facts.classes, facts.rows.reasons, len(rows)) == (("a", "b"), {'no value in "pa"': 1}, 3)
    assert facts.models[0].probability  # though no row adds up to 1
    assert rows.truth.tolist() == [[True, False, False], [True, False, True]]
    assert rows.take(np.array([2])).models[0].tolist() == [[0.2], [0.7]]


def test_it_compares_the_truths_of_joined_files(write_columns, configure):
    own = write_columns(COLUMNS | {"y": "b;a _ a a"}, "own.csv")
    config = configure("multiclass", data=write_columns(COLUMNS), id="n", models=[MODEL | {"data": own}])
    with pytest.raises(ReportgenError, match=r'own\.csv:4: column "y": "a" disagrees with "b"'):
        open_dataset(config, TagData()).__enter__()


def test_it_need_not_have_a_reference_model(write_columns, configure):
    config = configure("multiclass", data=write_columns(COLUMNS), models=[{"fit": "y ~ n"}])
    with pytest.raises(ReportgenError, match="this task has no reference model"):
        open_dataset(config, TagData()).__enter__()
