"""Which rows each sample takes, and what the samples must have in common."""

import pandas as pd
import pytest

import reportgen
from reportgen.dataset import overlap, passes
from reportgen.errors import ReportgenError
from tests.samples.drawn import by_split, estimate, raised, run, separated, stacked
from tests.support import binary, scored

TWO = by_split("train", "later")


@pytest.fixture
def frame():
    return separated(100, train=1.5, later=1.5).assign(id=range(200), site=lambda rows: rows.id // 4)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    "key, column, counted", [("id", "id", "3 of the 100 values"), ("cluster", "site", "1 of the 26 values")]
)
def test_an_id_or_a_cluster_in_two_samples_is_grave(frame, monkeypatch, streamed, key, column, counted):
    if streamed:
        monkeypatch.setattr(passes, "HELD_LINES", 10)
    assert run(frame, fail_on=["samples_overlap"], **{key: column})["passed"]
    frame.loc[100:102, column] = frame.loc[0:2, column].to_numpy()
    found = run(frame, fail_on=["samples_overlap"], **{key: column})
    finding = found["findings"][0]
    assert (finding["code"], finding["severity"], found["passed"]) == ("samples_overlap", "critical", False)
    assert f"{counted} of “{column}” in the sample “Out of time”" in finding["text"]
    assert "overlap" in found["verdict"]["text"] and "holds up" not in found["verdict"]["text"]


def test_blank_ids_are_not_shared(frame):
    frame["id"] = frame.id.where(frame.id % 10 > 0)
    assert not raised(run(frame, id="id"), "samples_overlap")


def test_too_many_ids_to_compare_never_pass_for_apart(frame, tmp_path, monkeypatch):
    monkeypatch.setattr(overlap, "KEPT_HASHES", 20)

    def from_parts(rows):
        for part in range(4):
            rows[part::4].to_csv(tmp_path / f"part-{part}.csv", index=False)
        config = binary(data=str(tmp_path), id="id", samples=TWO, fail_on=["samples_overlap"])
        return reportgen.evaluate(config).to_dict()

    assert from_parts(frame)["fail_on"][0]["reason"] == "the data is too large to compare every id"
    (finding,) = raised(from_parts(frame.assign(id=frame.id % 100)), "samples_overlap")
    assert finding["text"].startswith("At least")


def test_the_same_rows_in_two_samples_are_grave(frame, tmp_path):
    found = run(frame, samples=[{"name": "All"}, TWO[1]])
    assert raised(found, "samples_overlap")[0]["text"].startswith(
        "100 of the 100 rows in the sample “Out of time”"
    )
    for name in "ab":
        frame.to_csv(tmp_path / f"{name}.csv")
    again = [{"name": "All", "data": f"{tmp_path}/./a.csv"}, TWO[1]]
    found = reportgen.evaluate(binary(data=str(tmp_path / "a.csv"), samples=again)).to_dict()
    assert raised(found, "samples_overlap")
    copies = [{"name": name, "data": str(tmp_path / f"{name}.csv")} for name in "ab"]
    assert raised(reportgen.evaluate(binary(samples=copies)).to_dict(), "samples_overlap")


def test_rows_in_no_sample_are_counted_unless_the_filter_drops_them(frame):
    frame = frame.assign(kept=frame.id > 1)
    frame.loc[:6, "split"] = "Trian"
    found = run(frame, samples=TWO, data={"where": {"kept": True}})
    assert raised(found, "rows_in_no_sample")[0]["text"].startswith("5 rows are in no sample")


def test_a_shared_file_is_parsed_once(frame, tmp_path, monkeypatch):
    frame.to_csv(tmp_path / "all.csv")
    parsed, chunks_of = [], passes.chunks_of
    monkeypatch.setattr(passes, "chunks_of", lambda part: parsed.append(part) or chunks_of(part))
    reportgen.evaluate(binary(data=str(tmp_path / "all.csv"), id="id", samples=TWO))
    assert len(parsed) == 1


