"""Data sets whose truth is known, and what a careful analyst would conclude from each."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit, logit, softmax
from scipy.stats import norm

import reportgen


@dataclass
class Situation:
    config: dict
    rows: pd.DataFrame
    says: list[str] = field(
        default_factory=list
    )  # "code", or "code:name" for a finding about that group or class
    never: list[str] = field(default_factory=list)  # likewise; "*" is any finding graver than a note
    verdict: dict[str, list] = field(default_factory=dict)  # key -> the values allowed


SITUATIONS: dict[str, Callable[[np.random.Generator], Situation]] = {}


def situation(make):
    SITUATIONS[make.__name__] = make
    return make


def binary(*models: str, **more) -> dict:
    return {
        "task": "binary",
        "truth": "y",
        "labels": {"positive": 1},
        "models": [{"score": m} for m in models or "p"],
        **more,
    }


def regression(**more) -> dict:
    return {"task": "regression", "truth": "y", "models": [{"prediction": "p"}], **more}


def outcomes(random, risk):
    return (random.random(len(risk)) < risk).astype(int)


def calibrated(random, positives: int, negatives: int, auc: float) -> pd.DataFrame:
    """True probabilities with the given ROC AUC."""
    shift, y = norm.ppf(auc) * 2**0.5, np.repeat([1, 0], [positives, negatives])
    x = random.normal(size=len(y)) + shift * y
    return pd.DataFrame({"y": y, "p": expit(shift * x - shift**2 / 2 + np.log(positives / negatives))})


def days(count: int, per_day: int = 1):
    return pd.date_range("2025-01-01", periods=count).repeat(per_day)


def draw_classes(random, probabilities):
    return (probabilities.cumsum(1) < random.random((len(probabilities), 1))).sum(1)


# Nothing is wrong, so nothing may be alleged.


@situation
def healthy_binary(random):
    rows = calibrated(random, 1500, 4500, 0.85).sample(frac=1, random_state=0)
    rows = rows.assign(
        site=random.choice(list("ABCD"), 6000), fold=random.integers(1, 6, 6000), day=days(300, 20)
    )
    return Situation(
        binary(slices=["site"], folds="fold", time="day"), rows, never=["*"], verdict={"skill": ["shown"]}
    )


@situation
def healthy_rare_event(random):
    """Nothing reaches 0.5. That is the threshold's fault, and the user did not choose it."""
    return Situation(
        binary(), calibrated(random, 400, 39_600, 0.8), never=["*"], verdict={"skill": ["shown"]}
    )


@situation
def healthy_logits(random):
    rows = calibrated(random, 100, 900, 0.95)
    return Situation(binary(), rows.assign(p=logit(rows.p)), never=["*"], verdict={"skill": ["shown"]})


@situation
def healthy_small_sample(random):
    risk = expit(random.normal(-0.5, 3, 100))
    return Situation(
        binary(), pd.DataFrame({"y": outcomes(random, risk), "p": risk}), never=["miscalibrated"]
    )


@situation
def healthy_insurance_claims(random):
    """Nine in ten truths are 0, and the prediction is the true mean."""
    chance, size = expit(random.normal(-2.5, 1, 50_000)), np.exp(random.normal(7, 0.3, 50_000))
    rows = pd.DataFrame(
        {"y": outcomes(random, chance) * size * random.gamma(2, 0.5, 50_000), "p": chance * size}
    )
    return Situation(regression(), rows, never=["biased", "few_rows_dominate"], verdict={"skill": ["shown"]})


@situation
def errors_that_persist_for_days(random):
    mean = 100 + 20 * np.sin(np.arange(730) / 58)
    errors = 3 * lfilter([1], [1, -0.8], random.normal(size=930))[200:]
    rows = pd.DataFrame({"y": mean + errors, "p": mean, "day": days(730)})
    return Situation(regression(time="day"), rows, never=["group_worse", "group_biased", "trend"])


# A group differs, and the report must say how.


@situation
def groups_differ_only_in_prevalence(random):
    young, old = calibrated(random, 250, 4750, 0.85), calibrated(random, 2000, 3000, 0.85)
    rows = pd.concat([young.assign(age="young"), old.assign(age="old")])
    return Situation(binary(slices=["age"]), rows, says=["group_rates_differ"], never=["group_worse"])


