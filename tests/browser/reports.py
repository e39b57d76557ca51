"""The few reports that all the browser tests share. Between them they have every state."""

import numpy as np

from tests.report.cases import many_classes
from tests.support import binary, regression, scored

ROWS = 1500
FORMULA = '=HYPERLINK("x", "Zürich")'
NUMERALS = ["007", "1.200", "1E3", "a  b"]
SLICES = ["region", *(f"slice_{number}" for number in range(7))]
QUICK = {"replicates": 200}


def failing():
    """Eight slices and three models, with a failed, an amber and a skipped criterion."""
    rng, columns = np.random.default_rng(5), scored(ROWS)
    region = rng.choice([FORMULA, "North", "1-5", "-5 to 0"], ROWS)
    logit = np.log(columns["p"] / (1 - columns["p"]))
    columns |= {
        "p": np.where(region == "North", rng.random(ROWS), columns["p"]),
        "q": 1 / (1 + np.exp(-logit - rng.normal(0, 0.5, ROWS))),
        "points": np.round(-40 * (logit + rng.normal(0, 2, ROWS)), -1),
        "region": region,
        **{name: rng.choice(NUMERALS, ROWS) for name in SLICES[1:]},
    }
    config = binary(
        title="Failing",
        models=[
            {"name": "Trees", "score": "p"},
            {"name": "Logistic", "score": "q"},
            {"name": "Scorecard", "score": "points", "direction": "lower"},
        ],
        slices=SLICES,
        use_cases=[
            {"name": "Screening", "at_least": {"recall": 0.9}},
            {"name": "Lending", "costs": {"fp": 1, "fn": 4}},
        ],
        gates=[
            {"metric": "roc_auc", "at_least": 0.99},
            {"metric": "roc_auc", "at_least": 0.98, "warn": True},
            {"metric": "roc_auc", "versus": "previous", "at_least": -0.01},
        ],
        history="history",
        intervals=QUICK,
        about={"reviewers": ["Model risk"], "opinion": "Not fit for use"},
    )
    return config, columns


def amber():
    """A forecast that runs low, month by month."""
    rng = np.random.default_rng(6)
    truth = rng.uniform(20_000, 90_000, 600)
    columns = {
        "y": truth,
        "p": truth + rng.normal(-2500, 3000, 600),
        "day": np.repeat([f"2026-0{month}-15" for month in range(1, 7)], 100),
    }
    config = regression(
        title="Amber",
        unit="EUR",
        time={"column": "day", "every": "month"},
        gates=[{"metric": "mae", "at_most": 1, "warn": True}],
        intervals=QUICK,
    )
    return config, columns


def passing():
    """With weights."""
    columns = {**scored(300), "w": np.random.default_rng(7).integers(1, 9, 300)}
    config = binary(
        title="Passing",
        weight="w",
        gates=[{"metric": "roc_auc", "at_least": 0.5}],
        intervals=QUICK,
        output={"sections": ["thresholds"]},
    )
    return config, columns


def unjudged():
    """No criteria, long names, and a table of the author's that is far too wide for paper."""
    config, columns = many_classes(6, 300)
    output = {
        "own_sections": [{"title": "Wide", "table": "wide.csv"}, {"title": "Typed", "table": "typed.csv"}]
    }
    return {**config, "title": "Unjudged", "intervals": QUICK, "output": output}, columns


def broken():
    return binary(truth="no such column"), scored(50)


WIDE_TABLE = [["name", *(f"month{n}" for n in range(24))], ["a", *(f"{71000 + n}.125" for n in range(24))]]
TYPED_TABLE = [
    ["Site", "Code", "Rows", "Share", "Comment"],
    ["North", "007", "12", "1,50%", 'Late;  "very"\nsecond line'],
    ["South", "010", "-3", "-0,2%", "=SUM(A1:A2)"],
    ["Zürich", "1E3", "1.200", "–", "@home"],
]
REPORTS = {case.__name__: case for case in (passing, unjudged, amber, failing, broken)}
PAGES = ["failing", "amber", "passing", "unjudged", "index"]
