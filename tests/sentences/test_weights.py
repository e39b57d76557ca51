"""With `weight`, no sentence, table or chart passes a sum of weights off as a number of rows."""

import re
from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.charts.chart import ClassBars, CountsChart, Panel
from reportgen.report.blocks import Figure, Slider, Table, Tile
from reportgen.report.compose import compose
from reportgen.report.page_one import page_one
from tests.evaluation.cases import QUICK, config_for, rows_for
from tests.situations import further_cases  # noqa: F401 (adds its situations)
from tests.situations.cases import SITUATIONS

# Every weight has at least nine digits, and no count of rows has as many.
MASS = r"\d{3}(?:,\d{3}){2,}|\d(?:,\d{3}){3,}|\d\.\d+e\+\d\d"
MASS_AS_A_COUNT = re.compile(
    rf"(?:{MASS}) (?:(?!and )\S+ ){{0,2}}(?:rows|cases|events|alarms|misses|answers)\b"
)
SHARE_OF_ROWS = re.compile(r"(?:%|\)|[Ss]hare) of (?:\S+ ){0,2}rows\b|(?:per|every) (?:100 )?rows?\b")
SAYS_WHAT_IT_IS = re.compile(r"[Ww]eigh|[Cc]ost|at stake|excluded")  # a weight, money, or rows that have none


def passages(part):
    """Each sentence, label and cell. A cell comes with its table's words, and counts with their caption."""
    if isinstance(part, str):
        yield from re.split(r"(?<=\.) (?!It is )", part)
    elif isinstance(part, Table):
        yield from passages([part.caption, part.note])
        for row in part.rows:
            names = [cell.text for cell in row[: part.text_columns]]
            for column, cell in zip(part.columns, row, strict=True):
                about = "" if column == "Rows" else f"{part.caption} {part.note} {names}"
                yield f"{about} | {column} | {cell.text} | {cell.detail}"
    elif isinstance(part, Tile):
        yield f"{part.label} | {part.value} | {part.context}"
    elif isinstance(part, Panel):  # a dot's value is shown under its panel's title
        yield from (f"{part.axis.label} | {dot.text}" for dot in part.dots if dot)
        yield from passages(part.axis)
    elif isinstance(part, Slider):
        yield from part.labels.values()
    elif isinstance(part, Figure):
        for chart in part.charts:
            if isinstance(chart, ClassBars):
                yield f"{chart.label} | {max(chart.counts):,.0f}"
            elif isinstance(chart, CountsChart):
                yield f"{part.caption} | {np.max(chart.counts):,.0f}"
        yield from passages([part.caption, *part.charts])
    elif is_dataclass(part):
        yield from passages([getattr(part, field.name) for field in fields(part)])
    elif isinstance(part, list | tuple):
        for item in part:
            yield from passages(item)


def miscalled(config, rows):
    rows = pd.DataFrame(rows)
    weights = 2e8 * np.random.default_rng(0).uniform(1, 1.5, len(rows))
    report = reportgen.evaluate({**config, **QUICK, "weight": "big"}, rows.assign(big=weights))._report
    found = list(passages([page_one(report), *compose(report), report.remarks]))
    assert len(found) > 50
    return sorted(
        {
            text
            for text in found
            if MASS_AS_A_COUNT.search(text)
            or (not SAYS_WHAT_IT_IS.search(text) and (re.search(MASS, text) or SHARE_OF_ROWS.search(text)))
        }
    )


USE_CASES = [
    {"name": "Triage", "at_least": {"recall": 0.9}},
    {"name": "Decline", "costs": {"fp": 1, "fn": 4}},
    {"name": "Queue", "top": 20, "value": "w"},
]


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        ("binary", {"thresholds": [0.2, 0.5, 0.8], "slices": [{"column": "g", "reference": "east"}, "n"]}),
        ("binary", {"use_cases": USE_CASES, "gates": [{"metric": "fp", "at_most": 1}], "prevalence": [0.1]}),
        ("binary", {"samples": [{"name": name, "where": {"g": name}} for name in ("east", "west")]}),
        ("multiclass", {"slices": ["g"]}),
        ("regression", {"slices": ["g"]}),
    ],
)
def test_the_sections(task, settings):
    assert miscalled(config_for(task, rival=True, **settings), rows_for(task, 400)) == []


@pytest.mark.parametrize(
    "name",
    [
        "one_hospital_of_eight_has_twice_the_odds",
        "expects_twice_the_errors_that_it_makes",
        "better_auc_worse_at_the_job",
        "useful_only_at_the_top",
    ],
)
def test_the_findings(name):
    case = SITUATIONS[name](np.random.default_rng(0))
    assert miscalled(case.config, case.rows) == []
