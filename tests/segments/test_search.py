"""The running totals of the search agree with summing each segment's rows."""

import numpy as np
import pytest

from reportgen.dataset.features.bins import Binning, Feature
from reportgen.evaluation.segments.conditions import members
from reportgen.evaluation.segments.search import Evidence, Search
from reportgen.evaluation.segments.signals import Signal
from reportgen.record.segments import Condition
from reportgen.report.conditions import _condition
from tests.support import binary, evaluate, scored


@pytest.mark.parametrize("seed", range(10))
def test_a_leads_z_is_that_of_its_rows(seed):
    rng, rows = np.random.default_rng(seed), 3000
    features = [
        Feature.of("number", Binning(numeric=True, cuts=tuple(range(rng.integers(2, 30))))),
        Feature.of("word", Binning(numeric=False, categories=tuple("abcde"))),
    ]
    codes = [rng.integers(0, len(feature.bins), rows).astype(np.uint8) for feature in features]
    excess = rng.standard_normal(rows) + (codes[0] <= 1) * (codes[1] == seed % 5) * 2
    weight = rng.uniform(0.5, 2, rows)
    evidence = Evidence([Signal(excess=excess, variance=np.ones(rows), slight=0)], weight, fewest_rows=30)
    leads = Search(features=features, codes=codes, evidence=evidence, barred=()).leads()
    assert leads
    for lead in leads:
        inside = members(lead.segment, codes)
        assert inside.sum() >= 30
        assert lead.z == pytest.approx(weight[inside] @ excess[inside] / np.linalg.norm(weight[inside]))
        assert all(features[one.feature].bins[one.first].kind != "other" for one in lead.segment)


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ({"low": 200}, "x is 200 or more"),
        ({"low": 0, "includes_low": False}, "x is over 0"),
        ({"high": 0.5}, "x is under 0.5"),
        ({"high": 3, "includes_high": True}, "x is 3 or less"),
        ({"low": 2, "high": 2, "includes_high": True}, "x is 2"),
        ({"low": 2, "high": 9, "includes_high": True}, "x is from 2 to 9"),
        ({"low": 2, "high": 9.5}, "x is from 2 to under 9.5"),
        ({"low": 0, "high": 5, "includes_low": False}, "x is over 0 but under 5"),
        ({"category": "<b>"}, "x is <b>"),
        ({"missing": True}, "x is missing"),
    ],
)
def test_a_condition_in_words(condition, words):
    say = evaluate(binary(intervals={"replicates": 0}), scored(50))._report.say
    assert _condition(say, Condition(column="x", **condition)) == words
