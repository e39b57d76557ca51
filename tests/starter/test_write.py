import csv
import gzip
import re
from pathlib import Path

import pytest

from reportgen.config import load_config
from reportgen.errors import ReportgenError
from reportgen.starter import write_starter
from reportgen.starter.write import _location
from tests.opening import open_data

PLAIN = "y_true,y_score\n0,0.1\n1,0.8\n"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start(rows, name="p.csv"):
    """`rows` is CSV text, with spaces between the lines."""
    Path(name).write_text(rows.replace(" ", "\n") + "\n", encoding="utf-8")
    return load_config(write_starter(name, None))


def summary(config):
    model = config.models[0]
    parts = [config.task, config.truth, config.labels.positive, model.score, *model.scores.values()]
    return " ".join(filter(None, [*parts, model.prediction]))


def rows_used(config):
    with open_data(config) as dataset:
        return dataset.facts.rows.used


@pytest.mark.parametrize("sorted_by_class", [False, True])
@pytest.mark.parametrize(
    ("name", "expected", "used"),
    [
        ("penguin_predictions", "binary sex female .pred_female .pred_class", 93),
        ("two_class_example", "binary truth Class1 Class1 predicted", 500),
        ("titanic_survived", "binary survived 1 .pred_1 .pred_class", 211),
        ("titanic_fare", "regression fare .pred", 211),
        ("solubility_test", "regression solubility prediction", 316),
        ("hpc_cv", "multiclass obs VF F M L pred", 3467),
    ],
)
def test_the_reference_files(reference, name, expected, used, sorted_by_class):
    header, *lines = (reference / f"{name}.csv").read_text().splitlines()
    if sorted_by_class:
        truth = header.split(",").index(expected.split()[1])
        lines.sort(key=lambda line: line.split(",")[truth])
    Path("p.csv").write_text("\n".join([header, *lines]))
    config = load_config(write_starter("p.csv", None))
    assert summary(config) == expected
    assert rows_used(config) == used
    assert config.models[0].probability is (None if config.task == "regression" else True)
    assert (config.folds and config.folds.columns) == (("Resample",) if name == "hpc_cv" else None)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("y_true,y_score,y_pred 0,0.1,0 1,0.8,1", "binary y_true 1 y_score y_pred"),
        ("label,proba 1.0,0.2 0.0,0.8", "binary label 1 proba"),  # inverted scores are for the report to show
        ("Target,Prediction No,0.1 Yes,0.8 yes,0.7", "binary Target Yes Prediction"),
        ("label,score cat,0.9 dog,0.2 cat,0.7", "binary label cat score"),
        ("label,score cat,-3 dog,4 cat,-1", "binary label dog score"),
        ("churned,prob_no yes,0.1 no,0.9", "binary churned no prob_no"),
        ("status,fraud_score ok,0.1 fraud,0.9", "binary status fraud fraud_score"),
        ("y,predict,p0,p1 0,0,0.9,0.1 1,1,0.2,0.8", "binary y 1 p1 predict"),
        ("y,.pred_-1,.pred_1 -1,0.9,0.1 1,0.2,0.8", "binary y 1 .pred_1"),
        ("y,.pred_0,.pred_1 0,0.9,0.1 0,0.6,0.4", "binary y 1 .pred_1"),
        ("user_id,clicked,age,ctr 7,FALSE,31,0.1 8,TRUE,45,0.3 9,TRUE,22,0.2", "binary clicked TRUE ctr"),
        ("actual,predicted,age a,a,30 b,a,41 a,b,52", "binary actual b predicted"),
        ("true_label,pred_label,confidence a,a,0.9 b,b,0.8 a,b,0.6", "binary true_label b pred_label"),
        ("id;label;score 1;0;0,1 2;1;0,85", "binary label 1 score"),
        ("y_true,y_pred 0,0 1,2 2,2", "multiclass y_true y_pred"),
        ("kind,pred a,a b,c c,c NA,a", "multiclass kind pred"),
        ("y,p_a,p_b,p_c a,.8,.1,.1 b,.1,.8,.1", "multiclass y p_a p_b p_c"),
        ("y,EU,NA,SA EU,.8,.1,.1 NA,.1,.8,.1 SA,.1,.1,.8", "multiclass y EU NA SA"),
        ("y,a,b,c a,.9,.7,.1 b,.5,.8,.1 c,.5,.5,.8", "multiclass y a b c"),
        ("y,pred " + " ".join(f"{n},{n}" for n in range(100)), "multiclass y pred"),
        ("age,pred " + " ".join(f"{n},{n}" for n in range(18, 80)), "regression age pred"),
        ("stars,prediction 1,1.4 3,2.5 5,4.4", "regression stars prediction"),
        ("area,price,predicted_price 50,90.5,95.5 70,120,111 99,1,2", "regression price predicted_price"),
        ("true_score,pred_score 55.5,60.1 70,66.6 90,81", "regression true_score pred_score"),
    ],
)
def test_common_layouts(rows, expected):
    config = start(rows)
    assert summary(config) == expected
    assert rows_used(config) >= 2


