"""Further situations, of other sizes and tasks. They were written before the rules that they test."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit, logit, softmax

from tests.situations.cases import (
    Situation,
    binary,
    calibrated,
    days,
    draw_classes,
    outcomes,
    regression,
    situation,
)

CLASSES = list("abcde")


def multiclass(*prefixes, **more):
    models = [{"name": p, "scores": {str(k): p + c for k, c in enumerate(CLASSES)}} for p in prefixes or "p"]
    return {"task": "multiclass", "truth": "y", "models": models, **more}


def class_scores(logits, prefix="p"):
    return pd.DataFrame(softmax(logits, axis=1), columns=[prefix + name for name in CLASSES])


def five_classes(random, rows):
    logits = random.normal(0, 2, (rows, 5))
    return logits, draw_classes(random, softmax(logits, axis=1))


@situation
def healthy_regression_with_many_groups(random):
    mean = random.normal(50, 10, 3000)
    rows = pd.DataFrame({"y": mean + random.normal(0, 4, 3000), "p": mean, "day": days(300, 10)})
    rows = rows.assign(shop=random.integers(0, 15, 3000), fold=random.integers(0, 10, 3000))
    config = regression(slices=["shop"], folds="fold", time="day")
    return Situation(config, rows, never=["*"], verdict={"skill": ["shown"]})


@situation
def healthy_counts(random):
    """Poisson errors grow with the mean under a perfect model."""
    size = random.choice(["small", "large"], 8000)
    mean = np.where(size == "large", 30, 3) * np.exp(random.normal(0, 0.4, 8000))
    rows = pd.DataFrame({"y": random.poisson(mean), "p": mean, "size": size})
    return Situation(regression(slices=["size"]), rows, never=["*"], verdict={"skill": ["shown"]})


@situation
def healthy_weighted_sample(random):
    """One negative in ten was kept, and weighs ten."""
    risk = expit(random.normal(-4, 1.5, 40_000))
    rows = pd.DataFrame({"y": outcomes(random, risk), "p": risk, "area": random.choice(list("NSEW"), 40_000)})
    rows = rows[(rows.y == 1) | (random.random(40_000) < 0.1)]
    config = binary(weight="w", slices=["area"])
    return Situation(config, rows.assign(w=10 - 9 * rows.y), never=["*"], verdict={"skill": ["shown"]})


@situation
def healthy_patients_seen_many_times(random):
    patient = np.repeat(np.arange(300), 10)
    risk = expit(random.normal(-1, 1.8, 300))
    rows = pd.DataFrame(
        {"y": outcomes(random, risk)[patient], "p": risk[patient], "id": patient, "ward": patient % 4}
    )
    return Situation(
        binary(id="id", slices=["ward"]), rows, never=["miscalibrated", "group_worse", "group_biased"]
    )


@situation
def healthy_classes_that_differ_by_region(random):
    region = random.integers(0, 3, 6000)
    logits = random.normal(0, 2, (6000, 5)) + 2.0 * (region[:, None] == np.arange(5)) * (region[:, None] == 0)
    rows = class_scores(logits).assign(y=draw_classes(random, softmax(logits, axis=1)), region=region)
    return Situation(multiclass(slices=["region"]), rows, never=["*"], verdict={"skill": ["shown"]})


@situation
def healthy_points_with_a_use_case(random):
    rows = calibrated(random, 300, 9700, 0.8)
    config = binary(use_cases=[{"name": "Decline", "costs": {"fp": 1, "fn": 20}}])
    return Situation(
        config, rows.assign(p=(600 + 30 * logit(rows.p)).round()), never=["*"], verdict={"skill": ["shown"]}
    )


@situation
def healthy_rare_event_whose_rate_has_seasons(random):
    risk = expit(random.normal(-3.5, 1.2, 36_000) + np.sin(np.arange(36_000) / 6000))
    rows = pd.DataFrame({"y": outcomes(random, risk), "p": risk, "day": days(360, 100)})
    return Situation(binary(time="day"), rows, never=["*"], verdict={"skill": ["shown"]})


@situation
def one_language_is_guessed(random):
    logits, y = five_classes(random, 3000)
    language = random.choice(["en", "de", "fi"], 3000, p=[0.6, 0.3, 0.1])
    logits[language == "fi"] = random.normal(0, 2, ((language == "fi").sum(), 5))
    rows = class_scores(logits).assign(y=y, language=language)
    return Situation(
        multiclass(slices=["language"]),
        rows,
        says=["group_worse:fi"],
        never=["group_worse:en", "group_worse:de"],
    )


@situation
def one_plant_is_noisier_at_the_same_scale(random):
    plant, mean = random.choice(list("ABC"), 900), random.normal(100, 20, 900)
    rows = pd.DataFrame(
        {"y": mean + random.normal(size=900) * np.where(plant == "B", 12, 5), "p": mean, "plant": plant}
    )
    return Situation(
        regression(slices=["plant"]), rows, says=["group_worse:B"], never=["group_worse:A", "group_biased"]
    )


@situation
def one_hospital_of_eight_has_twice_the_odds(random):
    hospital, x = random.integers(0, 8, 16_000), random.normal(-1.5, 1.3, 16_000)
    rows = pd.DataFrame(
        {"y": outcomes(random, expit(x + 0.7 * (hospital == 5))), "p": expit(x), "hospital": hospital}
    )
    return Situation(
        binary(slices=["hospital"]), rows, says=["group_biased:5"], never=["group_worse", "group_biased:2"]
    )


@situation
def one_fold_of_a_regression_is_shuffled(random):
    mean, fold = random.normal(0, 10, 1000), np.arange(1000) % 10
    rows = pd.DataFrame(
        {"y": mean + random.normal(0, 4, 1000), "p": np.where(fold == 7, random.permutation(mean), mean)}
    )
    return Situation(
        regression(folds="fold"), rows.assign(fold=fold), says=["fold_worse:7"], never=["fold_worse:2"]
    )


@situation
def errors_that_grow_month_by_month(random):
    mean, age = random.normal(100, 20, 3600), np.linspace(0, 1, 3600)
    rows = pd.DataFrame(
        {"y": mean + random.normal(size=3600) * (4 + 4 * age), "p": mean, "day": days(360, 10)}
    )
    return Situation(regression(time="day"), rows, says=["trend"])


@situation
def a_daily_shock_that_persists(random):
    """Each day's shops share one error, which carries on to the next day."""
    shock = 2 * lfilter([1], [1, -0.7], random.normal(size=500))[100:]
    mean = random.normal(100, 20, 8000)
    rows = pd.DataFrame(
        {"y": mean + shock.repeat(20) + random.normal(0, 3, 8000), "p": mean, "day": days(400, 20)}
    )
    return Situation(regression(time="day"), rows, never=["biased", "group_biased", "group_worse", "trend"])


