"""One seed of each situation. `benchmarks/situations.py` and `quiet_pages.py` run many."""

import re

import numpy as np
import pytest

import reportgen
from reportgen.report.outline import SECTIONS
from reportgen.tasks.registry import task_named
from tests.situations import further_cases  # noqa: F401 (adds its situations)
from tests.situations.cases import SITUATIONS, faults
from tests.situations.healthy import HEALTHY
from tests.support import ROOT


def results_of(case):
    return reportgen.evaluate({**case.config, "intervals": {"replicates": 400}}, case.rows).to_dict()


@pytest.mark.parametrize("name", SITUATIONS)
def test_page_one_says_what_an_analyst_would_and_what_to_do(name):
    case = SITUATIONS[name](np.random.default_rng(0))
    found = results_of(case)
    assert faults(case, found) == []
    for finding in found["findings"]:
        assert finding["section"] in SECTIONS
        assert finding["action"] or finding["severity"] == "info"


@pytest.mark.parametrize("rows", [200, 5000])
@pytest.mark.parametrize("task", HEALTHY)
def test_a_healthy_model_gets_a_quiet_page(task, rows):
    case = HEALTHY[task](np.random.default_rng(0), rows)
    assert faults(case, results_of(case)) == []


def test_the_docs_list_every_finding():
    codes = {
        rule.code
        for task in map(task_named, ("binary", "multiclass", "regression"))
        for rule in task.review.rules
    }
    assert codes <= set(re.findall(r"`(\w+)`", (ROOT / "docs/findings.md").read_text("utf-8")))
