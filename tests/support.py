"""Small data sets and configs, and looking figures up in results."""

import html
import os
import re
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pypdfium2
import yaml

import reportgen
from reportgen.render.document import Document

ROOT = Path(__file__).parents[1]


def scored(rows=400, separation=1.5, prevalence=0.3, seed=0):
    """Binormal scores that are the true probabilities. Their AUC is Φ(separation / √2)."""
    rng = np.random.default_rng(seed)
    truth = rng.random(rows) < prevalence
    signal = rng.standard_normal(rows) + separation * truth
    logit = separation * signal - separation**2 / 2 + np.log(prevalence / (1 - prevalence))
    return {"y": truth.astype(int), "p": 1 / (1 + np.exp(-logit))}


def binary(**settings):
    return {
        "task": "binary",
        "truth": "y",
        "labels": {"positive": "1"},
        "models": [{"score": "p"}],
        **settings,
    }


def regression(**settings):
    return {"task": "regression", "truth": "y", "models": [{"prediction": "p"}], **settings}


def evaluate(config, columns=None):
    return reportgen.evaluate(config, data=None if columns is None else pa.table(columns))


def results(config, columns=None):
    return evaluate(config, columns).to_dict()


def record(records, metric, **address):
    """The one record of a metric. The parts of its address that are not given must be null."""
    wanted = {
        "threshold": None,
        "class": address.pop("label", None),
        "average": None,
        "group": None,
        **address,
    }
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


def pdf_pages(path):
    """The text of each page, with its lines joined."""
    with pypdfium2.PdfDocument(path) as pdf:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def page_text(result):
    """What a reader of the HTML sees."""
    with mock.patch.object(Document, "svg", return_value=""):  # drawing is slow, and gives no text
        page = html.unescape(re.search(r'srcdoc="([^"]*)"', result._repr_html_())[1])
    body = re.sub(r"<(style|script).*?</\1>|<[^>]+>", " ", page, flags=re.S)
    return " ".join(html.unescape(body).split())


def write_case(folder, config, columns, name="model"):
    """A config file and its CSV."""
    pyarrow.csv.write_csv(pa.table(columns), folder / f"{name}.csv")
    path = folder / f"{name}.yaml"
    path.write_text(yaml.safe_dump({**config, "data": f"{name}.csv"}), "utf-8")
    return path