@situation
def groups_are_bands_of_the_score(random):
    rows = calibrated(random, 3000, 7000, 0.8)
    rows["grade"] = pd.qcut(rows.p, 5, labels=list("ABCDE")).astype(str)
    return Situation(binary(slices=["grade"]), rows, never=["group_worse", "no_skill_within_groups"])


@situation
def groups_differ_in_scale(random):
    """Houses have the larger errors in money, and much the smaller in percent."""
    kind = random.choice(["flat", "house"], 4000)
    price = np.where(kind == "house", 500, 100) * np.exp(random.normal(0, 0.3, 4000))
    truth = price * (1 + random.normal(size=4000) * np.where(kind == "house", 0.05, 0.15))
    return Situation(
        regression(slices=["kind"]),
        pd.DataFrame({"y": truth, "p": price, "kind": kind}),
        never=["group_worse:house"],
    )


@situation
def one_group_is_ranked_at_random(random):
    channel, x = random.choice(["web", "shop", "app"], 9000), random.normal(0, 2, 9000)
    rows = pd.DataFrame(
        {"y": outcomes(random, expit(np.where(channel == "app", random.permutation(x), x))), "p": expit(x)}
    )
    return Situation(
        binary(slices=["channel"]),
        rows.assign(channel=channel),
        says=["group_worse:app"],
        never=["group_worse:web"],
    )


@situation
def risks_too_low_for_one_group_too_high_for_another(random):
    sex, risk = random.choice(["F", "M"], 40_000), expit(random.normal(-2.5, 1, 40_000))
    rows = pd.DataFrame({"y": outcomes(random, risk * np.where(sex == "F", 1.5, 0.5)), "p": risk, "sex": sex})
    return Situation(binary(slices=["sex"]), rows, says=["group_biased"], verdict={"calibration": ["poor"]})


@situation
def opposite_biases_cancel(random):
    sex, mean = random.choice(["F", "M"], 1000), random.normal(100, 20, 1000)
    rows = pd.DataFrame(
        {"y": mean + np.where(sex == "F", 3, -3) + random.normal(0, 8, 1000), "p": mean, "sex": sex}
    )
    return Situation(regression(slices=["sex"]), rows, says=["group_biased"])


@situation
def skill_only_between_sites(random):
    site = random.integers(0, 3, 6000)
    risk = np.array([0.05, 0.4, 0.9])[site]
    rows = pd.DataFrame(
        {"y": outcomes(random, risk), "p": expit(logit(risk) + random.normal(0, 0.8, 6000)), "site": site}
    )
    return Situation(binary(slices=["site"]), rows, says=["no_skill_within_groups"])


@situation
def high_r2_but_backwards_at_every_site(random):
    site, x = random.integers(1, 4, 3000), random.normal(0, 10, 3000)
    rows = pd.DataFrame({"y": 100 * site + x + random.normal(0, 5, 3000), "p": 100 * site - x, "site": site})
    return Situation(regression(slices=["site"]), rows, says=["no_skill_within_groups"])


@situation
def one_fold_is_broken(random):
    x, fold = random.normal(0, 2.5, 5000), random.integers(1, 6, 5000)
    rows = pd.DataFrame(
        {
            "y": outcomes(random, expit(x)),
            "p": expit(np.where(fold == 3, random.permutation(x), x)),
            "fold": fold,
        }
    )
    return Situation(binary(folds="fold"), rows, says=["fold_worse:3"])


@situation
def steady_decay(random):
    x, age = random.normal(0, 2, 14_400), np.linspace(0, 1, 14_400)
    rows = pd.DataFrame(
        {"y": outcomes(random, expit(x * (1.3 - age))), "p": expit(0.75 * x), "day": days(360, 40)}
    )
    return Situation(binary(time="day"), rows, says=["trend"])


@situation
def one_channel_lost_its_scores(random):
    rows = calibrated(random, 1000, 4000, 0.85).assign(
        channel=random.choice(["shop", "app", "web"], 5000, p=[0.6, 0.36, 0.04])
    )
    rows.loc[rows.channel == "web", "p"] = np.nan
    return Situation(binary(slices=["channel"]), rows, says=["exclusions_uneven:web"])


