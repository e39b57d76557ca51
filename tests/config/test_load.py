import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen.config import Slice, Source, Time, load_config
from reportgen.errors import ReportgenError

BINARY = {"task": "binary", "truth": "y", "labels": {"positive": "a"}, "models": [{"score": "p"}]}


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def test_the_smallest_config(load):
    config = load()
    assert config.data == Source(path="predictions.csv")
    assert config.models[0].name == ".pred_female"
    assert config.output.formats == ("html", "pdf")
    assert config.origin.name == "c"
    assert config.origin.describe(("models", 0, "score")) == "c.yaml:7: models[0].score"


@pytest.mark.parametrize("label", ["no", "010", "1.10", "null", "1e3", "2027-01-02", "NA", "True"])
def test_labels_keep_the_text_typed(load, label):
    labels = load(f"labels: {{positive: {label}, classes: [x, {label}], map: {{{label}: {label}}}}}").labels
    assert (labels.positive, labels.classes, labels.map) == (label, ("x", label), {label: label})


def test_shorthands(load):
    config = load(
        "slices: [a, [a, b], {column: c, bands: 3}, {columns: [d, e]}]\nfolds: [id, id2]\ntime: day\n"
        "thresholds: 0.3\nmodels: {score: p}\noutput: {formats: pdf}\nabout: {reviewers: Audit}"
    )
    assert [(s.columns, s.bands) for s in config.slices] == [
        (("a",), None),
        (("a", "b"), None),
        (("c",), 3),
        (("d", "e"), None),
    ]
    assert (config.folds, config.time) == (Slice(columns=("id", "id2")), Time(column="day"))
    assert (config.thresholds, config.output.formats, config.about.reviewers) == (
        (0.3,),
        ("pdf",),
        ("Audit",),
    )


def test_null_leaves_a_key_at_its_default(load):
    config = load("title:\nseed: ~\nslices: null\nunit: null\nabout: {owner: 'null'}")
    assert (config.title, config.seed, config.slices, config.about.owner) == (None, 0, (), "null")


def test_merge_keys(load):
    config = load("models:\n- &a {name: A, score: a, probability: yes}\n- {name: B, <<: [{score: b}, *a]}")
    assert [(m.name, m.score, m.probability) for m in config.models] == [("A", "a", True), ("B", "b", True)]


def test_metric_aliases(load):
    config = load(
        "use_cases: [{name: A, at_least: {sensitivity: 0.9}, at_most: {ppv: 1}}, {name: B, maximize: ppv}]\n"
        "gates: [{metric: sensitivity, at_least: 0}]"
    )
    assert (config.use_cases[0].at_least, config.use_cases[0].at_most) == ({"recall": 0.9}, {"precision": 1})
    assert (config.use_cases[1].maximize, config.gates[0].metric) == ("precision", "recall")


def test_default_names_are_unique(load):
    config = load("models: [{score: p}, {score: q, name: p}, {score: p}, {prediction: c}, {fit: y ~ x}]")
    assert [model.name for model in config.models] == ["p (2)", "p", "p (3)", "c", "Logistic regression"]
    assert load("task: multiclass\nlabels:\nmodels: {scores: {a: a, b: b}}").models[0].name == "Model"


def test_repeated_thresholds_count_once_and_keep_their_order(load):
    assert load("thresholds: [0.8, 0.2, 0.80]").thresholds == (0.8, 0.2)


def test_the_slice_of_a_gate_is_reported(load):
    gates = ", ".join(f"{{metric: f1, at_least: 0, slice: {s}}}" for s in ["[b, a]", "c", "c", "k", "t"])
    config = load(f"gates: [{gates}]\nslices: [[a, b]]\nfolds: k\ntime: t")
    assert [s.columns for s in config.slices] == [("a", "b"), ("c",)]
    assert config.gates[0].slice == config.slices[0]
    assert config.origin.place(("slices", 1)).label == "c.yaml:1"


