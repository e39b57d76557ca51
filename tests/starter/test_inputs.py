"""Files in the shapes that other tools write. The right values are scikit-learn's."""

from pathlib import Path

import pytest

import reportgen
from tests.starter.starting import choose, offered, start

INPUTS = Path(__file__).parent / "inputs"


def results(path):
    path.write_text(path.read_text() + "\nintervals: {replicates: 0}\n")
    return reportgen.evaluate(path).to_dict()


def values(stored, metric, threshold=None):
    return [
        record["value"]
        for record in stored["metrics"]
        if (record["metric"], record["threshold"]) == (metric, threshold)
        and not (record["slice"] or record["class"])
    ]


@pytest.mark.parametrize(
    ("name", "rows", "right"),
    [
        ("pycaret-2.csv", 400, {("roc_auc",): [0.7031], ("accuracy",): [0.6725]}),
        ("two-confidence-columns.csv", 200, {("roc_auc",): [0.8566]}),
        ("no-header.csv", 60, {("roc_auc",): [0.8198]}),
        ("logits.csv", 1000, {("roc_auc",): [0.9961], ("accuracy", 0.5): [1 - 19 / 1000]}),
        ("just-over-one.csv", 400, {("accuracy", 0.5): [0.91], ("brier",): [0.0645]}),
        ("label-n.csv", 150, {("accuracy",): [0.8933]}),
        ("boolean-truth.csv", 200, {("accuracy",): [0.73], ("roc_auc",): []}),
        ("isolation-forest.csv", 200, {("roc_auc",): [0.9812], ("accuracy",): [0.925]}),
        ("unlabelled.csv", 180, {("roc_auc",): [0.8092]}),
        ("two-models.csv", 60, {("accuracy",): [0.2833, 0.7167]}),
        ("spark-vector.csv", 100, {("roc_auc",): [0.7653]}),
        ("nested.jsonl", 60, {("roc_auc",): [0.8198]}),
    ],
)
def test_init_then_run_gives_the_right_values_unedited(tmp_path, name, rows, right):
    stored = results(start(INPUTS / name, tmp_path)[0])
    assert stored["rows"]["used"] == rows
    for key, expected in right.items():
        assert values(stored, *key) == pytest.approx(expected, abs=5e-5)


def test_tuning_candidates_stop_the_run_until_one_is_chosen(tmp_path):
    path, said = start(INPUTS / "caret-tuning.csv", tmp_path)
    assert 'each of 3 values of "k"' in said
    with pytest.raises(reportgen.ReportgenError, match='each of 3 values of "k"') as refusal:
        reportgen.evaluate(path)
    assert refusal.value.exit_code == 2
    assert offered(path)[1] == ["where: {k: 1}", "where: {k: 5}", "where: {k: 9}"]
    choose(path, "where: {k: 9}")
    stored = results(path)
    assert stored["rows"]["used"] == 100
    assert values(stored, "roc_auc") == pytest.approx([0.8279], abs=5e-5)


@pytest.mark.parametrize(
    ("name", "seen"),
    [
        ("pycaret-2.csv", '"Score" looks like the confidence in "Label"'),
        ("isolation-forest.csv", '-1 is the rarer label of "prediction"'),
        ("no-header.csv", '"column_2" is higher on rows of "1" (an AUC of 0.82)'),
        ("unlabelled.csv", "its 20 rows have no label"),
    ],
)
def test_what_the_data_alone_decided_is_said(tmp_path, name, seen):
    path, said = start(INPUTS / name, tmp_path)
    assert seen in said
    assert seen in path.read_text()