@situation
def labels_of_the_positives_come_late(random):
    """Under 1% of the rows have no label, but they are half of the positives, and their scores show it."""
    rows = calibrated(random, 120, 11_880, 0.95).astype({"y": "Int64"})
    rows.loc[:59, "y"] = pd.NA
    return Situation(binary(), rows, says=["exclusions_uneven"])


# Which model is better?


def crossing_curves(random) -> pd.DataFrame:
    """`challenger` has the higher ROC AUC, and twice the false alarms at 95% recall."""
    y = outcomes(random, np.full(10_000, 0.2))
    scores = {"challenger": (3.6, 2.4), "champion": (1.45, 0.55)}
    return pd.DataFrame(
        {"y": y}
        | {m: np.where(y, random.normal(*s, 10_000), random.normal(size=10_000)) for m, s in scores.items()}
    )


@situation
def better_auc_worse_at_the_job(random):
    config = binary("challenger", "champion", use_cases=[{"name": "Screen", "at_least": {"recall": 0.95}}])
    return Situation(config, crossing_curves(random), verdict={"best": ["champion"]})


@situation
def better_auc_higher_cost(random):
    config = binary("challenger", "champion", use_cases=[{"name": "Screen", "costs": {"fp": 1, "fn": 50}}])
    return Situation(config, crossing_curves(random), verdict={"best": ["champion"]})


@situation
def equal_models_at_searched_thresholds(random):
    rows = calibrated(random, 200, 2000, 0.9).assign(q=calibrated(random, 200, 2000, 0.9).p)
    return Situation(
        binary("p", "q", use_cases=[{"name": "Screen", "at_least": {"recall": 0.95}}]),
        rows,
        verdict={"best": [None]},
    )


@situation
def equal_models_on_plenty_of_data(random):
    x = random.normal(0, 2, 200_000)
    rows = pd.DataFrame(
        {"y": outcomes(random, expit(x))} | {m: expit(x + random.normal(0, 0.2, 200_000)) for m in "pq"}
    )
    return Situation(binary("p", "q"), rows, verdict={"comparison": ["equivalent"]})


@situation
def the_same_model_recalibrated(random):
    rows = calibrated(random, 1000, 4000, 0.8)
    return Situation(
        binary("raw", "p"), rows.assign(raw=expit(2 * logit(rows.p) + 2)), verdict={"best": ["p"]}
    )


@situation
def better_overall_worse_at_every_site(random):
    site, x = random.choice([-2, 2], 8000), random.normal(0, 1.5, 8000)
    rows = pd.DataFrame({"y": outcomes(random, expit(site + x)), "site": site, "old": expit(0.6 * x)})
    rows["new"] = expit(site + 0.4 * (x + random.normal(0, 2, 8000)))
    return Situation(binary("new", "old", slices=["site"]), rows, says=["reversed_within_groups"])


@situation
def two_of_sixty_classes_regress(random):
    y = np.repeat(np.arange(60), 30)
    old = np.where(random.random(1800) < 0.9, y, random.integers(0, 60, 1800))
    new = np.where(
        random.random(1800) < np.where(np.isin(y, [41, 57]), 0.1, 0.93), y, random.integers(0, 60, 1800)
    )
    config = {"task": "multiclass", "truth": "y", "models": [{"prediction": "new"}, {"prediction": "old"}]}
    return Situation(
        config,
        pd.DataFrame({"y": y, "new": new, "old": old}),
        says=["class_regressed:41", "class_regressed:57"],
    )


# Can the numbers be taken at face value?


@situation
def wrong_shape_with_ideal_slope_and_level(random):
    p = random.uniform(0.02, 0.98, 50_000)
    risk = np.select([p < 0.15, p < 0.5, p < 0.85], [0.01, 0.343, 0.657], 0.99)
    rows = pd.DataFrame({"y": outcomes(random, risk), "p": p})
    return Situation(binary(), rows, says=["miscalibrated"], verdict={"calibration": ["poor"]})


@situation
def only_the_highest_risks_are_overstated(random):
    p = expit(random.normal(-1.5, 1.6, 20_000))
    rows = pd.DataFrame({"y": outcomes(random, np.where(p > 0.8, 0.7, p)), "p": p})
    return Situation(binary(), rows, verdict={"calibration": ["poor", "unclear"]})


