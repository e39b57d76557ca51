"""Queues, costs by row and value, against a few lines of pandas."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

import reportgen
from reportgen.dataset import passes
from reportgen.summaries.queues import QueueHeads
from tests.evaluation.cases import QUICK
from tests.evaluation.test_passes import bound
from tests.support import binary, record

MODELS = [{"score": "p"}, {"score": "q"}]
BY_ROW = {"fp": 5, "fn": {"column": "amount", "times": 0.6}}
USE_CASES = [
    {"name": "Daily", "top": 12, "per": "desk", "value": "amount", "costs": BY_ROW},
    {"name": "Once", "top": 40, "costs": {"fp": 1, "fn": 4}},
    {"name": "Fixed", "threshold": 0.3, "value": "amount", "costs": {"fp": "fee", "fn": "amount"}},
    {"name": "Cheapest", "costs": BY_ROW, "value": "amount"},
    {"name": "Limit", "at_least": {"recall": 0.8}, "costs": BY_ROW},
]


def payments(rows=400, seed=0, digits=1):
    """Scores with many ties, and desks of very unequal size."""
    rng = np.random.default_rng(seed)
    y = rng.random(rows) < 0.25
    p, q = expit(rng.normal(2 * y - 2, 1.5, (2, rows)).round(digits))
    columns = {
        "amount": rng.lognormal(3, 1, rows).round(2),
        "fee": rng.uniform(1, 9, rows).round(2),
        "desk": rng.choice(list("abcde"), rows, p=[0.5, 0.3, 0.17, 0.02, 0.01]),
        "g": rng.choice(["east", "west"], rows),
        "w": rng.lognormal(size=rows),
        "n": rng.integers(1, 5, rows),
        "c": rng.integers(0, rows // 4, rows),
    }
    return pd.DataFrame({"y": y.astype(int), "p": p, "q": q, **columns})


def flags(frame, model, case, threshold):
    """How much of each row is flagged. Rows that are tied at the end of a queue share its last places."""
    if "top" not in case:
        return (frame[model] >= threshold).astype(float)
    scores = frame[model].groupby(frame.get(case.get("per"), np.zeros(len(frame))))
    first, last = (scores.rank(method=end, ascending=False) for end in ("min", "max"))
    return ((case["top"] - first + 1) / (last - first + 1)).clip(0, 1)


def outcome(frame, flagged, case):
    def price(cost):
        cost = {"column": cost} if isinstance(cost, str) else cost
        return frame[cost["column"]] * cost.get("times", 1) if isinstance(cost, dict) else cost

    positive, negative = frame.w * frame.y, frame.w * (1 - frame.y)
    cells = {"tp": positive * flagged, "fp": negative * flagged}
    cells |= {"fn": positive - cells["tp"], "tn": negative - cells["fp"]}
    found = {name: cell.sum() for name, cell in cells.items()}
    found["total_cost"] = sum((cells[error] * price(cost)).sum() for error, cost in case["costs"].items())
    if "value" in case:
        found["value_found"] = (cells["tp"] * frame.amount).sum() / (positive * frame.amount).sum()
    return found


def results(frame, **settings):
    return reportgen.evaluate(binary(**{**QUICK, **settings}), data=frame).to_dict()


def of_use_case(records, metric, name, **address):
    return record(records, metric, use_case=name, **address)


@pytest.fixture
def in_parts(tmp_path, monkeypatch):
    """Evaluates rows that are read again from three files for every pass."""

    def run(frame, **settings):
        monkeypatch.setattr(passes, "HELD_LINES", 10)
        for part in range(3):
            frame[part::3].to_parquet(tmp_path / f"{part}.parquet", index=False)
        return reportgen.evaluate(binary(data=str(tmp_path / "*.parquet"), **QUICK, **settings)).to_dict()

    return run


SETTINGS = [{}, {"weight": "w"}, {"count": "n", "cluster": "c"}, {"weight": "w", "count": "n"}]


@pytest.mark.parametrize(
    ("mode", "settings"),
    [
        *(("held", one) for one in SETTINGS),
        ("streamed", SETTINGS[3]),
        ("bounded", {"weight": "w", "cluster": "c"}),
    ],
)
def test_every_figure_agrees_with_pandas(mode, settings, in_parts, monkeypatch):
    frame = payments(seed=len(settings), digits=2 if mode == "bounded" else 1)
    if mode == "bounded":
        bound(monkeypatch)
    run = results if mode == "held" else in_parts
    found = run(frame, models=MODELS, use_cases=USE_CASES, slices=["g"], **settings)
    if "count" in settings:
        frame = frame.loc[frame.index.repeat(frame.n)].reset_index(drop=True)
    if "weight" not in settings:
        frame["w"] = 1

    choices = {(choice["model"], choice["name"]): choice for choice in found["use_cases"]}
    for case in USE_CASES:
        name = case["name"]
        flagged = {model: flags(frame, model, case, choices[model, name]["threshold"]) for model in "pq"}
        expected = {model: outcome(frame, flagged[model], case) for model in "pq"}
        stakes = [metric for metric in ("total_cost", "value_found") if metric in expected["p"]]
        for model in "pq":
            choice = choices[model, name]
            assert choice["counts"] | {metric: choice[metric] for metric in stakes} == approx(expected[model])
        east = outcome(frame[frame.g == "east"], flagged["p"][frame.g == "east"], case)
        for metric in stakes + ["tp", "fp"] * ("top" in case):
            assert of_use_case(found["metrics"], metric, name, model="p", group="east")["value"] == approx(
                east[metric]
            )
            gap = of_use_case(found["comparisons"], metric, name)
            assert gap["difference"] == approx(expected["p"][metric] - expected["q"][metric])
        for metric in stakes:
            estimate = of_use_case(found["metrics"], metric, name, model="p")
            assert estimate["lower"] < estimate["value"] < estimate["upper"]

        address = ("use_case", "threshold", "versus_threshold")
        wanted = [name if "top" in case else None, *(choices[model, name]["threshold"] for model in "pq")]
        agreement = next(
            a
            for a in found["agreements"]
            if all(w in (None, a[k]) for k, w in zip(address, wanted, strict=True))
        )
        only_p = (flagged["p"] - flagged["q"]).clip(lower=0)
        differing = (frame.w * (flagged["p"] - flagged["q"]).abs()).sum()
        assert agreement["only_model"] + agreement["only_versus"] == approx(differing)
        assert agreement["only_model_positives"] == approx((frame.w * frame.y * only_p).sum())

    if mode != "bounded":
        costs = [
            outcome(frame, (frame.p >= t).astype(float), USE_CASES[3])["total_cost"] for t in frame.p.unique()
        ]
        assert choices["p", "Cheapest"]["total_cost"] == approx(min(costs))


@pytest.mark.parametrize("seed", range(20))
def test_the_heads_of_parts_add_up_to_those_of_the_whole(seed):
    rng = np.random.default_rng(seed)
    keys, scores = rng.integers(0, 4, 200).astype(np.uint64), rng.integers(-20, 20, 200).astype(float)
    cases, depth = rng.integers(1, 4, 200).astype(float), int(rng.integers(1, 120))
    whole = QueueHeads.of(keys, scores, cases, depth)
    first, *rest = (
        QueueHeads.of(keys[p], scores[p], cases[p], depth) for p in np.array_split(rng.permutation(200), 7)
    )
    summed = sum(rest, first)
    assert len(summed.scores) <= 4 * (depth + 1)
    flagged = summed.edge(depth).flags(keys.astype(int), scores)
    assert flagged.tolist() == whole.edge(depth).flags(keys.astype(int), scores).tolist()
    assert np.bincount(keys.astype(int), flagged * cases) == approx(
        np.minimum(np.bincount(keys.astype(int), cases), depth)
    )
