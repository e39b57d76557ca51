"""Against what R, scikit-learn and others compute from public prediction files."""

import json

import pandas as pd
import pytest

from tests.support import evaluate, findings, record, results, value

OUR_NAMES = {
    "kap": "kappa",
    "sens": "recall",
    "spec": "specificity",
    "ppv": "precision",
    "j_index": "youden_j",
    "bal_accuracy": "balanced_accuracy",
    "detection_prevalence": "flagged_rate",
    "f_meas": "f1",
    "gain_capture": "gini",
    "mn_log_loss": "log_loss",
}
AVERAGES = {"macro": "macro", "macro_weighted": "weighted", "micro": "micro", "hand_till": "hand_till"}
SCORED = [
    ("penguin_predictions", ".pred_female"),
    ("two_class_example", "Class1"),
    ("two_class_example", "Class2"),
    ("two_class_example_weighted", "Class1"),
    ("df_binary", "cancerpredmarker"),
    ("titanic_survived", ".pred_1"),
    ("titanic_survived", ".pred_0"),
    ("aSAH", "s100b"),
    ("aSAH", "ndka"),
    ("aSAH", "wfns"),
]
ASAH_THRESHOLDS = {"s100b": 0.22, "ndka": 11.09, "wfns": 4}


def close(expected, relative=1e-9):
    return None if expected in (None, "Inf") else pytest.approx(expected, rel=relative, abs=1e-14)


def ours(block, skip=()):
    skipped = {"source", "note", "pr_auc", "brier_yardstick_exp_weights", *skip}
    return {OUR_NAMES.get(name, name): figure for name, figure in block.items() if name not in skipped}


@pytest.fixture
def load(reference):
    def load(name):
        expected = json.loads((reference / "expected" / f"{name}.json").read_text())
        config = {
            "task": expected["task"],
            "data": str(reference / f"{name}.csv"),
            "truth": expected["truth"],
        }
        weight = {"weight": expected["weight"]} if "weight" in expected else {}
        return expected, {**config, **weight, "intervals": {"replicates": 0, "auc": "delong"}}

    return load


def check_classes(found, expected, **address):
    for name in ("prevalence", "null_error_rate"):
        assert value(found, name, **address) == close(expected["class_counts"][name])


def check_counts(found, expected, **address):
    for name, figure in {**ours(expected["counts"]), **ours(expected["metrics"])}.items():
        if name == "f1" and figure is None:
            figure = expected["sklearn"]["f1_score"]  # 0 with nothing flagged; yardstick gives no value
        assert value(found, name, **address) == close(figure), name
    for name, interval in ours(expected.get("wilson_95", {})).items():
        got = record(found["metrics"], name, **address)
        assert (got["lower"], got["upper"]) == (close(interval["lower"]), close(interval["upper"])), name
    if test := expected.get("accuracy_vs_nir"):
        got = record(found["metrics"], "accuracy", **address)["p_value"]
        assert got == pytest.approx(test["p_value"], rel=1e-9, abs=0)


def check_scores(found, expected, **address):
    for threshold, block in expected["thresholds"].items():
        check_counts(found, block, threshold=float(threshold), **address)
    for name, figure in {**ours(expected["ranking"]), **ours(expected.get("probability", {}))}.items():
        assert value(found, name, **address) == close(figure), name
    if delong := expected.get("delong_95"):
        got = record(found["metrics"], "roc_auc", **address)
        assert (got["lower"], got["upper"]) == (close(delong["lower"]), close(delong["upper"]))
        assert value(found, "ks", **address) == close(expected["ks"]["statistic"])


