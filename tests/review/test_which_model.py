"""Which model is better, on data whose truth is known."""

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import binomtest

from tests.sentences.known import CALIBRATED, cases, page, run, says, with_columns
from tests.situations.cases import SITUATIONS, crossing_curves, faults
from tests.support import binary, record, regression, scored

GOOD = scored(1000)
NOISE = np.random.default_rng(1).standard_normal((3, 1000))
BLURRED = [expit(logit(GOOD["p"]) + 2 * noise) for noise in NOISE]
SCREEN = [{"name": "Screen", "at_least": {"recall": 0.95}}]


def scores(truth=GOOD["y"], settings=(), **models):
    return binary(models=[{"score": name} for name in models], **dict(settings)), {"y": truth, **models}


def numbers(truth, settings=(), **models):
    config = regression(models=[{"prediction": name} for name in models], **dict(settings))
    return config, {"y": truth, **models}


def outcome(case):
    """The verdict, and the findings by their code."""
    results = run(case).to_dict()
    return results["verdict"], {finding["code"]: finding for finding in results["findings"]}


def plain(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    "name",
    [
        "better_auc_worse_at_the_job",
        "better_auc_higher_cost",
        "equal_models_at_searched_thresholds",
        "the_same_model_recalibrated",
        "better_overall_worse_at_every_site",
        "two_of_sixty_classes_regress",
    ],
)
def test_situation(name):
    case = SITUATIONS[name](np.random.default_rng(0))
    assert not faults(case, run((case.config, case.rows)).to_dict())


def test_one_model_has_no_comparison():
    verdict, _ = outcome(scores(p=GOOD["p"]))
    assert (verdict["comparison"], verdict["best"]) == (None, None)


def test_a_better_rival_is_a_warning_and_a_worse_one_is_not():
    verdict, found = outcome(scores(p=BLURRED[0], q=GOOD["p"]))
    assert (verdict["best"], found["rival_better"]["severity"]) == ("q", "warning")
    verdict, found = outcome(scores(p=GOOD["p"], q=BLURRED[0]))
    assert verdict["best"] == "p"
    assert "rival_better" not in found


def test_the_finding_gives_the_rivals_figure_first():
    case = cases(CALIBRATED, models=[{"score": "half"}, {"score": "p"}])
    _, found = outcome(with_columns(case, half=1.0 * (case[1]["p"] > 0.5)))
    says(
        plain(found["rival_better"]["text"]),
        "“p” has ROC AUC 0.850 against 0.792, a difference of +0.058 (~ to ~).",
    )


def test_the_use_case_decides_and_the_other_measure_is_mentioned():
    rows = crossing_curves(np.random.default_rng(0))
    alarms = {}
    for model in ("champion", "challenger"):
        positives = np.sort(rows[model][rows.y == 1])
        alarms[model] = (rows[model][rows.y == 0] >= positives[int(0.05 * len(positives))]).sum()
    case = scores(rows.y, {"use_cases": SCREEN}, challenger=rows.challenger, champion=rows.champion)
    says(
        page(case, "comparison"),
        "“champion” is better than “challenger” for “Screen”: at 95% recall it raises "
        f"{alarms['champion']:,} false alarms against {alarms['challenger']:,}, "
        "although its ROC AUC is lower.",
    )


def test_a_model_that_cannot_meet_the_use_case_loses_though_it_raises_fewer_false_alarms():
    config, columns = scores(settings={"use_cases": SCREEN}, p=GOOD["p"])
    config["models"].insert(0, {"prediction": "flag"})
    verdict, found = outcome((config, columns | {"flag": 1 * (GOOD["p"] > 0.5)}))
    assert verdict["best"] == "p"
    says(found["rival_better"]["text"], "it meets the requirement, and “flag” cannot.")


@pytest.mark.parametrize("settings", [{}, {"use_cases": [{"name": "Job", "costs": {"fp": 1, "fn": 3}}]}])
def test_of_three_the_winner_must_beat_both(settings):
    verdict, _ = outcome(scores(settings=settings, a=BLURRED[0], b=BLURRED[1], c=GOOD["p"]))
    assert verdict["best"] == "c"
    twin = expit(logit(GOOD["p"]) + 0.05 * NOISE[2])
    verdict, found = outcome(scores(settings=settings, a=BLURRED[0], b=twin, c=GOOD["p"]))
    assert verdict["best"] is None
    assert sorted(found["rival_better"]["about"]) == ["b", "c"]


