"""Groups that are withheld, too few to judge, no fold, or the same as another."""

from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from reportgen.record.estimates import WHOLE, Key, Scope
from tests.evaluation.cases import CLASSES, QUICK, TASKS, config_for, multiclass, rows_for
from tests.support import binary, evaluate, page_text, record, regression, results, scored


def evaluation_of(config, rows):
    return evaluate(config, rows)._report.evaluation


def with_strays(task, strays):
    rows = rows_for(task, 120)
    rows["g"] = np.array([*(f"own{n}" for n in range(strays)), *rows["g"][strays:]])
    return rows


@pytest.mark.parametrize("key", ["slices", "folds"])
@pytest.mark.parametrize("task", TASKS)
def test_a_group_under_min_group_has_its_count_and_nothing_else(task, key):
    grouping = {key: ["g"] if key == "slices" else "g"}
    found = results(config_for(task, rival=True, **grouping, **QUICK), with_strays(task, 4))
    lists = {name: records for name, records in found.items() if isinstance(records, list)}
    about_them = [
        (name, record["metric"], record["value"])
        for name, records in lists.items()
        for record in records
        if isinstance(record, dict) and record.get("group") == "(other)"
    ]
    assert about_them == [("metrics", "rows_used", 4)]


@pytest.mark.parametrize("grouping", [{"slices": ["g"]}, {"folds": "g"}, {"time": "day"}], ids=str)
@pytest.mark.parametrize("task", TASKS)
def test_a_withheld_group_is_shown(task, grouping):
    rows = with_strays(task, 1) | {"day": ["2026-01-01", *["2026-02-01"] * 60, *["2026-03-01"] * 59]}
    result = evaluate(config_for(task, rival=True, **grouping, **QUICK), rows)
    assert [scope.group for scope in result._report.evaluation.withheld] == ["(other)"]
    assert "(other)" in page_text(result)


def test_a_pool_of_min_group_rows_is_estimated():
    rows = with_strays("regression", 5)
    found = results(regression(slices=["g"], **QUICK), rows)
    expected = np.mean(rows["p"][:5] - rows["y"][:5])
    assert record(found["metrics"], "bias", group="(other)")["value"] == pytest.approx(expected)


def test_a_withheld_group_is_not_among_the_others_of_a_test():
    """Else the one error of 1,000 could be worked out from the mean of the others."""
    rows = {"y": np.zeros(81), "p": [*[1, 3] * 20, *[2, 4] * 20, 1000], "g": [*"a" * 40, *"b" * 40, "c"]}
    tests = evaluation_of(regression(slices=["g"], **QUICK), rows).group_tests
    assert {test.group: test.others for test in tests if test.metric == "mae"} == {"a": 3, "b": 2}


@pytest.mark.parametrize("folds", ["fold", ["repeat", "fold"]])
def test_a_blank_is_not_a_fold(folds):
    rows = scored(300) | {"fold": ["1", "2", None] * 100, "repeat": ["r"] * 300}
    rows["p"][2::3] = 1 - rows["p"][2::3]
    means = evaluation_of(binary(folds=folds, **QUICK), rows).fold_means
    (auc,) = [mean for mean in means if mean.metric == "roc_auc"]
    expected = [roc_auc_score(rows["y"][fold::3], rows["p"][fold::3]) for fold in (0, 1)]
    assert (auc.mean, auc.folds) == (pytest.approx(np.mean(expected)), 2)


@pytest.mark.parametrize("order", list(permutations(CLASSES)), ids="".join)
def test_too_few_does_not_depend_on_the_order_of_the_classes(order):
    rows = rows_for("multiclass", 183)
    sizes = {"rare c": (30, 30, 3), "no c": (30, 30, 0), "even": (20, 20, 20)}
    rows["y"] = np.concatenate([np.repeat(CLASSES, by_class) for by_class in sizes.values()])
    rows["g"] = np.repeat(list(sizes), [sum(by_class) for by_class in sizes.values()])
    gate = {"metric": "recall", "class": "a", "slice": "g", "at_least": 0}
    evaluation = evaluation_of(multiclass(labels={"classes": list(order)}, gates=[gate], **QUICK), rows)

    def too_few(key):
        return [g for g in sizes if evaluation.too_few(evaluation.estimates.get("p", key, Scope("g", g)))]

    assert too_few(Key("roc_auc", average="macro")) == ["rare c"]
    assert too_few(Key("recall", label="a")) == []
    assert too_few(Key("recall", label="c")) == ["rare c", "no c"]
    assert too_few(Key("false_positive_rate", label="c")) == []


def adjusted(rows, **groupings):
    tests = evaluation_of(binary(**groupings, **QUICK), rows).group_tests
    return [test.p_adjusted for test in tests if test.metric == "roc_auc"]


def test_one_partition_is_tested_once():
    rows = scored(600) | {"day": ["2026-01-01", "2026-02-01"] * 300, "site": ["z", "a"] * 300}
    rows["p"][:150:2] = 1 - rows["p"][:150:2]
    alone = adjusted(rows, slices=["day"])
    assert 0 < alone[0] < 0.1
    assert adjusted(rows, slices=["day"], time="day") == pytest.approx(alone * 2)
    assert adjusted(rows, slices=["day", "site"]) == pytest.approx([*alone, *alone[::-1]])
    rows["site"][0] = "a"
    assert min(adjusted(rows, slices=["day", "site"])[:2]) > 1.4 * min(alone)


@pytest.mark.parametrize("task", TASKS)
def test_each_scope_knows_its_clusters(task):
    rows = rows_for(task, 900)
    sizes = evaluation_of(config_for(task, slices=["g"], cluster="c", **QUICK), rows).sizes
    assert sizes[WHOLE].clusters == len(set(rows["c"]))
    assert sizes[Scope("g", "east")].clusters == len(set(rows["c"][rows["g"] == "east"]))
    assert evaluation_of(config_for(task, **QUICK), rows).sizes[WHOLE].clusters is None


def test_very_many_clusters_are_counted_closely():
    rows = {"y": np.arange(150_000.0), "p": np.ones(150_000), "c": np.arange(150_000) % 50_000}
    evaluation = evaluation_of(regression(cluster="c", **QUICK), rows)
    assert evaluation.clusters == pytest.approx(50_000, rel=0.04)
