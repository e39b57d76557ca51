"""A team's own metric as a formula: its values, its intervals, and what can be done with it."""

import numpy as np
import pytest
from sklearn import metrics as sk

import reportgen
from reportgen import ReportgenError
from reportgen.config import load_config
from reportgen.metrics import metrics_of
from tests.support import binary, evaluate, page_text, record, regression, results, scored, value, write_case

F2 = "5 * tp / (5 * tp + 4 * fn + fp)"
QUICK = {"intervals": {"replicates": 200}}


def two_models(rows=300, seed=0):
    columns, rng = scored(rows, seed=seed), np.random.default_rng(seed + 1)
    worse = np.clip(columns["p"] + rng.normal(0, 0.3, rows), 0.01, 0.99)
    return {**columns, "q": worse, "g": np.arange(rows) % 2, "w": rng.uniform(0.5, 3, rows)}


def three_classes(rows=240):
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 3, rows)
    scores = np.exp(rng.standard_normal((rows, 3)) + 1.5 * np.eye(3)[truth])
    scores /= scores.sum(1, keepdims=True)
    return {"y": np.array(list("abc"))[truth], **dict(zip("abc", scores.T, strict=True))}, scores


@pytest.mark.parametrize("weight", [None, "w"])
def test_values_agree_with_scikit_learn_in_every_group(weight):
    own = {
        "f2": F2,
        "lift": "pr_auc / prevalence",
        "mixed": "tpr * auc",
        "sharp": "gini / brier",
        "twice": "2 * f2",
    }
    rows = two_models()
    found = results(binary(metrics=own, thresholds=[0.4], slices=["g"], weight=weight, **QUICK), rows)
    for group, kept in [(None, rows["g"] >= 0), ("1", rows["g"] == 1)]:
        y, p, w = rows["y"][kept], rows["p"][kept], rows["w"][kept] if weight else None
        f2 = sk.fbeta_score(y, p >= 0.4, beta=2, sample_weight=w)
        auc = sk.roc_auc_score(y, p, sample_weight=w)
        expected = {
            ("f2", 0.4): f2,
            ("twice", 0.4): 2 * f2,
            ("lift", None): sk.average_precision_score(y, p, sample_weight=w) / np.average(y, weights=w),
            ("mixed", 0.4): sk.recall_score(y, p >= 0.4, sample_weight=w) * auc,
            ("sharp", None): (2 * auc - 1) / sk.brier_score_loss(y, p, sample_weight=w),
        }
        for (name, threshold), truth in expected.items():
            estimate = record(found["metrics"], name, threshold=threshold, group=group)
            assert estimate["value"] == pytest.approx(truth)
            assert estimate["lower"] < truth < estimate["upper"]


def test_replicates_are_joint_across_kinds_of_summary():
    """For scores of 0 and 1, the AUC is the mean of recall and specificity in any one replicate."""
    rows = scored(200)
    rows["p"] = (rows["p"] > 0.4).astype(float)
    own = {"nothing": "1 + 2 * roc_auc - recall - specificity"}
    estimate = record(results(binary(metrics=own, **QUICK), rows)["metrics"], "nothing", threshold=0.5)
    assert (estimate["value"], estimate["lower"]) == (pytest.approx(1), None)
    assert estimate["caution"] == "it is the same in every replicate"


def test_a_formula_of_one_metric_takes_that_metrics_interval():
    rows = {"y": np.arange(60.0), "p": np.arange(60.0) + np.random.default_rng(0).normal(0, 2, 60)}
    found = results(regression(metrics={"mse": "rmse ** 2"}, **QUICK), rows)["metrics"]
    mse, rmse = record(found, "mse"), record(found, "rmse")
    assert mse["value"] == pytest.approx(sk.mean_squared_error(rows["y"], rows["p"]))
    assert (mse["lower"], mse["upper"]) == pytest.approx((rmse["lower"] ** 2, rmse["upper"] ** 2))