def test_extends_merges_mappings_and_keeps_each_path_with_its_file(tmp_path):
    write(tmp_path / "org/root.yaml", "output: {logo: logo.svg, paper: Letter}\nseed: 1\nslices: [a, b]")
    write(tmp_path / "team/base.yaml", "extends: ../org/root.yaml\ndata: p.xlsx\n" + "weight: w")
    own = BINARY | {"data": {"sheet": "May"}, "output": {"paper": "A4"}, "slices": "c", "weight": None}
    config = load_config(write(tmp_path / "c.yaml", json.dumps(own | {"extends": "team/base.yaml"})))

    assert (config.seed, config.weight, config.output.paper) == (1, None, "A4")
    assert (config.slices, config.data) == ((Slice(columns=("c",)),), Source(path="p.xlsx", sheet="May"))
    assert config.origin.path(("output", "logo"), "logo.svg").resolve() == tmp_path / "org/logo.svg"
    assert config.origin.path(("data", "path"), "p.xlsx") == tmp_path / "team/p.xlsx"
    assert config.origin.place(()).folder == tmp_path
    assert load_config(config.origin.document).model_dump() == config.model_dump()


def test_faults_in_extends_name_the_file_that_holds_them(refusal, tmp_path):
    assert refusal("extends: b.yaml").startswith("c.yaml:1: extends: b.yaml: cannot read")
    write(tmp_path / "b.yaml", "title: x\nseed: many")
    assert refusal("extends: b.yaml").startswith("b.yaml:2: seed:")
    write(tmp_path / "b.yaml", "extends: ./c.yaml")
    assert refusal("extends: b.yaml").startswith("b.yaml:1: extends: c.yaml extends itself")


@pytest.mark.parametrize(
    ("value", "text"),
    [(True, "true"), (np.False_, "false"), (1, "1"), (np.int8(0), "0"), (1.5, "1.5"), (np.str_("a"), "a")],
)
def test_python_values_become_labels(value, text):
    labels = load_config(BINARY | {"labels": {"positive": value, "map": {value: value}}}).labels
    assert (labels.positive, labels.map) == (text, {text: text})


def test_paths_and_arrays_from_python():
    config = load_config(BINARY | {"data": Path("p.csv"), "thresholds": np.float32([0.7, 0.1])})
    assert (config.data.path, config.thresholds) == ("p.csv", (0.7, 0.1))
    assert json.loads(json.dumps(config.origin.document)) == config.origin.document


def test_a_table_is_handed_over_beside_the_config():
    assert load_config(BINARY).data is None
    assert load_config(BINARY | {"data": {"where": {"k": 1}}}).data.where == {"k": "1"}
    with pytest.raises(ReportgenError, match=r"config: data: .* DataFrame. Pass a table as `data=`"):
        load_config(BINARY | {"data": pd.DataFrame({"y": [1]})})


def test_text_that_no_file_can_hold_is_replaced(load):
    assert load(r'title: "a\0b\ud800 \ud83d\udc27"').title == "a\ufffdb\ufffd 🐧"
    assert load("", "title=\udc80", data="\0.csv").origin.overrides == (
        "data.path=\ufffd.csv",
        "title=\ufffd",
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "is empty"), (b"a,b\n1,2\n", "not a mapping"), (b"title: caf\xe9", "not UTF-8")],
)
def test_a_file_that_is_no_config(tmp_path, content, message):
    (tmp_path / "c.yaml").write_bytes(content)
    with pytest.raises(ReportgenError, match=rf"c\.yaml.*{message}"):
        load_config(tmp_path / "c.yaml")


def test_a_file_from_notepad(tmp_path):
    (tmp_path / "c.yaml").write_bytes(
        b"\xef\xbb\xbftask: regression\r\ntruth: y\r\nmodels: {prediction: p}\r\n"
    )
    assert load_config(tmp_path / "c.yaml").task == "regression"
