"""Whether a use case is met, on new data too."""

import numpy as np
import pytest
from scipy.stats import beta, binom

from tests.sentences.known import CALIBRATED, cases, page, run, says
from tests.support import binary, scored

RECALL = {"at_least": {"recall": 0.95}}


def binormal(positives, negatives):
    truth = np.repeat([1, 0], [positives, negatives])
    return {"y": truth, "p": np.random.default_rng(0).standard_normal(len(truth)) + 1.8 * truth}


def job(columns, goal, **settings):
    return binary(use_cases=[{"name": "Job", **goal}], **settings), columns


def outcome(case):
    """The threshold, and the findings by their code."""
    results = run(case).to_dict()
    return results["use_cases"][0]["threshold"], {finding["code"]: finding for finding in results["findings"]}


def order_statistic(scores, recall):
    """The highest of the positives' scores that this share of new ones exceeds, 19 times in 20."""
    missed = np.flatnonzero(binom.cdf(np.arange(len(scores)), len(scores), 1 - recall) <= 0.05).max()
    return np.sort(scores)[missed]


@pytest.mark.parametrize(("positives", "negatives"), [(59, 200), (100, 400), (300, 30_000), (5000, 5000)])
def test_confident_recall_is_an_order_statistic(positives, negatives):
    columns = binormal(positives, negatives)
    threshold, found = outcome(job(columns, {**RECALL, "confident": True}))
    assert threshold == order_statistic(columns["p"][:positives], 0.95)
    assert not {"requirement_unsure", "requirement_not_met"} & found.keys()


def test_a_confident_ceiling_is_within_the_exact_bound():
    columns = binormal(2000, 400)
    threshold, _ = outcome(job(columns, {"at_most": {"false_positive_rate": 0.1}, "confident": True}))
    alarms = np.sum(columns["p"][2000:] >= threshold)
    assert binom.cdf(alarms, 400, 0.1) <= 0.05 < binom.cdf(alarms + 1, 400, 0.1)


def test_a_limit_met_only_just_is_told_with_its_chance_and_the_price_of_safety():
    columns = binormal(100, 400)
    positives, negatives = columns["p"][:100], columns["p"][100:]
    threshold, found = outcome(job(columns, RECALL))
    unsure = found["requirement_unsure"]
    assert (threshold, unsure["severity"]) == (np.sort(positives)[5], "warning")
    chance, bound = beta.sf(0.95, 95, 6), beta.ppf(0.05, 95, 6)
    says(unsure["text"], f"is about {chance:.0%}: recall could be as low as {bound:.1%}")
    now, safe = (np.sum(negatives >= cut) for cut in (threshold, order_statistic(positives, 0.95)))
    price = f"False alarms would rise from {now} to {safe}."
    says(unsure["action"], price)
    says(
        page(job(columns, RECALL), "use_cases"), "meets “Job” on these rows, but may not on new data.", price
    )


def test_a_shortfall_that_could_not_matter_is_only_a_note():
    _, found = outcome(job(binormal(2000, 2000), RECALL))
    assert found["requirement_unsure"]["severity"] == "info"


def test_too_few_positives_for_any_confident_threshold():
    threshold, found = outcome(job(binormal(40, 400), {**RECALL, "confident": True}))
    assert threshold is None
    says(
        found["requirement_not_met"]["action"], "about 19 more positive rows"
    )  # 0.95 ** 59 is just under 0.05


def test_no_number_of_rows_shows_that_nothing_is_ever_missed():
    _, found = outcome(job(binormal(40, 400), {"at_least": {"recall": 1}}))
    says(found["requirement_unsure"]["action"], "Loosen the limit on recall")


def test_copies_of_a_row_in_one_cluster_add_no_confidence():
    columns, goal = binormal(200, 400), {**RECALL, "confident": True}
    copies = {name: np.tile(values, 5) for name, values in (columns | {"c": np.arange(600)}).items()}
    as_independent, _ = outcome(job(copies, goal))
    as_clusters, _ = outcome(job(copies, goal, cluster="c"))
    once = order_statistic(columns["p"][:200], 0.95)
    assert np.sort(columns["p"][:200])[1] <= as_clusters <= once < as_independent


def test_the_scale_of_the_weights_adds_no_confidence():
    columns = binormal(200, 400) | {"w": np.full(600, 50.0)}
    threshold, _ = outcome(job(columns, {**RECALL, "confident": True}, weight="w"))
    assert threshold == order_statistic(columns["p"][:200], 0.95)


@pytest.mark.parametrize(
    "goal",
    [
        {"at_least": {"precision": 0.7}},
        {"at_least": {"f1": 0.6}},
        {"at_least": {"mcc": 0.4}},
        {"at_most": {"fp": 50}},
        {"at_least": {"recall": 0.6}, "at_most": {"flagged_rate": 0.5}},
    ],
)
def test_any_confident_limit_is_met_with_room_to_spare(goal):
    columns = binormal(600, 1400)
    results = run(job(columns, {**goal, "confident": True})).to_dict()
    threshold = results["use_cases"][0]["threshold"]
    reached = {one["metric"]: one["value"] for one in results["metrics"] if one["threshold"] == threshold}
    assert all(reached[metric] > limit + 0.01 for metric, limit in goal.get("at_least", {}).items())
    assert all(reached[metric] < 0.98 * limit for metric, limit in goal.get("at_most", {}).items())


def test_requirement_not_met():
    assert (
        "requirement_not_met" in outcome(job(scored(1000), {"at_least": {"recall": 1, "precision": 0.9}}))[1]
    )
    assert "requirement_not_met" not in outcome(job(scored(1000), {"at_least": {"recall": 1}}))[1]
    _, found = outcome(cases(CALIBRATED, use_cases=[{"name": "Dream", "at_least": {"precision": 0.99}}]))
    unmet = found["requirement_not_met"]
    says(
        unmet["text"],
        "No threshold meets the requirement of “Dream”. The nearest is 0.9, with precision 90.0%.",
    )
    says(unmet["action"], "agree on the precision of 90.0% that 0.9 gives.")


def test_costs_not_lowered():
    good, costs = scored(1000), {"costs": {"fp": 1, "fn": 2}}
    assert "costs_not_lowered" in outcome(job(good | {"p": 1 - good["p"]}, costs))[1]
    assert "costs_not_lowered" not in outcome(job(good, costs))[1]
    _, found = outcome(cases(CALIBRATED, use_cases=[{"name": "Job", "costs": {"fp": 1, "fn": 50}}]))
    says(
        found["costs_not_lowered"]["text"],
        "not expected to save anything: ~ for every 100 rows at its best threshold,",
        "against 60.0 for flagging everybody.",
    )
    says(found["costs_not_lowered"]["action"], "Flag everybody instead")