def test_multiclass_formulas_are_by_class_where_an_operand_is():
    rows, scores = three_classes()
    own = {"f2": F2, "errors": "1 - accuracy", "scaled": "recall * accuracy", "both": "recall * roc_auc"}
    config = {"task": "multiclass", "truth": "y", "models": [{"scores": {c: c for c in "abc"}}], **QUICK}
    found = results({**config, "metrics": own}, rows)
    y, predicted = rows["y"], np.array(list("abc"))[scores.argmax(1)]
    for average in ("macro", "weighted", "micro"):
        f2 = sk.fbeta_score(y, predicted, beta=2, average=average)
        assert value(found, "f2", average=average) == pytest.approx(f2)
    accuracy, recalls = sk.accuracy_score(y, predicted), sk.recall_score(y, predicted, average=None)
    aucs = sk.roc_auc_score(y, scores, multi_class="ovr", average=None)
    assert value(found, "errors") == pytest.approx(1 - accuracy)
    assert value(found, "scaled", label="b") == pytest.approx(recalls[1] * accuracy)
    both = record(found["metrics"], "both", average="macro")
    assert both["value"] == pytest.approx(np.mean(recalls * aucs))
    assert both["lower"] < both["value"] < both["upper"]


def test_division_by_zero_is_undefined_and_fails_its_gate():
    own = {"odd": "1 / (1 / tp)"}
    gates = [{"metric": "odd", "at_most": 5}]
    found = results(binary(metrics=own, thresholds=[1.0], gates=gates, **QUICK), scored(50))
    estimate = record(found["metrics"], "odd", threshold=1.0)
    assert estimate["value"] is None
    assert "divides by zero" in estimate["undefined"]
    assert not found["passed"]


def test_a_use_case_maximizes_one_and_limits_another():
    rows = scored(200)
    own = {"profit": "90 * tp - 30 * fp", "f2": F2, "mixed": "recall * roc_auc"}
    cases = [{"name": "Rich", "maximize": "profit"}, {"name": "Enough", "at_least": {"f2": 0.7}}]
    gates = [{"metric": "mixed", "at_least": 0.1}]
    found = results(binary(metrics=own, use_cases=cases, gates=gates, **QUICK), rows)
    rich, enough = found["use_cases"]
    profits = [np.where(rows["y"], 90, -30)[rows["p"] >= score].sum() for score in rows["p"]]
    assert value(found, "profit", threshold=rich["threshold"]) == max(profits)
    assert rich["corrected"]["profit"] < max(profits)
    assert sk.fbeta_score(rows["y"], rows["p"] >= enough["threshold"], beta=2) >= 0.7
    assert found["gates"][0]["value"] == pytest.approx(rich["corrected"]["recall"] * value(found, "roc_auc"))


def test_gates_against_a_rival_by_group_and_with_confidence():
    rows = two_models()
    gates = [
        {"metric": "f2", "versus": "q", "at_least": -0.2, "confident": True},
        {"metric": "sharp", "versus": "q", "at_least": 0, "confident": True},
        {"metric": "f2", "slice": "g", "at_least": 0.99},
    ]
    own = {"f2": {"formula": F2, "label": "Our <F2>"}, "sharp": "gini / brier"}
    result = evaluate(
        binary(models=[{"score": "p"}, {"score": "q"}], metrics=own, gates=gates, **QUICK), rows
    )
    found = result.to_dict()
    assert [gate["status"] for gate in found["gates"][:3]] == ["pass", "pass", "fail"]
    ours, theirs = (sk.fbeta_score(rows["y"], rows[name] >= 0.5, beta=2) for name in "pq")
    assert record(found["comparisons"], "f2", threshold=0.5)["difference"] == pytest.approx(ours - theirs)
    text = page_text(result)
    assert f"Our <F2> at 0.5 is {ours:.2f}" in text
    assert f"Our <F2> {F2} Defined in the config." in text  # the glossary
    assert "Own metrics in each group of “g”" in text


@pytest.mark.parametrize(
    ("formula", "better"),
    [(F2, "higher"), ("5 * fn + fp", "lower"), ("gini / brier", "higher"), ("tp + fp", None)],
)
def test_the_direction_follows_from_the_operands(formula, better):
    assert metrics_of(load_config(binary(metrics={"mine": formula})))["mine"].better == better


