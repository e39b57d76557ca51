"""How often the 95% intervals cover the truth, and how often a `confident` gate passes wrongly.

    python benchmarks/interval_coverage.py [--trials 400] [--replicates 199] [DESIGN ...]

Each design is run on three families of scores or errors, made from standard normal noise. The true figures
are scikit-learn's on a million quasi-random rows. Weights are lognormal (sigma 1) and independent of the
rest. The rows of a cluster or a day share 30% of their noise's variance, which leaves the truth as it is.

A cell is "covers / passes wrongly", in percent, for a gate whose limit is the truth. A missing interval is a
miss. Where some intervals were marked as rough, the share that missed unmarked and the share marked follow.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import signal, special, stats
from sklearn import linear_model, metrics

from reportgen.config import load_config
from reportgen.pipeline import measure
from reportgen.record.estimates import WHOLE, Key, Scope
from reportgen.review.gates import judge_gates

SHARED = 0.3
NOISE_COLUMNS = 4

# A positive row's score from its noise, for a ROC AUC. A negative row's score is its noise.
SCORES = {
    "binormal": lambda noise, auc: noise + np.sqrt(2) * special.ndtri(auc),
    "exponential": lambda noise, auc: special.ndtri_exp(special.log_ndtr(noise) * (1 - auc) / auc),
    "twice as wide": lambda noise, auc: 2 * noise + np.sqrt(5) * special.ndtri(auc),
}
# Each family's errors from noise, and their mean, mean size and mean square.
ERRORS = {
    "normal": (lambda noise: noise, 0, np.sqrt(2 / np.pi), 1),
    "Laplace": (lambda noise: -np.sign(noise) * np.log(2 * special.ndtr(-np.abs(noise))), 0, 1, 2),
    "skewed": (lambda noise: -special.log_ndtr(-noise) - 1, 0, 2 / np.e, 1),
    "t(3)": (lambda noise: special.stdtrit(3, special.ndtr(noise)), 0, 2 * np.sqrt(3) / np.pi, 3),
    "t(5)": (lambda noise: special.stdtrit(5, special.ndtr(noise)), 0, 4 * np.sqrt(5) / (3 * np.pi), 5 / 3),
    "lognormal": (lambda noise: np.exp(noise), np.exp(0.5), np.exp(0.5), np.exp(2)),
}


@dataclass(frozen=True, kw_only=True)
class Design:
    task: str = "binary"
    rows: int
    keys: tuple[Key, ...]
    families: tuple[str, ...] = tuple(SCORES)
    auc: float = 0.85
    prevalence: float = 0.3
    cut: float = 1.0  # the score at which a row is flagged
    weighted: bool = False
    cluster_rows: int = 0
    day_rows: int = 0
    persistence: float = 0.8  # the correlation of one day's shock with the next's
    scopes: tuple[Scope, ...] = (WHOLE,)


def binary_rows(noise, design: Design, family: str) -> dict:
    truth = noise[0] < special.ndtri(design.prevalence)
    score = np.where(truth, SCORES[family](noise[1], design.auc), noise[1])
    return {"y": truth.astype(int), "p": special.expit(1.5 * (score - design.cut))}


def multiclass_rows(noise, design: Design, family: str) -> dict:
    truth = np.searchsorted(special.ndtri([0.6, 0.9]), noise[0])
    scores = np.where(truth == np.arange(3)[:, None], SCORES[family](noise[1:], design.auc), noise[1:])
    return {"y": truth, **{f"p{label}": p for label, p in enumerate(special.softmax(scores, 0))}}


def regression_rows(noise, design: Design, family: str) -> dict:
    truth = 20 + 3 * noise[0]
    return {"y": truth, "p": truth + ERRORS[family][0](noise[1])}


def population(make: Callable, design: Design, family: str) -> dict:
    uniform = stats.qmc.Sobol(NOISE_COLUMNS, bits=52, seed=0).random_base2(20)
    return make(special.ndtri(uniform.T), design, family)


def binary_figure(metric: str, y, p) -> float:
    def slope(y, p):
        logits = special.logit(np.clip(p, 1e-15, 1 - 1e-15))[:, None]
        return linear_model.LogisticRegression(C=1e9, tol=1e-7).fit(logits, y).coef_.item()

    formulas = {
        "roc_auc": metrics.roc_auc_score,
        "average_precision": metrics.average_precision_score,
        "ks": lambda y, p: stats.ks_2samp(p[y == 1], p[y == 0], method="asymp").statistic,
        "brier": metrics.brier_score_loss,
        "log_loss": metrics.log_loss,
        "calibration_slope": slope,
        "observed_over_expected": lambda y, p: y.sum() / p.sum(),
        "recall": lambda y, p: metrics.recall_score(y, p >= 0.5),
        "f1": lambda y, p: metrics.f1_score(y, p >= 0.5),
        "mcc": lambda y, p: metrics.matthews_corrcoef(y, p >= 0.5),
    }
    return formulas[metric](y, p)


def binary_truth(design: Design, family: str) -> list[float]:
    rows = population(binary_rows, design, family)
    return [binary_figure(key.metric, rows["y"], rows["p"]) for key in design.keys]


def multiclass_truth(design: Design, family: str) -> list[float]:
    rows = population(multiclass_rows, design, family)
    y, p = rows["y"], np.column_stack([rows[f"p{label}"] for label in range(3)])
    figures = {
        RAREST_AUC: metrics.roc_auc_score(y == 2, p[:, 2]),
        MACRO_AUC: metrics.roc_auc_score(y, p, multi_class="ovr"),
        MACRO_F1: metrics.f1_score(y, p.argmax(1), average="macro"),
        Key("mcc"): metrics.matthews_corrcoef(y, p.argmax(1)),
    }
    return [figures[key] for key in design.keys]


def regression_truth(design: Design, family: str) -> list[float]:
    _, mean, size, square = ERRORS[family]
    figures = {BIAS: mean, MAE: size, RMSE: np.sqrt(square), R2: 1 - square / 9}
    return [figures[key] for key in design.keys]


TASKS = {
    "binary": (
        binary_rows,
        binary_truth,
        {"models": [{"score": "p"}], "labels": {"positive": "1"}, "thresholds": [0.5]},
    ),
    "multiclass": (
        multiclass_rows,
        multiclass_truth,
        {"models": [{"name": "p", "scores": {str(label): f"p{label}" for label in range(3)}}]},
    ),
    "regression": (regression_rows, regression_truth, {"models": [{"prediction": "p"}]}),
}

AUC, AP, KS, BRIER, SLOPE = map(Key, ["roc_auc", "average_precision", "ks", "brier", "calibration_slope"])
LOG_LOSS, RATIO = Key("log_loss"), Key("observed_over_expected")
RECALL, F1, MCC = (Key(metric, 0.5) for metric in ["recall", "f1", "mcc"])
BIAS, MAE, RMSE, R2 = map(Key, ["bias", "mae", "rmse", "r2"])
RAREST_AUC, MACRO_AUC = Key("roc_auc", label="2"), Key("roc_auc", average="macro")
MACRO_F1 = Key("f1", average="macro")
RANKING = (AUC, AP, KS, F1, MCC)
LIGHT, HEAVY = tuple(ERRORS)[:3], tuple(ERRORS)[3:]
A_MONTH = Scope("day", "2025-06")

DESIGNS = {
    "100 rows, AUC 0.98": Design(rows=100, auc=0.98, keys=RANKING),
    "20 positives": Design(rows=400, prevalence=0.05, auc=0.9, cut=1.5, keys=(*RANKING, SLOPE)),
    "10 positives": Design(rows=200, prevalence=0.05, auc=0.9, cut=2, keys=RANKING),
    "60 rows, AUC 0.998": Design(rows=60, auc=0.998, cut=2, keys=(AUC, AP, F1)),
    "100 rows, AUC 0.7": Design(rows=100, auc=0.7, keys=(AUC, KS, SLOPE, RATIO, LOG_LOSS)),
    "300 rows, AUC 0.55": Design(rows=300, prevalence=0.5, auc=0.55, keys=(AUC, AP, KS)),
    "100 weighted rows": Design(rows=100, weighted=True, keys=(AUC, BRIER, F1, RECALL)),
    "20 clusters": Design(rows=200, cluster_rows=10, keys=(AUC, BRIER, F1, RECALL)),
    "20 clusters, AUC 0.998": Design(rows=200, cluster_rows=10, auc=0.998, keys=(AUC, RECALL)),
    "3 classes, 100 rows": Design(
        task="multiclass", rows=100, auc=0.95, keys=(RAREST_AUC, MACRO_AUC, MACRO_F1, Key("mcc"))
    ),
    **{
        f"{count} clusters": Design(
            task="regression", rows=20 * count, cluster_rows=20, families=LIGHT, keys=(BIAS,)
        )
        for count in (2, 3, 4)
    },
    "730 days": Design(
        task="regression", rows=730, day_rows=1, families=LIGHT, keys=(BIAS, RMSE), scopes=(WHOLE, A_MONTH)
    ),
    "365 days of 10 rows": Design(
        task="regression", rows=3650, day_rows=10, families=LIGHT, keys=(BIAS, RMSE), scopes=(WHOLE, A_MONTH)
    ),
    "200 rows": Design(task="regression", rows=200, families=LIGHT, keys=(RMSE, R2, MAE)),
    "200 rows, heavy tails": Design(task="regression", rows=200, families=HEAVY, keys=(RMSE, R2, MAE)),
}


def draw(design: Design, random: np.random.Generator) -> tuple[np.ndarray, dict]:
    """The noise, and the columns that describe the design."""
    noise, columns = random.standard_normal((NOISE_COLUMNS, design.rows)), {}
    if design.weighted:
        columns["weight"] = random.lognormal(size=design.rows)
    if design.cluster_rows:
        columns["cluster"] = cluster = np.arange(design.rows) // design.cluster_rows
        shared = random.standard_normal((NOISE_COLUMNS, cluster[-1] + 1))[:, cluster]
        noise = np.sqrt(SHARED) * shared + np.sqrt(1 - SHARED) * noise
    if design.day_rows:
        day = np.arange(design.rows) // design.day_rows
        columns["day"] = np.datetime64("2025-01-01") + day
        fresh = np.sqrt(1 - design.persistence**2) * random.standard_normal((NOISE_COLUMNS, day[-1] + 101))
        shocks = signal.lfilter([1], [1, -design.persistence], fresh)[:, 100 + day]
        share = SHARED if design.day_rows > 1 else 1
        noise = np.sqrt(share) * shocks + np.sqrt(1 - share) * noise
    return noise, columns


def gate(key: Key, truth: float) -> dict:
    """The gate that a model a hair worse than the truth must not pass."""
    limit = "at_most" if key in (BRIER, LOG_LOSS, BIAS, MAE, RMSE) else "at_least"
    address = {"metric": key.metric, "threshold": key.threshold, "class": key.label, "average": key.average}
    return {name: part for name, part in address.items() if part} | {limit: float(truth), "confident": True}


def trials(design: Design, family: str, options: argparse.Namespace) -> Iterator[list[tuple[bool, ...]]]:
    """In each trial, for each scope and figure: covered, passed wrongly, marked, and missed unmarked."""
    make, find_truth, settings = TASKS[design.task]
    truths = find_truth(design, family)
    random = np.random.default_rng([options.seed, design.rows])
    roles = {"time" if column == "day" else column: column for column in draw(design, random)[1]}
    gates = list(map(gate, design.keys, truths))
    settings = {**settings, **roles, "gates": gates, "intervals": {"replicates": options.replicates}}
    config = load_config({"task": design.task, "truth": "y", **settings})
    for trial in range(options.trials):
        noise, columns = draw(design, random)
        rows = make(noise, design, family)
        if design.task != "regression" and len(set(rows["y"])) < max(2, len(rows) - 1):
            continue  # a class is absent, so there is nothing to estimate
        evaluation = measure(config.model_copy(update={"seed": trial}), pa.table(rows | columns))
        passed = [result.status == "pass" for result in judge_gates(evaluation)]
        outcomes = []
        for scope in design.scopes:
            for key, truth, wrongly in zip(design.keys, truths, passed, strict=False):
                estimate = evaluation.estimates.get("p", key, scope)
                covered = estimate.lower is not None and estimate.lower <= truth <= estimate.upper
                marked = estimate.caution is not None
                outcomes.append((covered, wrongly, marked, not covered and not marked))
        yield outcomes


def cell(shares: np.ndarray, scope: Scope) -> str:
    covered, wrongly, marked, missed_unmarked = 100 * shares
    text = f"{covered:.1f} / {wrongly:.1f}" if scope == WHOLE else f"{covered:.1f}"
    return f"{text} ({missed_unmarked:.1f}; {marked:.0f})" if marked else text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("designs", nargs="*", default=list(DESIGNS), help=f"of: {'; '.join(DESIGNS)}")
    parser.add_argument("--trials", type=int, default=400, help="for each family of each design")
    parser.add_argument("--replicates", type=int, default=199, help="a report's default is 2,000")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    error = 100 * np.sqrt(0.95 * 0.05 / options.trials)
    print(f"{options.trials:,} trials (standard error {error:.1f}), {options.replicates} replicates.\n")
    families = map("; ".join, zip(SCORES, LIGHT, HEAVY, strict=True))
    print("| Design | Figure |", " | ".join(families), "|")
    print("|---|---|---|---|---|")
    for name in options.designs:
        design = DESIGNS[name]
        by_family = [np.mean(list(trials(design, family, options)), 0) for family in design.families]
        figures = [(scope, key) for scope in design.scopes for key in design.keys]
        for line, (scope, key) in enumerate(figures):
            figure = " ".join(filter(None, [key.average, key.metric, key.label, scope.group]))
            cells = [cell(shares[line], scope) for shares in by_family]
            print("|", " | ".join([name, figure, *cells]), "|", flush=True)
    print(f"\n{time.process_time():.0f} s of processor time.")


if __name__ == "__main__":
    main()