@pytest.mark.parametrize(("name", "score"), SCORED)
def test_scores(load, name, score):
    file, config = load(name)
    expected = file["models"][score]
    benefits = ours(expected.get("net_benefit", {}))
    config |= {
        "labels": {"positive": expected["positive"]},
        "models": [{"score": score, "probability": "probability" in expected}],
        "thresholds": sorted({float(t) for t in [*expected["thresholds"], *benefits]}),
        "use_cases": [{"name": "Youden", "maximize": "youden_j"}],
    }
    result = evaluate(config)
    found = result.to_dict()
    assert (found["rows"]["used"], found["rows"]["excluded"]) == (file["n_used"], file["n_dropped"])
    check_classes(found, expected)
    check_scores(found, expected)
    for threshold, benefit in benefits.items():
        assert value(found, "net_benefit", threshold=float(threshold)) == close(benefit["model"])
        everybody = result._report.evaluation.model.curve("decision", "flag everybody")
        assert everybody.y[everybody.x == float(threshold)].item() == close(benefit["treat_all"])
    if calibration := expected.get("calibration"):
        for metric, theirs in [
            ("calibration_intercept", "intercept_in_the_large"),
            ("calibration_slope", "slope"),
            ("observed_over_expected", "observed_over_expected"),
        ]:
            assert value(found, metric) == pytest.approx(calibration[theirs], abs=1e-6)
    if "youden" in expected:
        best = max(expected["youden"]["points"], key=lambda point: point["threshold_observed"])
        threshold = found["use_cases"][0]["threshold"]
        assert threshold == close(best["threshold_observed"])
        for metric, figure in ours(best, ["threshold_midpoint", "threshold_observed"]).items():
            assert value(found, metric, threshold=threshold) == close(figure)


@pytest.mark.parametrize(
    "name", ["pathology", "penguin_predictions", "two_class_example", "titanic_survived", "df_binary"]
)
def test_hard_labels(load, name):
    file, config = load(name)
    expected = file["hard_labels"]
    labels = {"positive": expected["positive"]}
    if "predicted_positive_value" in expected:
        labels["map"] = {"1": "TRUE", "0": "FALSE"}
    found = results({**config, "labels": labels, "models": [{"prediction": expected["column"]}]})
    check_classes(found, expected)
    check_counts(found, expected)


def test_penguins_at_four_thresholds(load):
    _, config = load("penguin_predictions")
    config |= {"labels": {"positive": "female"}, "models": [{"score": ".pred_female"}]}
    found = results({**config, "thresholds": [0.2, 0.5, 0.8, 1]})
    counts = [[value(found, n, threshold=t) for n in ("tp", "fp", "tn", "fn")] for t in (0.2, 0.5, 0.8, 1)]
    assert counts == [[37, 6, 48, 2], [36, 3, 51, 3], [36, 2, 52, 3], [0, 0, 54, 39]]
    assert value(found, "null_error_rate") == 39 / 93
    assert value(found, "precision", threshold=1) is None
    assert all(threshold in findings(found)["threshold_dominated"] for threshold in ("0.5", "0.8"))


@pytest.mark.parametrize("row_clusters", [False, True])
def test_bootstrap(load, row_clusters):
    """A cluster for each row is the ordinary bootstrap too, by way of buckets."""
    file, config = load("two_class_example")
    config |= {"labels": {"positive": "Class1"}, "models": [{"score": "Class1"}], "intervals": {}}
    table = pd.read_csv(config["data"]).reset_index()
    found = results({**config, "cluster": "index"}, table) if row_clusters else results(config)
    for name, threshold in [("average_precision", None), ("f_meas", 0.5), ("mcc", 0.5)]:
        expected = file["models"]["Class1"]["bootstrap_95"][name]
        got = record(found["metrics"], OUR_NAMES.get(name, name), threshold=threshold)
        for end in ("lower", "upper"):
            assert got[end] == pytest.approx(expected[end], abs=4 * expected[f"{end}_sd_at_1000"])


def asah_models(*names):
    models = [{"score": name, "probability": False, "thresholds": [ASAH_THRESHOLDS[name]]} for name in names]
    return {"labels": {"positive": "Poor"}, "models": models}


def test_slices_and_gaps(load):
    file, config = load("aSAH")
    gates = [{"metric": name, "slice": "gender", "at_least": 0} for name in ("ks", "gini")]
    found = results({**config, **asah_models(*ASAH_THRESHOLDS), "slices": ["gender"], "gates": gates})
    for group, block in file["slices"]["groups"].items():
        assert value(found, "rows_used", group=group) == block["n"]
        for model, expected in block["models"].items():
            check_classes(found, expected, group=group)
            check_scores(found, expected, model=model, group=group)
    assert len(found["gaps"]) == 3
    for gaps in found["gaps"]:
        expected = file["slices"]["gaps"][gaps["model"]]
        assert gaps["recall_gap"] == close(expected["equal_opportunity_difference"])
        assert gaps["flagged_rate_ratio"] == close(expected["demographic_parity_ratio"])
        widest = max(gaps["recall_gap"], gaps["false_positive_rate_gap"])
        assert widest == close(expected["equalized_odds_difference"])


