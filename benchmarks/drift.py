"""How often drift is claimed and missed, how often a change is put down to the right cause, and the time.

python benchmarks/drift.py quiet [REPORTS]
python benchmarks/drift.py found [REPORTS]
python benchmarks/drift.py causes [REPORTS] [ROWS]
python benchmarks/drift.py time [ROWS]
"""

import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

from reportgen import pipeline
from reportgen.config import load_config
from tests.drift.drawn import CONFIGS, SITUATIONS, cases, compared, in_clusters
from tests.samples.drawn import by_split, raised, stacked


def weighted(rows: int, seed: int) -> pd.DataFrame:
    """Weights that vary from row to row, and are largest in a small category."""
    frame = cases("regression", rows, seed)
    spread = np.random.default_rng([seed, 1]).lognormal(0, 1, rows)
    return frame.assign(w=spread * np.where(frame.channel == "app", 8, 1))


def counted(rows: int, seed: int) -> pd.DataFrame:
    """A line for each distinct case."""
    frame = cases("regression", rows, seed).round({"amount": -2, "age": -1, "y": -1, "p": -1})
    return frame.value_counts().rename("n").reset_index()


def with_noise(frame: pd.DataFrame, columns: int, seed: int) -> pd.DataFrame:
    noise = np.random.default_rng([seed, 2]).standard_normal((len(frame), columns))
    return frame.join(pd.DataFrame(noise).add_prefix("x"))


DESIGNS = {
    "60 rows": (lambda seed: cases("regression", 60, seed), {}),
    "300 rows": (lambda seed: cases("regression", 300, seed), {}),
    "3,000 rows": (lambda seed: cases("regression", 3000, seed), {}),
    "300 rows, 100 features": (lambda seed: with_noise(cases("regression", 300, seed), 96, seed), {}),
    "1,000 weighted rows": (lambda seed: weighted(1000, seed), {"weight": "w"}),
    "3,000 counted cases": (lambda seed: counted(3000, seed), {"count": "n"}),
    "2 clusters": (lambda seed: in_clusters("regression", 2, 300, seed), {"cluster": "site"}),
    "5 clusters": (lambda seed: in_clusters("regression", 5, 200, seed), {"cluster": "site"}),
    "15 clusters": (lambda seed: in_clusters("regression", 15, 100, seed), {"cluster": "site"}),
    "200 clusters": (lambda seed: in_clusters("regression", 200, 10, seed), {"cluster": "site"}),
}


def quiet(reports: int = 100) -> None:
    """Two samples of one population. A PSI should pass its noise level 5% of the time."""
    for name, (draw, settings) in DESIGNS.items():
        alarms, over = 0, []
        for report in range(reports):
            found = compared("regression", draw(2 * report), draw(2 * report + 1), features="all", **settings)
            alarms += len(raised(found, "input_drift"))
            over += [one["psi"] > one["noise"] for one in found["stability"]]
        print(
            f"{name}: input_drift in {alarms} of {reports}, PSI over its noise {np.mean(over):.1%}",
            flush=True,
        )


CHANGES = {
    "age up by half a standard deviation": ("age", lambda frame: frame.age + 6),
    "age up by a tenth of one, too little to matter": ("age", lambda frame: frame.age + 1.2),
    "a tenth of amount blank": ("amount", lambda frame: frame.amount.mask(frame.index % 10 == 0)),
    "a tenth in a new region": ("region", lambda frame: frame.region.mask(frame.index % 10 == 0, "islands")),
}


def found(reports: int = 100) -> None:
    for name, (column, changed) in CHANGES.items():
        for rows in (300, 3000):
            named = 0
            for report in range(reports):
                before, now = (cases("regression", rows, 2 * report + n) for n in (0, 1))
                results = compared("regression", before, now.assign(**{column: changed}))
                named += [one["about"] for one in raised(results, "input_drift")] == [[column]]
            print(f"{name}, {rows:,} rows: that column alone in {named} of {reports}", flush=True)


def settings_for(task: str) -> dict:
    return {**CONFIGS[task], "features": "all", "samples": by_split("train", "later")}


def causes(reports: int = 40, rows: int = 4000) -> None:
    """The reason that is given for a loss, and the segment that is named. "south" is the one that decays."""
    for task in CONFIGS:
        config = load_config({**settings_for(task), "intervals": {"replicates": 200}})
        for name, differences in SITUATIONS.items():
            said = Counter[str]()
            for report in range(reports):
                before, now = cases(task, rows, 2 * report), cases(task, rows, 2 * report + 1, **differences)
                losses = pipeline.analyze(config, stacked(train=before, later=now)).review.samples.losses
                for why in (loss.why for loss in losses.values()):
                    said[f"{why.reason} in {why.segment.bin.label}" if why.segment else why.reason] += 1
            print(f"{task}, {name}, {reports} reports: {dict(said.most_common())}", flush=True)


def cpu_time(rows: int = 500_000) -> None:
    """Of the analysis of two samples with 20 features, with and without the comparison of the features."""
    config = load_config(settings_for("binary"))
    before = with_noise(cases("binary", rows, 0), 16, 0)
    for name in ("neither", "both"):
        frame = stacked(train=before, later=with_noise(cases("binary", rows, 1, **SITUATIONS[name]), 16, 1))
        seconds = {}
        for compute in (pipeline.measure, pipeline.analyze) * 2:
            start = time.process_time()
            compute(config, frame)
            seconds[compute] = time.process_time() - start
        without, within = seconds.values()
        print(f"{name}: {within:.2f} s against {without:.2f} s, {within / without:.2f} times")


if __name__ == "__main__":
    {"quiet": quiet, "found": found, "causes": causes, "time": cpu_time}[sys.argv[1]](*map(int, sys.argv[2:]))
