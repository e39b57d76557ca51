"""`headline` picks page one's figures, and changes nothing else."""

import numpy as np
import pytest

import reportgen
from reportgen.errors import ReportgenError
from reportgen.metrics import BUILT_IN
from reportgen.report.page_one import page_one
from tests.sentences.known import ANIMALS, CALIBRATED, RARE, amounts, animals, cases, grouped, rescored, run


def tiles(result):
    return [(tile.label, tile.value) for tile in page_one(result._report).tiles]


def test_the_figures_are_those_named_in_their_order():
    own = {
        "f2": "5 * tp / (5 * tp + 4 * fn + fp)",
        "hits": {"formula": "tp / rows_used", "label": "Hit rate"},
    }
    case = cases(CALIBRATED, metrics=own, headline=["gini", "tnr", "f2", "prevalence", "hits", "fp"])
    assert [(label, float(value.rstrip("%"))) for label, value in tiles(run(case))] == [
        ("Gini", 0.7),
        ("Specificity at 0.5", 83.3),
        ("f2 at 0.5", 0.75),
        ("Prevalence", 40),
        ("Hit rate at 0.5", 0.3),
        ("False positives at 0.5", 100),
    ]


def test_a_figure_is_at_the_first_use_case_that_has_it():
    use_cases = [
        {"name": "Screen", "threshold": 0.2},
        {"name": "Treat", "threshold": 0.8, "costs": {"fp": 2, "fn": 1}},
    ]
    found = tiles(run(cases(CALIBRATED, use_cases=use_cases, headline=["recall", "total_cost"])))
    assert found == [("Recall at 0.2", "90.0%"), ("Total cost for “Treat”", "260")]


def test_classes_are_averaged_and_amounts_have_their_unit():
    assert tiles(run(animals(ANIMALS, headline=["recall"]))) == [("Macro recall", "60.0%")]
    ((label, value),) = tiles(run(amounts(np.arange(100), [1, -3], unit="kg", headline=["mae"])))
    assert (label, float(value.removesuffix("\u00a0kg"))) == ("MAE", 2)


def test_psi_is_against_the_sample_before_or_the_previous_run(tmp_path):
    before, after = [(0.8, 40, 10), (0.2, 10, 40)], [(0.8, 60, 15), (0.2, 5, 20)]
    samples = [{"name": name, "where": {"g": name}} for name in ("Old", "New")]
    result = run(grouped({"Old": before, "New": after}, samples=samples, headline=["psi"]))
    (tile,) = page_one(result._report).tiles
    # From halves to three quarters and a quarter: 0.25 * ln(1.5) + 0.25 * ln(2).
    assert (float(tile.value), tile.context) == (pytest.approx(0.275, abs=0.005), "against “Old”")

    settings = {"history": str(tmp_path / "history"), "headline": ["psi"]}
    first = run(cases(before, **settings))
    assert tiles(first) == [("PSI", "n/a")]
    reportgen.write(first, tmp_path / "out", ["md"])
    assert tiles(run(cases(after, **settings))) == [("PSI", tile.value)]


def test_nothing_else_changes():
    def without_the_config(**more):
        gates = [{"metric": "recall", "at_least": 0.7}]
        found = run(grouped({"a": CALIBRATED, "b": RARE}, slices=["g"], gates=gates, **more)).to_dict()
        return {key: part for key, part in found.items() if key != "provenance"}

    assert without_the_config(headline=["ks", "npv"]) == without_the_config()


@pytest.mark.parametrize(
    ("case", "metric", "message"),
    [
        (cases(CALIBRATED), "ginni", 'Did you mean "gini"'),
        (cases(CALIBRATED), "rmse", '"rmse" is not a metric that can be used here'),
        (cases(CALIBRATED), "psi", "Add `samples` or `history`"),
        (cases(CALIBRATED), "total_cost", "needs a use case with `costs`"),
        (cases(CALIBRATED, models=[{"prediction": "y"}]), "ks", "needs scores"),
        (cases(CALIBRATED, models=[{"score": "p", "probability": False}]), "brier", "needs probabilities"),
        (animals(ANIMALS), "tp", "a value for each class"),
    ],
)
def test_what_cannot_be_had_is_refused_before_a_row_is_read(case, metric, message):
    with pytest.raises(ReportgenError, match=rf"(?s)headline\[1\].*{message}"):
        reportgen.evaluate({**case[0], "data": "no-such-file.csv", "headline": ["accuracy", metric]})


KINDS = {
    "rare": cases(RARE),
    "margins": cases(rescored(CALIBRATED, 4, 2, 0, -2)),
    "labels": cases(CALIBRATED, models=[{"prediction": "y"}]),
    "both": cases(CALIBRATED, models=[{"score": "p", "prediction": "y"}]),
    "queue": cases(CALIBRATED, use_cases=[{"name": "Queue", "top": 50, "value": "p"}]),
    "classes": animals(ANIMALS),
    "confidence": (
        animals(ANIMALS, models=[{"prediction": "p", "confidence": "c"}])[0],
        animals(ANIMALS)[1] | {"c": np.linspace(0.4, 0.9, 400)},
    ),
    "amounts": amounts(np.arange(100), [1, -3]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_metric_is_either_shown_or_refused(kind):
    config, columns = KINDS[kind]
    shown = []
    for start in range(0, len(BUILT_IN), 6):
        names = list(BUILT_IN)[start : start + 6]
        while names:
            try:
                result = run(({**config, "headline": names, "intervals": {"replicates": 0}}, columns))
            except ReportgenError as error:
                del names[int(str(error).partition("headline[")[2][0])]
            else:
                assert len(tiles(result)) == len(names)
                shown += names
                break
    assert len(shown) >= 10