@pytest.mark.parametrize("own_file", [False, True])
@pytest.mark.parametrize("pair", range(3))
def test_paired_delong_and_mcnemar(load, tmp_path, pair, own_file):
    file, config = load("aSAH")
    delong, mcnemar = (
        file["comparisons"][test]["pairs"][pair] for test in ("delong_paired", "mcnemar_exact")
    )
    config |= asah_models(delong["a"], delong["b"])
    if own_file:
        table, rival = pd.read_csv(config["data"]).reset_index(), delong["b"]
        table.drop(columns=rival).to_csv(tmp_path / "main.csv", index=False)
        table[["index", rival]].sample(frac=1, random_state=0).to_csv(tmp_path / "own.csv", index=False)
        config |= {"data": str(tmp_path / "main.csv"), "id": "index"}
        config["models"][1]["data"] = str(tmp_path / "own.csv")
    found = results(config)
    auc = record(found["comparisons"], "roc_auc")
    for name in ("difference", "lower", "upper", "p_value"):
        assert auc[name] == close(delong[name])
    accuracy = record(found["comparisons"], "accuracy", threshold=mcnemar["threshold_a"])
    assert accuracy["p_value"] == close(mcnemar["p_value"])
    (agreement,) = found["agreements"]
    assert [agreement[name] for name in ("both", "only_model", "only_versus", "neither")] == [
        mcnemar[name] for name in ("both_correct", "only_a_correct", "only_b_correct", "both_wrong")
    ]


@pytest.mark.parametrize("name", ["solubility_test", "titanic_fare"])
def test_regression(load, name):
    file, config = load(name)
    config["models"] = [{"prediction": file["estimate"]}]
    found, expected = results(config), file["metrics"]
    assert (found["rows"]["used"], found["rows"]["excluded"]) == (file["n_used"], file["n_dropped"])
    expected |= {"r2": expected["rsq_trad"], "bias": -expected["msd"], "ccc": expected["ccc_lin"]}
    for metric in ("rmse", "mae", "rsq", "r2", "mape", "smape", "bias", "ccc"):
        assert value(found, metric) == close(expected[metric]), metric
    table = pd.read_csv(config["data"])
    nonzero = results(config, table[table[file["truth"]] != 0])
    assert value(nonzero, "mape") == close(file["nonzero_truth"]["mape"])


@pytest.fixture
def hpc(load):
    file, config = load("hpc_cv")
    model = {"name": "m", "prediction": "pred", "scores": {label: label for label in file["classes"]}}
    config |= {"labels": {"classes": file["classes"]}, "models": [model], "folds": "Resample"}
    return file, results(config)


def test_multiclass(hpc):
    file, found = hpc
    assert found["confusion_matrices"]["m"] == file["confusion_matrix"]["matrix"]
    assert value(found, "null_error_rate") == close(file["class_counts"]["null_error_rate"])
    for name, figure in ours(file["overall"], ["brier_class"]).items():
        assert value(found, name) == close(figure), name
    assert value(found, "brier") == close(file["sklearn"]["brier_score_loss"])
    assert value(found, "balanced_accuracy") == close(file["sklearn"]["balanced_accuracy_score"])
    for average, figure in ours(file["roc_auc"]).items():
        assert value(found, "roc_auc", average=AVERAGES[average]) == close(figure)
    for label, block in ours(file["per_class"]).items():
        for name, figure in ours(block, ["support", "accuracy", "kap", "mcc", "bal_accuracy"]).items():
            assert value(found, name, label=label) == close(figure), (label, name)
    for average, block in ours(file["averages"]).items():
        for name, figure in ours(block, ["bal_accuracy", "detection_prevalence"]).items():
            assert value(found, name, average=AVERAGES[average]) == close(figure), (average, name)


def test_folds(hpc):
    file, found = hpc
    figures = {f"roc_auc_{theirs}": ("roc_auc", average) for theirs, average in AVERAGES.items()}
    for name, summary in file["folds"]["summary"].items():
        metric, average = figures.get(name, (name, None))
        for fold, block in file["folds"]["per_fold"].items():
            assert value(found, "rows_used", group=fold) == block["n"]
            assert value(found, metric, average=average, group=fold) == close(block[name])
        mean = record(found["folds"], metric, average=average)
        assert (mean["mean"], mean["std_err"]) == (close(summary["mean"]), close(summary["std_err"]))