def test_equivalent_takes_rows_and_states_its_margin():
    def of_size(rows):
        truth, shared, first, second = np.random.default_rng(0).standard_normal((4, rows))
        return numbers(
            30 * truth, p=30 * truth + 10 * shared + 2 * first, q=30 * truth + 10 * shared + 2 * second
        )

    assert outcome(of_size(100))[0]["comparison"] == "unclear"
    says(page(of_size(100), "comparison"), "about ~ more rows")
    assert outcome(of_size(5000))[0]["comparison"] == "equivalent"
    # The RMSE is √104, and 2% of that is 0.2.
    says(page(of_size(5000), "comparison"), "are equivalent: their RMSE differs by less than 0.2.")


def test_labels_that_agree_on_a_few_rows_are_not_shown_equivalent():
    truth = np.arange(40) % 2
    config = binary(models=[{"prediction": "p"}, {"prediction": "q"}])
    assert outcome((config, {"y": truth, "p": truth, "q": truth}))[0]["comparison"] == "unclear"


def test_nothing_is_shown_by_two_events():
    truth = 1 * (np.arange(1000) < 2)
    uniform = 3 * np.random.default_rng(0).random(1000)
    verdict, _ = outcome(scores(truth, p=uniform + 5 * truth, q=uniform - 5 * truth))
    assert verdict["comparison"] == "unclear"


@pytest.mark.parametrize(("rows", "lost"), [(1, 1), (10, 4), (30, 12)])
def test_a_class_is_tested_about_as_the_exact_test_would(rows, lost):
    truth = np.repeat(["a", "b", "c"], [200, 200, rows])
    new = np.where(np.arange(len(truth)) >= len(truth) - lost, "a", truth)
    config = {"task": "multiclass", "truth": "y", "models": [{"prediction": "new"}, {"prediction": "old"}]}
    results = run((config, {"y": truth, "new": new, "old": truth})).to_dict()
    exact = binomtest(0, lost).pvalue
    assert record(results["comparisons"], "recall", label="c")["p_value"] == pytest.approx(exact, abs=0.03)
    regressed = [finding["about"] for finding in results["findings"] if finding["code"] == "class_regressed"]
    assert regressed == ([["c"]] if exact < 0.01 else [])


def test_the_small_group_in_which_the_winner_loses_is_named_among_many():
    group = np.repeat(np.arange(15), [60, *[100] * 14]).astype(str)
    truth, first, second = np.random.default_rng(0).standard_normal((3, len(group)))
    new, old = 9 * truth + first * np.where(group == "0", 5, 1), 9 * truth + 2 * second
    case = with_columns(numbers(9 * truth, {"slices": ["g"]}, new=new, old=old), g=group)
    verdict, found = outcome(case)
    assert (verdict["best"], found["reversed_within_groups"]["about"]) == ("new", ["0", "g"])
    says(page(case, "comparison"), "but it loses in “0”.", "and worse in “0”")


def test_a_model_without_scores_has_no_net_benefit_to_compare():
    config, columns = scores(
        settings={"use_cases": [{"name": "Job", "maximize": "net_benefit"}]}, p=GOOD["p"]
    )
    config["models"].append({"prediction": "flag"})
    assert outcome((config, columns | {"flag": 1 * (GOOD["p"] > 0.5)}))[0]["comparison"] == "unclear"


def test_bands_of_the_winners_own_score_are_no_reversal():
    random = np.random.default_rng(0)
    first, second = random.standard_normal((2, 4000))
    truth = 1 * (random.random(4000) < expit(2 * first + 1.3 * second))
    case = scores(truth, {"slices": ["g"]}, p=first, q=second)
    verdict, found = outcome(with_columns(case, g=np.digitize(first, [-0.7, 0, 0.7]).astype(str)))
    assert verdict["best"] == "p"
    assert "reversed_within_groups" not in found


def test_a_difference_at_searched_thresholds_has_the_spread_of_a_repeated_search():
    def alarms(truth, score):
        positives = np.sort(score[truth == 1])
        return np.sum(score[truth == 0] >= positives[int(0.05 * len(positives))])

    random = np.random.default_rng(0)
    truth = np.repeat([1, 0], [1000, 3000])
    p, q = random.standard_normal((2, 4000)) + 1.8 * truth
    draws = random.integers(0, 4000, (300, 4000))
    spread = np.std([alarms(truth[draw], p[draw]) - alarms(truth[draw], q[draw]) for draw in draws])
    results = run(scores(truth, {"use_cases": SCREEN}, p=p, q=q)).to_dict()
    (found,) = (one for one in results["comparisons"] if one["metric"] == "fp" and one["use_case"])
    assert found["difference"] == alarms(truth, p) - alarms(truth, q)
    assert (found["upper"] - found["lower"]) / 2 == pytest.approx(1.96 * spread, rel=0.25)