@situation
def expects_twice_the_errors_that_it_makes(random):
    y = random.integers(0, 4, 3000)
    top = np.where(random.random(3000) < 0.94, y, (y + 1) % 4)
    confidence = random.uniform(0.8, 0.96, (3000, 1))
    rows = pd.DataFrame(
        np.where(top[:, None] == np.arange(4), confidence, (1 - confidence) / 3), columns=list("abcd")
    )
    config = {
        "task": "multiclass",
        "truth": "y",
        "models": [{"scores": dict(zip("0123", "abcd", strict=True))}],
    }
    return Situation(config, rows.assign(y=y), says=["miscalibrated"], verdict={"calibration": ["poor"]})


@situation
def healthy_multiclass(random):
    probabilities = softmax(random.normal(0, 2, (5000, 4)), axis=1)
    rows = pd.DataFrame(probabilities, columns=list("abcd")).assign(y=draw_classes(random, probabilities))
    config = {
        "task": "multiclass",
        "truth": "y",
        "models": [{"scores": dict(zip("0123", "abcd", strict=True))}],
    }
    return Situation(
        config, rows, never=["*"], verdict={"skill": ["shown"], "calibration": ["good", "unclear"]}
    )


@situation
def predicts_half_the_total(random):
    claims = healthy_insurance_claims(random).rows
    return Situation(regression(), claims.assign(p=claims.p / 2), says=["biased"])


@situation
def a_straight_line_through_a_curve(random):
    mean = random.normal(100, 20, 5000)
    rows = pd.DataFrame(
        {"y": mean + 6 * (((mean - 100) / 20) ** 2 - 1) + random.normal(0, 2, 5000), "p": mean}
    )
    return Situation(regression(), rows, says=["curved_errors"])


@situation
def one_truth_is_a_code_for_missing(random):
    mean = random.normal(100, 20, 1000)
    rows = pd.DataFrame({"y": np.append(9999, mean[1:] + random.normal(0, 3, 999)), "p": mean})
    return Situation(regression(), rows, says=["few_rows_dominate"], never=["no_better_than_baseline"])


@situation
def useful_only_at_the_top(random):
    """Nine in ten of the top hundred are positive, against one in ten overall."""
    score = random.normal(0, 10, 20_000)
    rows = pd.DataFrame(
        {"y": outcomes(random, np.where(score > np.quantile(score, 0.995), 0.9, 0.1)), "p": score}
    )
    return Situation(binary(), rows, never=["no_better_than_baseline"], verdict={"skill": ["shown"]})


@situation
def no_skill_at_all(random):
    rows = pd.DataFrame({"y": random.integers(0, 2, 20_000), "p": random.random(20_000)})
    return Situation(binary(), rows, verdict={"skill": ["none", "not shown"]})


@situation
def a_requirement_met_only_just(random):
    """On new data, a threshold that just reaches 95% recall here reaches it less than half the time."""
    config = binary(use_cases=[{"name": "Screen", "at_least": {"recall": 0.95}}])
    return Situation(config, calibrated(random, 100, 400, 0.9), says=["requirement_unsure"])


def faults(case: Situation, results: dict) -> list[str]:
    said = set()
    for finding in results["findings"]:
        said |= {finding["code"], *(f"{finding['code']}:{name}" for name in finding.get("about") or ())}
    grave = [finding["code"] for finding in results["findings"] if finding["severity"] != "info"]
    verdict = results.get("verdict", {})
    return [
        *(f"does not say {code}" for code in case.says if code not in said),
        *(f"says {code}" for code in case.never if code in said),
        *(f"says {code}" for code in grave if "*" in case.never),
        *(
            f"{key} is {verdict.get(key, 'absent')}"
            for key, allowed in case.verdict.items()
            if verdict.get(key, "absent") not in allowed
        ),
    ]


def trials(make: Callable[[np.random.Generator], Situation], seeds: range) -> list[list[str]]:
    """The faults of each seed that has any."""
    cases = (make(np.random.default_rng(seed)) for seed in seeds)
    return [
        found
        for case in cases
        if (found := faults(case, reportgen.evaluate(case.config, case.rows).to_dict()))
    ]