def test_the_last_rows_of_a_large_sorted_file_count():
    config = start("label,score " + "ok,0.1 " * 200_000 + "bad,7")
    assert (config.labels.positive, config.models[0].probability) == ("bad", None)


def test_tuning_candidates_are_not_pooled_and_repeats_make_folds():
    rows = [
        f"{row}.5,{row}.25,Repeat{repeat},Fold{row % 2},{row},Model{candidate}"
        for candidate in (2, 1)
        for repeat in (1, 2)
        for row in range(4)
    ]
    with pytest.raises(ReportgenError, match=r"(?s)data.where: is still to be chosen.*\{.config: Model2\}"):
        start(" ".join([".pred,mass,id,id2,.row,.config", *rows]))
    config = load_config("p.yaml", overrides=["data.where={.config: Model1}"])
    assert config.folds.columns == ("id", "id2")
    assert rows_used(config) == 8


@pytest.mark.parametrize(
    "label", ["no", "010", "a: b #c", "'\"\\", "[x], {y}", "~", "<<", "猫", "a\u2028b\x7f", "a\nb"]
)
def test_odd_labels_and_names_survive(label):
    with Path("p.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["truth", f"p_{label}"], [label, 0.9], ["other", 0.2]])
    config = load_config(write_starter("p.csv", None))
    assert (config.labels.positive, config.models[0].score) == (label, f"p_{label}")
    assert rows_used(config) == 2


@pytest.mark.parametrize("columns", ["y,score,old_score", "y,pred,x", "truth,prediction,old_prediction"])
def test_every_guess_is_marked_and_every_suggestion_loads(columns):
    values = {
        "y,s": ("0,.1,.2", "1,.8,.7", "1,.7,.6"),
        "y,p": ("a,a,", "b,b,", "c,a,"),
        "tru": ("1,.5,.1", "2,2,2", "4,3,3"),
    }
    rows = [
        f"{row},{n},2027-01-0{n + 1},{'ab'[n % 2]},{n + 0.5}" for n, row in enumerate(values[columns[:3]])
    ]
    start(" ".join([f"{columns},id,date,region,weight", *rows]))
    text = Path("p.yaml").read_text()
    for line in re.findall(
        r"(?m)^[ -]*(?:task|truth|positive|classes|score|prediction|probability):.*", text
    ):
        assert "# guess: " in line
    Path("p.yaml").write_text(re.sub(r"(?m)^( *)# (?=[a-z_]+:|[ -])", r"\1", text))
    config = load_config("p.yaml")
    assert (config.id, config.weight, config.time.column) == ("id", "weight", "date")
    assert config.slices[0].columns == ("region",)
    assert len(config.models) == 1 + ("old" in columns)
    assert rows_used(config) == 3


def test_the_data_path_is_relative_to_the_config():
    Path("in put").mkdir()
    Path("in put/p.v2.csv.gz").write_bytes(gzip.compress(PLAIN.encode()))
    assert write_starter("in put/p.v2.csv.gz", None) == Path("p.v2.yaml")
    assert write_starter("in put/*.gz", None) == Path("in put.yaml")
    config = load_config(write_starter(str(Path("in put/p.v2.csv.gz").absolute()), Path("a/b/c.yaml")))
    assert config.data.path == "../../in put/p.v2.csv.gz"
    assert rows_used(config) == 2


def test_a_token_is_not_saved():
    assert _location("https://localhost/p.csv?token=abc", Path("p.yaml"))[0] == "${DATA_URL}"
    assert _location("https://localhost/p.csv", Path("p.yaml"))[0] == "https://localhost/p.csv"


def test_never_overwrites():
    Path("p.yaml").write_text("mine")
    with pytest.raises(ReportgenError, match=r"p\.yaml already exists"):
        start(PLAIN)
    assert Path("p.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("name,city a,b c,d e,f", 'cannot tell which column holds the truth. Its columns are "name", "city"'),
        ("label,text a,x b,y", 'which column predicts "label"'),
        ("label,score a,.1 a,.2", 'holds only "a"'),
        ("label,score", "no rows"),
    ],
)
def test_where_no_guess_is_possible(rows, message):
    with pytest.raises(ReportgenError, match=re.escape(message)):
        start(rows)
    assert not Path("p.yaml").exists()
