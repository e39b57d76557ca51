"""How often the 95% intervals cover the truth, and how often a test finds a difference that is not there.

    python benchmarks/interval_coverage.py [--trials 1000] [--parts binary groups] [--rows 1000]

Each task turns standard normal noise into rows. Its true figures are scikit-learn's on two million
quasi-random rows. Weights are lognormal (sigma 1) and independent of the rest. Clusters hold 10 rows, which
share 30% of the variance of their noise, so all three designs have the same true figures.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pyarrow as pa
from scipy import special, stats
from sklearn import metrics

from reportgen.config import load_config
from reportgen.pipeline import analyze

DESIGNS = {"plain": {}, "weights": {"weight": "w"}, "clusters": {"cluster": "c"}}
CLUSTER_ROWS, SHARED = 10, 0.3
NOISE_COLUMNS = 7
SEPARATION, PREVALENCE = 1.5, 0.3
CLASS_SHARES = (0.5, 0.3, 0.2)
GROUPS = 20


def binary_rows(noise):
    """`p` and `q` are equally good, and alike but not the same."""
    truth = noise[0] < special.ndtri(PREVALENCE)
    p, q = (
        special.expit(SEPARATION * (own + SEPARATION * (truth - 0.5)) + special.logit(PREVALENCE))
        for own in (noise[1], 0.6 * noise[1] + 0.8 * noise[2])
    )
    return {"y": truth.astype(int), "p": p, "q": q}


def binary_truth(rows):
    y, p = rows["y"], rows["p"]
    return {
        "ROC AUC": metrics.roc_auc_score(y, p),
        "Recall": metrics.recall_score(y, p >= 0.5),
        "Precision": metrics.precision_score(y, p >= 0.5),
        "Brier": metrics.brier_score_loss(y, p),
    }


def regression_rows(noise):
    y = 10 + 2 * noise[0]
    return {"y": y, "p": y + 0.2 + noise[1], "q": y + 0.2 + 0.6 * noise[1] + 0.8 * noise[2]}


def regression_truth(rows):
    y, p = rows["y"], rows["p"]
    return {
        "RMSE": metrics.root_mean_squared_error(y, p),
        "MAE": metrics.mean_absolute_error(y, p),
        "r2": metrics.r2_score(y, p),
        "Bias": np.mean(p - y),
    }


def multiclass_rows(noise):
    truth = np.searchsorted(special.ndtri(np.cumsum(CLASS_SHARES)[:-1]), noise[0])
    signal, rows = SEPARATION * (truth == np.arange(3)[:, None]), {"y": truth}
    for model, own in (("p", noise[1:4]), ("q", 0.6 * noise[1:4] + 0.8 * noise[4:7])):
        scores = special.softmax(SEPARATION * (own + signal), 0)
        rows |= {f"{model}{label}": column for label, column in enumerate(scores)}
    return rows


def multiclass_truth(rows):
    y, p = rows["y"], np.column_stack([rows[f"p{label}"] for label in range(3)])
    return {
        "Accuracy": metrics.accuracy_score(y, p.argmax(1)),
        "Macro F1": metrics.f1_score(y, p.argmax(1), average="macro"),
        "Macro ROC AUC": metrics.roc_auc_score(y, p, multi_class="ovr"),
        "Log loss": metrics.log_loss(y, p),
    }


@dataclass(frozen=True)
class Task:
    rows: Callable
    truth: Callable  # the headline figures, in their order
    models: list[dict]
    settings: dict
    sizes: tuple[int, ...]


TASKS = {
    "binary": Task(
        binary_rows,
        binary_truth,
        [{"score": model} for model in "pq"],
        {"labels": {"positive": "1"}, "thresholds": [0.5]},
        (100, 1000, 100_000),
    ),
    "regression": Task(
        regression_rows, regression_truth, [{"prediction": model} for model in "pq"], {}, (100, 1000)
    ),
    "multiclass": Task(
        multiclass_rows,
        multiclass_truth,
        [{"name": model, "scores": {str(k): f"{model}{k}" for k in range(3)}} for model in "pq"],
        {},
        (1000,),
    ),
}


def stories(options, task: str, rows: int, design: str, models: int = 1, **settings) -> Iterator:
    """One analysis of fresh data for each trial."""
    settings |= {"task": task, "truth": "y", "models": TASKS[task].models[:models], **TASKS[task].settings}
    config = load_config({**settings, **DESIGNS[design], "intervals": {"replicates": options.replicates}})
    rng = np.random.default_rng([options.seed, rows, list(DESIGNS).index(design)])
    cluster = np.arange(rows) // CLUSTER_ROWS
    columns = NOISE_COLUMNS if task == "multiclass" else 3
    for trial in range(options.trials):
        noise, extra = rng.standard_normal((columns, rows)), {}
        if design == "clusters":
            shared = rng.standard_normal((columns, cluster[-1] + 1))[:, cluster]
            noise, extra = np.sqrt(SHARED) * shared + np.sqrt(1 - SHARED) * noise, {"c": cluster}
        elif design == "weights":
            extra = {"w": rng.lognormal(size=rows)}
        if "slices" in settings:
            extra["g"] = np.char.add("g", (cluster % GROUPS).astype(str))
        yield analyze(config.model_copy(update={"seed": trial}), pa.table(TASKS[task].rows(noise) | extra))


def line(*cells) -> None:
    texts = (f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    line(*columns)
    line(*["---"] * len(columns))


def coverage(options, task: str) -> None:
    """An interval that is not estimable counts as a miss."""
    population = special.ndtri(stats.qmc.Sobol(NOISE_COLUMNS, bits=52, seed=0).random_base2(21).T)
    truth = TASKS[task].truth(TASKS[task].rows(population))
    heading(f"Coverage: {task}", "Rows", "Design", *truth)
    for rows, design in product(options.rows or TASKS[task].sizes, options.designs):
        covered = []
        for report in stories(options, task, rows, design):
            model = report.evaluation.model
            figures = (report.evaluation.estimates[model.name, key] for key in model.headline)
            pairs = zip(figures, truth.values(), strict=True)
            covered.append([f.lower is not None and f.lower <= true <= f.upper for f, true in pairs])
        line(f"{rows:,}", design, *np.mean(covered, 0))


def groups(options) -> None:
    heading(f"Reports with a group finding, among {GROUPS} groups alike", "Task", "Rows", "Design", "Share")
    for task, rows, design in product(options.tasks, options.rows or [2000], options.designs):
        found = stories(options, task, rows, design, slices=["g"])
        raised = [
            any(finding.code == "group_worse" for finding in report.review.findings) for report in found
        ]
        line(task, f"{rows:,}", design, np.mean(raised))


def comparisons(options) -> None:
    heading("Equally good models called different", "Task", "Rows", "Design", "Metric", "Share")
    for task, rows, design in product(options.tasks, options.rows or [1000], options.designs):
        called = {}
        for report in stories(options, task, rows, design, models=2):
            keys = report.evaluation.model.headline
            for comparison in report.evaluation.comparisons:
                if comparison.key in (keys[0], keys[-1], ("accuracy", 0.5, None, None)):
                    called.setdefault(comparison.metric, []).append(comparison.p_adjusted < 0.05)
        for metric, outcomes in called.items():
            line(task, f"{rows:,}", design, metric, np.mean(outcomes))


def main() -> None:
    tests = {"comparisons": comparisons, "groups": groups}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=1000, help="for each line of a table")
    parser.add_argument("--replicates", type=int, default=199, help="a report's default is 2,000")
    parser.add_argument("--parts", nargs="+", choices=[*TASKS, *tests], default=[*TASKS, *tests])
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=["binary"], help="for the two tests")
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parser.add_argument("--rows", nargs="+", type=int, help="in place of each part's own sizes")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    error = np.sqrt(0.95 * 0.05 / options.trials)
    print(f"{options.trials:,} trials a line (standard error {error:.1%}), {options.replicates} replicates.")
    for part in options.parts:
        start = time.process_time()
        if part in tests:
            tests[part](options)
        else:
            coverage(options, part)
        print(f"\n{time.process_time() - start:.0f} s of processor time.")


if __name__ == "__main__":
    main()
