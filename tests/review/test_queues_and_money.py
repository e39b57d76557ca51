"""What a reader and a gate are told of queues, costs and value, on rows whose sums can be done by hand."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import reportgen
from reportgen.record.results import parse_results
from tests.evaluation.cases import QUICK
from tests.evaluation.test_queues_and_costs import MODELS, payments
from tests.support import binary, findings, page_text, record

QUEUE = {"name": "Review", "top": 2, "per": "day", "value": "amount", "costs": {"fp": 5, "fn": "amount"}}


def evaluate(frame, *use_cases, **settings):
    return reportgen.evaluate(binary(use_cases=list(use_cases), **QUICK, **settings), data=frame)


def three_days():
    """Monday has three rows, Tuesday has three tied for second place, and Wednesday has one row."""
    rows = [
        ("2026-03-02 09:00", 0.9, 1, 100),
        ("2026-03-02 12:00", 0.8, 0, 10),
        ("2026-03-02 23:00", 0.7, 1, 400),
        ("2026-03-03 01:00", 0.6, 0, 10),
        ("2026-03-03 08:00", 0.3, 1, 300),
        ("2026-03-03 09:00", 0.3, 0, 10),
        ("2026-03-03 10:00", 0.3, 0, 10),
        ("2026-03-04 10:00", 0.1, 1, 200),
    ]
    return pd.DataFrame(rows, columns=["at", "p", "y", "amount"])


def test_a_daily_queue_by_hand():
    result = evaluate(three_days(), QUEUE, time="at")
    (choice,) = result.to_dict()["use_cases"]
    assert choice["counts"] == approx({"tp": 2 + 1 / 3, "fp": 2 + 2 / 3, "fn": 1 + 2 / 3, "tn": 1 + 1 / 3})
    assert choice["value_found"] == approx((100 + 300 / 3 + 200) / 1000)
    assert choice["total_cost"] == approx(400 + 200 + 5 * (2 + 2 / 3))
    assert (choice["threshold"], choice["top"], choice["per"]) == (None, 2, "day")
    text = page_text(result)
    assert "Each of the 3 queues takes its 2 highest-scoring rows" in text
    assert "or all of them in the 1 that has fewer: 5 in all." in text
    assert "share the last places of 1 queue," in text
    assert "a miss its “amount”, its errors cost 613 in all" in text
    assert "against 1,000 for flagging nobody." in text
    assert "at stake: 400 of 1,000." in text


@pytest.mark.parametrize(
    ("per", "extra", "flagged"),
    [("week", {}, 2), ("day", {"day": list("aaaabbbb")}, 4), ("at", {}, 8)],
)
def test_per_is_a_column_or_else_a_period(per, extra, flagged):
    found = evaluate(three_days().assign(**extra), {**QUEUE, "per": per}, time="at").to_dict()
    counts = found["use_cases"][0]["counts"]
    assert counts["tp"] + counts["fp"] == approx(flagged)


def test_a_queue_with_room_for_every_row_is_a_finding():
    found = evaluate(payments(), {"name": "A", "top": 400, "costs": {"fp": 1, "fn": "amount"}}).to_dict()
    assert "threshold_flags_everything" in findings(found)
    assert "but the top 400 is every row" in found["verdict"]["text"]


def test_low_scores_fill_the_queue_where_they_are_the_risky_ones():
    frame = three_days().assign(points=lambda rows: 700 - 100 * rows.p)
    found = evaluate(frame, QUEUE, time="at", models=[{"score": "points", "direction": "lower"}]).to_dict()
    assert found["use_cases"][0]["value_found"] == approx(0.4)


def test_an_amount_is_needed_only_where_it_counts():
    frame = three_days()
    frame["amount"] = frame.amount.where(frame.y == 1, [np.nan, -1] * 4)
    found = evaluate(frame, QUEUE, time="at").to_dict()
    assert (found["rows"]["excluded"], found["use_cases"][0]["value_found"]) == (0, approx(0.4))
    frame.loc[2, "amount"] = np.nan
    assert evaluate(frame, QUEUE, time="at").to_dict()["rows"]["reasons"] == {'no value in "amount"': 1}
    frame.loc[2, "amount"] = -400
    with pytest.raises(reportgen.ReportgenError, match="-400 is negative"):
        evaluate(frame, QUEUE, time="at")


@pytest.mark.parametrize(
    ("use_case", "message"),
    [
        ({"threshold": 0.5, "per": "day"}, "is for a queue"),
        ({"top": 5, "threshold": 0.5}, "more than one goal"),
        ({"value": "amount"}, "has no goal"),
    ],
)
def test_goals_that_do_not_fit(use_case, message):
    with pytest.raises(reportgen.ReportgenError, match=message):
        evaluate(three_days(), {"name": "A", **use_case})


def test_use_cases_at_one_threshold_keep_their_own_costs():
    cheap = {"name": "Cheap", "threshold": 0.75, "costs": {"fp": 1, "fn": 2}}
    dear = {"name": "Dear", "threshold": 0.75, "costs": {"fp": 50, "fn": {"column": "amount", "times": 0.6}}}
    gates = [{"metric": "total_cost", "use_case": name, "at_most": 100} for name in ("Cheap", "Dear")]
    found = evaluate(three_days(), cheap, dear, gates=gates).to_dict()
    judged = [(gate["value"], gate["status"]) for gate in found["gates"][:2]]
    assert judged == [(1 + 3 * 2, "pass"), (approx(50 + 0.6 * 900), "fail")]


def test_a_queue_is_found_again_in_stored_results(tmp_path):
    stored = tmp_path / "results.json"
    frame, queue = payments(), {"name": "Q", "top": 30, "value": "amount"}
    first = evaluate(frame, queue)
    first.write(tmp_path, formats=["md"])
    assert parse_results(stored.read_bytes()).use_cases[0].nearest == "Q"
    gates = [{"metric": metric, "versus": str(stored), "at_least": 0} for metric in ("recall", "value_found")]
    found = evaluate(frame.assign(p=frame.p.where(frame.index % 3 > 0, 0)), queue, gates=gates).to_dict()
    then, now = first.to_dict()["use_cases"][0], found["use_cases"][0]
    fewer_found = (now["counts"]["tp"] - then["counts"]["tp"]) / frame.y.sum()
    assert [gate["value"] for gate in found["gates"][:2]] == approx(
        [fewer_found, now["value_found"] - then["value_found"]]
    )
    assert not found["passed"]


def small_and_large_frauds():
    """`p` puts the 200 small frauds first and the 100 large ones last, and `q` does the opposite."""
    kind = np.repeat(["small", "large", "genuine"], [200, 100, 1700])
    noise = np.random.default_rng(0).uniform(0, 0.1, (2, 2000))
    return pd.DataFrame(
        {
            "y": (kind != "genuine").astype(int),
            "amount": np.where(kind == "large", 1000, 10),
            "p": np.select([kind == "small", kind == "genuine"], [0.8, 0.2]) + noise[0],
            "q": np.select([kind == "large", kind == "genuine"], [0.8, 0.2]) + noise[1],
        }
    )


@pytest.mark.parametrize(
    ("use_case", "best", "grounds"),
    [
        ({"top": 200}, "p", "its queue finds 66.7% of the positive rows against 33.3%"),
        ({"top": 200, "value": "amount"}, "q", "it finds 98.0% of the value against 2.0%"),
        ({"top": 200, "costs": {"fp": 5, "fn": "amount"}}, "q", "its errors cost 2,500 against 100,000"),
        (
            {"threshold": 0.5, "costs": {"fp": 5, "fn": "amount"}},
            "q",
            "its errors cost 2,000 against 100,000",
        ),
        ({"threshold": 0.5, "costs": {"fp": 5, "fn": 1}}, "p", "its errors cost 100 against 200"),
        ({"costs": {"fp": 50, "fn": "amount"}}, "q", "its errors cost 2,000 against"),
    ],
)
def test_the_use_case_decides_which_model(use_case, best, grounds):
    found = evaluate(small_and_large_frauds(), {"name": "A", **use_case}, models=MODELS).to_dict()
    assert found["verdict"]["best"] == best
    assert grounds in found["verdict"]["text"]


def test_the_best_of_three_queues_need_not_involve_the_first():
    frame = small_and_large_frauds().assign(r=np.linspace(0, 1, 2000))
    found = evaluate(frame, {"name": "A", "top": 200}, models=[{"score": "r"}, *MODELS]).to_dict()
    assert found["verdict"]["best"] == "p"
    gap = record(found["comparisons"], "recall", use_case="A", model="p", versus="q")
    assert gap["lower"] < gap["difference"] == approx(1 / 3)


def test_the_page_counts_the_rows_that_two_models_decide_differently():
    use_case = {"name": "A", "threshold": 0.5, "costs": {"fp": 5, "fn": "amount"}}
    text = page_text(evaluate(small_and_large_frauds(), use_case, models=MODELS))
    assert "A 300 (15.0%) 200 (200 positive) 100 (100 positive) +98,000" in text
    assert "Use “q”, at threshold 0.5," in text


def test_a_fixed_threshold_that_saves_nothing_is_told_where_to_move():
    use_case = {"name": "A", "threshold": 0.1, "costs": {"fp": 500, "fn": "amount"}}
    found = evaluate(small_and_large_frauds(), use_case, models=[{"score": "q"}]).to_dict()
    (finding,) = (one for one in found["findings"] if one["code"] == "costs_not_lowered")
    threshold = float(finding["action"].split("Move the threshold to about ")[1].split(",")[0])
    assert 0.3 <= threshold <= 0.8


def test_a_queues_replicates_keep_its_length():
    """Both are equally long in every replicate, so a lead in finds is the same lead in false alarms."""
    frame = payments(2000, digits=6)
    found = evaluate(frame, {"name": "A", "top": 400}, models=MODELS).to_dict()
    finds, false_alarms = (record(found["comparisons"], count, use_case="A") for count in ("tp", "fp"))
    assert (finds["lower"], finds["upper"]) == approx((-false_alarms["upper"], -false_alarms["lower"]))


def test_a_frozen_threshold_does_not_win_by_missing_its_limit():
    """On the later rows `p` finds 178 of 200 with no false alarm, and `q` finds 180 with 100."""

    def sample(name, found_by_p):
        rank = np.arange(1200)
        return pd.DataFrame(
            {
                "split": name,
                "y": (rank < 200).astype(int),
                "p": np.where(rank < found_by_p, 0.9, 0.1),
                "q": np.where((rank < 180) | (rank >= 1100), 0.9, 0.1),
            }
        )

    samples = [{"name": name, "where": {"split": name}} for name in ("early", "late")]
    for found_by_p, best in [(178, None), (180, "p")]:
        frame = pd.concat([sample("early", 180), sample("late", found_by_p)])
        found = evaluate(frame, {"name": "A", "at_least": {"recall": 0.9}}, models=MODELS, samples=samples)
        assert found.to_dict()["verdict"]["best"] == best
    assert (
        "at the threshold chosen for 90% recall it raises 0 false alarms"
        in found.to_dict()["verdict"]["text"]
    )


def test_cases_found_decide_where_large_amounts_leave_the_value_open():
    frame = small_and_large_frauds().assign(amount=10.0)
    frame.loc[[0, 200], "amount"] = 3000, 2500  # one for each model
    found = evaluate(frame, {"name": "A", "top": 200, "value": "amount"}, models=MODELS).to_dict()
    assert found["verdict"]["best"] == "p"
    assert "value found does not separate them, but its queue finds 66.7%" in found["verdict"]["text"]
