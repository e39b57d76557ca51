"""Small data sets and configs, and looking figures up in results."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa

import reportgen

ROOT = Path(__file__).parents[1]


def scored(rows=400, separation=1.5, prevalence=0.3, seed=0):
    """Binormal scores that are the true probabilities. Their AUC is Φ(separation / √2)."""
    rng = np.random.default_rng(seed)
    truth = rng.random(rows) < prevalence
    signal = rng.standard_normal(rows) + separation * truth
    logit = separation * signal - separation**2 / 2 + np.log(prevalence / (1 - prevalence))
    return {"y": truth.astype(int), "p": 1 / (1 + np.exp(-logit))}


def binary(**settings):
    return {"task": "binary", "truth": "y", "labels": {"positive": "1"}, "models": [{"score": "p"}], **settings}


def regression(**settings):
    return {"task": "regression", "truth": "y", "models": [{"prediction": "p"}], **settings}


def evaluate(config, columns=None):
    return reportgen.evaluate(config, data=None if columns is None else pa.table(columns))


def results(config, columns=None):
    return evaluate(config, columns).to_dict()


def record(records, metric, **address):
    """The one record of a metric. The parts of its address that are not given must be null."""
    wanted = {"threshold": None, "class": address.pop("label", None), "average": None, "group": None, **address}
    (found,) = [r for r in records if r["metric"] == metric and all(r[k] == v for k, v in wanted.items())]
    return found


def value(found, metric, **address):
    return record(found["metrics"], metric, **address)["value"]


def findings(found):
    return {finding["code"]: finding["text"] for finding in found["findings"]}


def command(*arguments, cwd=None, env=None):
    """Runs the real command line."""
    environment = {**os.environ, **(env or {})}
    line = [sys.executable, "-m", "reportgen", *map(str, arguments)]
    return subprocess.run(line, cwd=cwd, env=environment, capture_output=True, text=True, timeout=120)
