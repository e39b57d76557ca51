"""The samples' figures against pandas and scikit-learn."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.dataset import passes
from tests.samples.drawn import (
    MULTICLASS,
    NAMES,
    amounts,
    by_split,
    estimate,
    run,
    separated,
    stacked,
    three_classes,
)
from tests.support import binary, regression, scored


def psi(before, now, column):
    """Over the weighted deciles of the earlier rows, each closed on the right, and heavy ties apart."""
    running = before.groupby(column).w.sum().cumsum() / before.w.sum()
    tops = sorted({running.index[running >= level - 1e-12][0] for level in np.arange(1, 10) / 10})
    shares = before.groupby(column).w.sum() / before.w.sum()
    tops = sorted({*tops, *(shares.index[shares >= 0.1] - 1e-9)})
    old, new = (
        rows.w.groupby(pd.cut(rows[column], [-np.inf, *tops, np.inf]), observed=False).sum() / rows.w.sum()
        for rows in (before, now)
    )
    used = old + new > 0
    old, new = (  # half an effective row stands in for an empty bin
        shares[used].replace(0, 0.5 * (rows.w**2).sum() / rows.w.sum() ** 2)
        for shares, rows in ((old, before), (new, now))
    )
    return ((new - old) * np.log(new / old)).sum()


def at(rows, column, threshold):
    flagged, positive = rows[column] >= threshold, rows.y == 1
    cost = rows.w[flagged & ~positive].sum() + (rows.w * rows.amount)[~flagged & positive].sum()
    return {
        "recall": rows.w[flagged & positive].sum() / rows.w[positive].sum(),
        "precision": rows.w[flagged & positive].sum() / rows.w[flagged].sum(),
        "value_found": (rows.w * rows.amount)[flagged & positive].sum()
        / (rows.w * rows.amount)[positive].sum(),
        "total_cost": 100 * cost / rows.w.sum(),
    }


@pytest.mark.parametrize(
    "seed, weighted, clustered, streamed, in_files",
    [
        (0, False, False, False, False),
        (1, True, False, True, False),
        (2, True, True, False, True),
        (3, False, True, True, True),
    ],
)
def test_every_figure_agrees_with_pandas(
    tmp_path, monkeypatch, seed, weighted, clustered, streamed, in_files
):
    rng = np.random.default_rng(seed)
    frame = separated(500, seed, train=2, valid=1.5, later=1.2).sample(frac=1, random_state=seed)
    frame["p"] = frame.p.round(2)
    frame["points"] = (40 * frame.p + rng.integers(0, 20, len(frame))).round()
    frame["w"] = rng.uniform(0.5, 3, len(frame)) if weighted else 1.0
    frame["amount"] = rng.integers(1, 9, len(frame))
    frame["site"] = frame.split + rng.integers(0, 60, len(frame)).astype(str)
    rows = {name: frame[frame.split == split] for split, name in NAMES.items()}
    stakes = {"value": "amount", "costs": {"fp": 1, "fn": {"column": "amount"}}}
    config = binary(
        models=[{"score": "p"}, {"score": "points"}],
        use_cases=[
            {"name": "Screen", "at_least": {"recall": 0.8}, **stakes},
            {"name": "Early", "at_least": {"recall": 0.5}, "choose_on": "Development", **stakes},
        ],
        intervals={"replicates": 100},
        **({"weight": "w"} if weighted else {}),
        **({"cluster": "site"} if clustered else {}),
    )
    if in_files:
        for name, sample in rows.items():
            sample.drop(columns="split").to_csv(tmp_path / f"{name}.csv", index=False)
        config["samples"] = [{"name": name, "data": str(tmp_path / f"{name}.csv")} for name in rows]
    else:
        frame.to_csv(tmp_path / "all.csv", index=False)
        config |= {"data": str(tmp_path / "all.csv"), "samples": by_split(*NAMES)}
    if streamed:
        monkeypatch.setattr(passes, "HELD_LINES", 10)
    found = reportgen.evaluate(config).to_dict()

    assert (found["sample"], found["rows"]["used"], found["rows"]["read"]) == ("Out of time", 500, 500)
    judged = rows["Out of time"]
    for model in ("p", "points"):
        gaps = {
            (g["use_case"], g["metric"], g["versus"]): g for g in found["sample_gaps"] if g["model"] == model
        }
        shifts = {
            shift["versus"]: shift["psi"] for shift in found["sample_shifts"] if shift["model"] == model
        }
        auc = {name: roc_auc_score(one.y, one[model], sample_weight=one.w) for name, one in rows.items()}
        now = estimate(found, "Out of time", "roc_auc", model=model)
        for name in ("Development", "Validation"):
            then, gap = estimate(found, name, "roc_auc", model=model), gaps[None, "roc_auc", name]
            assert (then["value"], gap["difference"]) == pytest.approx(
                (auc[name], auc["Out of time"] - auc[name])
            )
            below = math.hypot(now["value"] - now["lower"], then["upper"] - then["value"])
            above = math.hypot(now["upper"] - now["value"], then["value"] - then["lower"])
            assert (gap["lower"], gap["upper"]) == pytest.approx(
                (gap["difference"] - below, gap["difference"] + above)
            )
            assert shifts[name] == pytest.approx(psi(rows[name], judged, model))
        in_validation = estimate(found, "Validation", "psi", model=model)["value"]
        assert in_validation == pytest.approx(psi(rows["Development"], rows["Validation"], model))

        for case, chooser, floor in [("Screen", "Validation", 0.8), ("Early", "Development", 0.5)]:
            choices = [
                choice
                for sample in found["samples"]
                for choice in sample["use_cases"]
                if (choice["name"], choice["model"]) == (case, model)
            ]
            (threshold,) = {choice["threshold"] for choice in choices}
            assert choices[-1]["chosen_on"] == chooser
            assert threshold in rows[chooser][model].to_numpy()
            assert at(rows[chooser], model, threshold)["recall"] >= floor
            expected = {name: at(one, model, threshold) for name, one in rows.items()}
            for metric, value in expected["Out of time"].items():
                for name in ("Development", "Validation"):
                    assert gaps[case, metric, name]["difference"] == pytest.approx(
                        value - expected[name][metric]
                    )


def test_a_threshold_is_the_one_that_its_sample_alone_would_choose():
    frame = separated(400, train=2, valid=1.5, later=1.2)
    cases = [{"name": name, "maximize": "f1", "choose_on": name} for name in NAMES.values()]
    found = run(frame, use_cases=cases)
    for position, split in enumerate(NAMES):
        rows = frame[frame.split == split].sort_values("p", ascending=False)
        f1 = 2 * rows.y.cumsum() / (np.arange(1, len(rows) + 1) + rows.y.sum())
        assert {sample["use_cases"][position]["threshold"] for sample in found["samples"]} == {
            rows.p[f1.idxmax()]
        }
    assert [choice["searched"] for choice in found["use_cases"]] == [False, False, True]


def test_a_queue_is_filled_anew_in_each_sample():
    frame = stacked(train=scored(600), later=scored(300, seed=1)).assign(amount=lambda rows: rows.index % 7)
    found = run(frame, use_cases=[{"name": "Queue", "top": 40, "value": "amount"}])
    shares = []
    for split in ("train", "later"):
        rows = frame[frame.split == split].eval("at_stake = y * amount")
        shares.append(rows.nlargest(40, "p").at_stake.sum() / rows.at_stake.sum())
        assert estimate(found, NAMES[split], "value_found")["value"] == pytest.approx(shares[-1])
    (gap,) = [gap for gap in found["sample_gaps"] if gap["metric"] == "value_found"]
    assert gap["difference"] == pytest.approx(shares[1] - shares[0])


def test_regression_and_multiclass():
    frame = stacked(train=amounts(400), later=amounts(400, noise=2, centre=1, seed=1)).assign(w=1)
    found, (before, now) = run(frame, regression()), (frame[frame.split == s] for s in ("train", "later"))
    rmse = [((rows.p - rows.y) ** 2).mean() ** 0.5 for rows in (before, now)]
    assert found["sample_gaps"][0]["difference"] == pytest.approx(rmse[1] - rmse[0])
    assert found["sample_shifts"][0]["psi"] == pytest.approx(psi(before, now, "p"))

    frame = stacked(train=three_classes(400, 1.5), later=three_classes(400, 1.3, seed=1)).assign(w=1)
    frame["top"] = frame[list("abc")].max(axis=1)
    found, (before, now) = run(frame, MULTICLASS), (frame[frame.split == s] for s in ("train", "later"))
    accuracy = [(rows[list("abc")].idxmax(axis=1) == rows.y).mean() for rows in (before, now)]
    assert found["sample_gaps"][0]["difference"] == pytest.approx(accuracy[1] - accuracy[0])
    assert found["sample_shifts"][0]["psi"] == pytest.approx(psi(before, now, "top"))


def test_the_judged_sample_has_the_estimates_that_it_has_alone():
    frame = separated(300, train=2, later=1.5).assign(group=lambda rows: rows.index % 2)
    together = run(frame, slices=["group"])["metrics"]
    alone = binary(slices=["group"], intervals={"replicates": 200})
    expected = reportgen.evaluate(alone, data=frame[frame.split == "later"]).to_dict()["metrics"]
    judged = [found for found in together if found["sample"] == "Out of time" and found["metric"] != "psi"]
    assert [{**found, "sample": None} for found in judged] == expected
    assert not any(found["group"] for found in together if found["sample"] == "Development")


def test_a_formula_is_fitted_on_the_first_sample():
    frame = stacked(train=amounts(200), later=amounts(100, drift=2, seed=1)).rename(columns={"p": "x"})
    frame.loc[[0, 250], "x"] = None
    found = run(frame, regression(models=[{"fit": "y ~ x"}]))
    complete = frame.dropna()
    line = np.polyfit(*complete[complete.split == "train"][["x", "y"]].to_numpy().T, 1)
    for split, rows in complete.groupby("split"):
        expected = (np.polyval(line, rows.x) - rows.y).abs().mean()
        assert estimate(found, NAMES[split], "mae")["value"] == pytest.approx(expected)
    assert [(s["rows"]["read"], s["rows"]["used"]) for s in found["samples"]] == [(200, 199), (100, 99)]