def test_an_earlier_file_needs_no_column_of_a_slice(frame, tmp_path):
    pd.DataFrame(scored(50)).to_parquet(tmp_path / "early.parquet")
    samples = [{"name": "Early", "data": str(tmp_path / "early.parquet")}, {"name": "Now"}]
    found = run(frame, samples=samples, slices=["split"])
    assert [sample["rows"]["used"] for sample in found["samples"]] == [50, 200]
    assert len(found["provenance"]["data"]) == 2


def test_a_models_own_file_is_joined_to_each_sample(frame, tmp_path):
    own = pd.concat([frame[["id", "p"]][1:], pd.DataFrame({"id": [999], "p": [0.5]})])
    own.to_csv(tmp_path / "own.csv", index=False)
    models = [{"score": "p"}, {"name": "Own", "score": "p", "data": str(tmp_path / "own.csv")}]
    found = run(frame, id="id", models=models)
    reasons = [sample["rows"]["reasons"] for sample in found["samples"]]
    assert reasons == [{"no row for Own": 1}, {"no row in the main data": 1}]
    for sample in ("Development", "Out of time"):
        ours, theirs = (estimate(found, sample, "roc_auc", model=model)["value"] for model in ("p", "Own"))
        assert ours == theirs


def test_a_class_that_one_sample_lacks_is_a_class_of_all():
    frame = stacked(
        train={"y": list("abcabc"), "p": list("abcabb")}, later={"y": list("BBCC"), "p": list("bccc")}
    )
    found = run(frame, {"task": "multiclass", "truth": "y", "models": [{"prediction": "p"}]})
    assert [label.lower() for label in found["classes"]] == ["a", "b", "c"]
    recalls = [
        estimate(found, name, "recall", **{"class": found["classes"][1]})
        for name in ("Development", "Out of time")
    ]
    assert [recall["value"] for recall in recalls] == [1, 0.5]


@pytest.mark.parametrize(
    "change, message",
    [
        (
            lambda rows: rows.assign(p=rows.p * 100),
            'probabilities in the sample "Out of time", and are not in "Dev',
        ),
        (lambda rows: rows.assign(y=rows.y.replace(0, 2)), "is a third label"),
        (lambda rows: rows.assign(y=None), 'no usable rows.*This is in the sample "Development"'),
        (
            lambda rows: rows.assign(split="training"),
            r'samples\[0\].where.split: no row has "train".*"training"',
        ),
    ],
)
def test_an_earlier_sample_that_does_not_fit_is_refused(frame, change, message):
    frame = pd.concat([change(frame[:100]).astype({"y": float}), frame[100:]])
    with pytest.raises(ReportgenError, match=message):
        run(frame, samples=TWO)


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"samples": [{"name": "A"}, {"name": "B"}]}, 'has the very rows of "A"'),
        ({"samples": [{"name": "p"}]}, "means a model in a gate"),
        ({"samples": [{"name": "A", "where": {"split": "train", "id": 150}}]}, "no row has all these values"),
        ({"samples": [{"name": "A", "where": {"spilt": "train"}}]}, r"samples\[0\].where.spilt.*\"split\""),
        ({"samples": [{"name": "A", "data": "a.csv"}]}, "the data given for this run would not be read"),
        (
            {"use_cases": [{"name": "U", "maximize": "f1", "choose_on": "Developmnt"}]},
            'Did you mean "Development"',
        ),
        ({"use_cases": [{"name": "U", "threshold": 0.5, "choose_on": "Development"}]}, "needs none"),
        ({"gates": [{"metric": "gini", "versus": "Out of time", "at_least": 0}]}, "is the last sample"),
        ({"gates": [{"metric": "psi", "at_most": 0.1}]}, "Give `versus` an earlier sample"),
        ({"models": [{"fit": "y ~ p"}], "split": {"train": 0.5}}, "has no use with `samples`"),
        ({"models": [{"fit": "y ~ p"}], "samples": TWO[:1]}, "Add another"),
    ],
)
def test_a_config_that_cannot_be_meant_is_refused(frame, settings, message):
    with pytest.raises(ReportgenError, match=message):
        run(frame, **settings)