@situation
def the_largest_houses_have_no_price_yet(random):
    mean = random.normal(300, 60, 4000)
    rows = pd.DataFrame({"y": mean + random.normal(0, 20, 4000), "p": mean})
    rows.loc[(mean > 380) & (random.random(4000) < 0.4), "y"] = np.nan
    return Situation(regression(), rows, says=["exclusions_uneven"])


@situation
def blanks_that_fall_at_random(random):
    rows = calibrated(random, 1000, 4000, 0.85).assign(channel=random.choice(list("abcd"), 5000))
    rows.loc[random.random(5000) < 0.03, "p"] = np.nan
    return Situation(binary(slices=["channel"]), rows, never=["*"])


@situation
def the_third_of_three_regressions_is_best(random):
    mean = random.normal(0, 10, 1500)
    rows = pd.DataFrame({"y": mean + random.normal(0, 3, 1500)})
    rows = rows.assign(
        **{name: mean + random.normal(0, noise, 1500) for name, noise in zip("abc", (3, 4, 1), strict=True)}
    )
    config = regression(models=[{"prediction": name} for name in "abc"])
    return Situation(config, rows, verdict={"comparison": ["better"], "best": ["c"]})


@situation
def too_few_rows_to_call_two_models_equivalent(random):
    x = random.normal(0, 1.5, 150)
    rows = pd.DataFrame(
        {"y": outcomes(random, expit(x))} | {m: expit(0.7 * (x + random.normal(0, 1, 150))) for m in "pq"}
    )
    return Situation(binary("p", "q"), rows, verdict={"comparison": ["unclear"], "best": [None]})


@situation
def the_same_classifier_made_overconfident(random):
    logits, y = five_classes(random, 3000)
    rows = pd.concat([class_scores(3 * logits, "hot"), class_scores(logits, "cool")], axis=1).assign(y=y)
    return Situation(multiclass("hot", "cool"), rows, says=["miscalibrated"], verdict={"best": ["cool"]})


@situation
def trained_on_a_balanced_sample(random):
    """The ranking is sound, and every risk is far too high. That is one fault."""
    rows = calibrated(random, 300, 9700, 0.85)
    rows = rows.assign(p=expit(logit(rows.p) + np.log(9700 / 300)), site=random.choice(list("ABC"), 10_000))
    never = ["group_biased", "no_better_than_baseline", "skill_without_accuracy"]
    verdict = {"skill": ["shown"], "calibration": ["poor"]}
    return Situation(binary(slices=["site"]), rows, says=["miscalibrated"], never=never, verdict=verdict)


@situation
def true_probabilities_on_plenty_of_rows(random):
    risk = expit(random.normal(-0.5, 1.2, 200_000))
    rows = pd.DataFrame({"y": outcomes(random, risk), "p": risk})
    return Situation(binary(), rows, never=["*"], verdict={"calibration": ["good"]})


@situation
def too_few_rows_to_vouch_for_the_probabilities(random):
    return Situation(binary(), calibrated(random, 40, 80, 0.85), verdict={"calibration": ["unclear"]})


@situation
def scores_for_the_wrong_class(random):
    rows = calibrated(random, 600, 1400, 0.85).assign(site=random.choice(list("AB"), 2000))
    never = ["miscalibrated", "no_better_than_baseline", "probabilities_below_baseline", "group_biased"]
    return Situation(
        binary(slices=["site"]), rows.assign(p=1 - rows.p), says=["scores_inverted"], never=never
    )


@situation
def a_regression_that_knows_nothing(random):
    rows = pd.DataFrame({"y": random.normal(0, 10, 2000), "p": random.normal(0, 2, 2000)})
    return Situation(
        regression(), rows, says=["no_better_than_baseline"], verdict={"skill": ["none", "not shown"]}
    )


@situation
def a_requirement_met_with_confidence(random):
    config = binary(use_cases=[{"name": "Screen", "at_least": {"recall": 0.9}, "confident": True}])
    return Situation(
        config, calibrated(random, 400, 1600, 0.9), never=["requirement_unsure", "requirement_not_met"]
    )
