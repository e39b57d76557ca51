"""The `features` that `init` writes, and what `check` says of them."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from typer.testing import CliRunner

from reportgen.cli.commands import app
from reportgen.config import load_config
from tests.opening import open_data
from tests.starter.starting import start
from tests.support import scored

ROWS = 400


def cases():
    rng = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "age": rng.integers(18, 80, ROWS),
            "max speed, km/h": rng.normal(90, 20, ROWS).round(3),
            "channel": rng.choice(["app", "web", None], ROWS),
            "no": rng.choice(35, ROWS).astype(str).astype(object) + "th district",
        }
    )


def others():
    rng = np.random.default_rng(2)
    return {
        "customer_id": rng.permutation(ROWS) + 5000,
        "reference": [f"R{n:x}" for n in rng.permutation(ROWS)],
        "remark": [f"Called about order {n}" for n in rng.permutation(ROWS)],
        "opened": pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(0, 90, ROWS), "D"),
        "country": "NO",
        "sample_weight": rng.random(ROWS) + 1,
        "price": rng.choice(["1,234", "5,678"], ROWS),
    }


def features_run(frame, folder):
    """Those written, once it is seen that the unedited config reads them all."""
    config = load_config(start(frame, folder)[0])
    with open_data(config) as dataset:
        assert tuple(feature.name for feature in dataset.facts.features) == config.features
    return list(config.features)


def test_a_classifiers_features_leave_out_ids_texts_the_truth_and_what_follows_from_scores(tmp_path):
    truth, score = scored(ROWS).values()
    frame = cases().assign(y_true=truth, y_score=score, **others())
    frame = frame.assign(
        status=np.where(truth, "left", "stayed"),
        flag=score > 0.4,
        z=logit(score),
        old_probability=np.random.default_rng(3).random(ROWS),
        gap=truth - score,
        is_correct=(score > 0.5) == truth,
    )
    assert features_run(frame, tmp_path) == list(cases())


def test_a_regressions_features_leave_out_bounds_errors_and_the_truth_in_other_units(tmp_path):
    rng = np.random.default_rng(0)
    predicted = rng.normal(50, 10, ROWS)
    actual = predicted + rng.normal(0, 3, ROWS)
    frame = cases().assign(actual=actual, yhat=predicted, yhat_lower=predicted - 1 - rng.random(ROWS))
    frame = frame.assign(pounds=2.2 * actual, off=abs(actual - predicted), **others())
    assert features_run(frame, tmp_path) == list(cases())


def test_a_column_that_nearly_gives_the_truth_away_is_left_for_the_report_to_name(tmp_path):
    truth, score = scored(ROWS).values()
    refund = np.where(np.arange(ROWS) % 100, truth, 1 - truth)
    frame = pd.DataFrame({"y_true": truth, "y_score": score, "refund": np.where(refund, "full", "no")})
    assert features_run(frame, tmp_path) == ["refund"]


@pytest.mark.parametrize("columns", [0, 40])
def test_none_or_many_features_are_written_so_that_they_load(tmp_path, columns):
    names = [f"measurement: {n}" for n in range(columns)]
    inputs = pd.DataFrame(np.random.default_rng(5).normal(50, 9, (ROWS, columns)), columns=names)
    truth, score = scored(ROWS).values()
    assert features_run(inputs.assign(y_true=truth, y_score=score), tmp_path) == names


def test_check_shows_the_features_and_what_all_leaves_out(tmp_path):
    truth, score = scored(ROWS).values()
    frame = cases()[["age", "channel"]].assign(y_true=truth, y_score=score, remark=others()["remark"])
    path, _ = start(frame, tmp_path)
    lines = ['Numeric features: "age".', 'Categorical features: "channel".']
    assert CliRunner().invoke(app, ["check", str(path)]).output.splitlines()[1:] == lines
    said = CliRunner().invoke(app, ["check", str(path), "--set", "features=all"]).output.splitlines()
    assert said[1:3] == lines and '"remark" (free text)' in said[3] and '"y_true" (truth)' in said[3]