def test_a_changed_formula_is_not_held_to_the_old_one(tmp_path):
    def gate_after(**own):
        gates = [{"metric": "mine", "versus": "previous", "at_least": -0.01}]
        config = binary(
            metrics=own, gates=gates, history=str(tmp_path / "history"), intervals={"replicates": 0}
        )
        result = evaluate(config, scored(100))
        reportgen.write(result, tmp_path / "out", formats=[])
        return result.to_dict()["gates"][0]

    assert gate_after(part="recall", mine="part / 2")["status"] == "skipped"
    assert gate_after(mine="(tpr)/2")["value"] == 0
    changed = gate_after(part="2 * recall", mine="part / 2")
    assert (changed["status"], changed["value"]) == ("fail", None)
    assert "--accept" in changed["reason"]


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"mine": "__import__('os').getcwd()"}, "is not arithmetic"),
        ({"mine": "tp.real"}, "is not arithmetic"),
        ({"mine": "tp ^ 2"}, r"as in `rmse \*\* 2`"),
        ({"mine": "2 tp"}, "cannot be read"),
        ({"mine": "(" * 500 + "tp" + ")" * 500}, "cannot be read"),
        ({"mine": "tp * 9 ** 9 ** 9"}, "the power must be"),
        ({"mine": "tp ** tp"}, "the power must be"),
        ({"mine": "tp * 1" + "0" * 400}, "is not a finite number"),
        ({"mine": "tp / (2 - 2)"}, "divides by zero"),
        ({"mine": "3"}, "uses no metric"),
        ({"mine": "recal + 1", "outer": "mine * 2"}, '"recal" is not a metric. Did you mean "recall"'),
        ({"mine": "other", "other": "mine + tp"}, "depends on itself: mine → other → mine"),
        ({"mine": "+".join(["tp"] * 300)}, "has over 200 steps"),
        ({"mine": "rmse * 2"}, "a binary model has no rmse"),
        ({"mine": "psi * 2"}, "a formula cannot use it"),
        ({"mine": "tp / rows_used"}, "counts are sums of weights"),
        ({"mine": {"function": "os.getcwd"}}, "takes a Python function itself"),
        ({"f1": "tp"}, "is a built-in metric"),
        ({"AUC": "tp"}, "another name of the built-in roc_auc"),
    ],
)
def test_a_bad_formula_is_refused_with_its_line(tmp_path, own, message):
    path = write_case(tmp_path, binary(metrics=own, weight="w"), two_models(20))
    with pytest.raises(ReportgenError, match=rf"model\.yaml:\d+: metrics\.{next(iter(own))}.*{message}"):
        reportgen.evaluate(path)


def test_a_threshold_is_not_searched_for_by_what_it_cannot_change():
    config = binary(metrics={"mixed": "recall * roc_auc"}, use_cases=[{"name": "Best", "maximize": "mixed"}])
    with pytest.raises(ReportgenError, match="mixed uses roc_auc, which no threshold changes"):
        results(config, scored(20))


def test_a_cost_is_not_maximized():
    config = binary(metrics={"loss": "5 * fn + fp"}, use_cases=[{"name": "Best", "maximize": "loss"}])
    with pytest.raises(ReportgenError, match="loss is better lower"):
        results(config, scored(20))


def test_aliases_are_accepted_wherever_a_metric_is_named():
    gates = [{"metric": name, "at_least": 0} for name in ("pr_auc", "auc", "auroc", "tpr")]
    cases = [{"name": "Few alarms", "at_most": {"fpr": 0.1}}]
    found = results(binary(gates=gates, use_cases=cases, **QUICK), scored(100))
    assert [gate["metric"] for gate in found["gates"][:4]] == [
        "average_precision",
        "roc_auc",
        "roc_auc",
        "recall",
    ]
    assert value(found, "false_positive_rate", threshold=found["use_cases"][0]["threshold"]) <= 0.1
    with pytest.raises(ReportgenError, match='"tpr" and "sensitivity" are the same metric'):
        results(binary(use_cases=[{"name": "Twice", "at_least": {"tpr": 0.9, "sensitivity": 0.8}}]))
