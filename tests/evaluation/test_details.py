"""What the details offer the report, against arithmetic by hand."""

import numpy as np
import pytest

from tests.evaluation.cases import NO_BOOTSTRAP, multiclass
from tests.support import binary, evaluate, regression


def model_of(config, rows):
    return evaluate({**config, **NO_BOOTSTRAP}, rows)._report.evaluation.model


def test_the_span_over_which_net_benefit_leads():
    """Up to 0.205 the model flags everybody, and past 0.795 nobody."""
    rows = {"y": [1] * 8 + [0] * 2 + [1] * 2 + [0] * 8, "p": [0.795] * 10 + [0.205] * 10}
    assert model_of(binary(), rows).net_benefit_lead == (0.21, 0.79)
    assert model_of(binary(), {**rows, "p": [0.5] * 20}).net_benefit_lead is None


def test_the_commonest_mistakes():
    rows = {"y": list("aaaabbbbbc"), "p": list("aaacbbaaac")}
    first, second = model_of(multiclass(models=[{"prediction": "p"}]), rows).mistakes
    assert (first.truth, first.predicted, first.rows, first.of_class, first.of_errors) == (
        "b",
        "a",
        3,
        0.6,
        0.75,
    )
    assert (second.truth, second.predicted, second.of_class) == ("a", "c", 0.25)


def test_the_share_of_the_worst_rows():
    truth = np.arange(200.0)
    model = model_of(regression(), {"y": truth, "p": truth + np.array([10, -10, *[1] * 198])})
    assert (model.worst_count, model.worst_share) == (2, pytest.approx(200 / 398))
