"""The reader's words for models, clusters and errors, and the names that they may not give."""

import re

import numpy as np
import pytest

import reportgen
from reportgen.report.terms import forms_of_error
from tests.sentences.known import CALIBRATED, amounts, cases, page, run, says, with_columns
from tests.sentences.seen import CASES, document_of, texts_of


def test_unnamed_models_and_errors_have_their_terms_everywhere_but_in_the_keys(tmp_path):
    config, table = CASES["samples_and_queues"]()
    table = table.rename(columns={"p": "p_new", "q": "p_old"})
    terms = {"p_new": "New", "p_old": "Old", "fp": "False alerts", "fn": "Lost case"}
    models = [{"score": "p_new"}, {"score": "p_old"}]
    document = document_of(config, table, tmp_path, models=models, terms=terms)
    texts = [text for place in texts_of(document).values() for text in place]
    left = {text for text in texts if re.search(r"p_new|p_old|[Ff]alse alarm|a miss\b", text)}
    assert [text[:7] for text in left] == ["Truth “"], left  # the appendix has the columns that were read
    assert any("false alerts" in text and "lost cases" in text for text in texts)
    assert [model.name for model in document.report.evaluation.models] == ["p_new", "p_old"]


@pytest.mark.parametrize(
    ("typed", "one", "many"),
    [
        ("False alerts", "a false alert", "false alerts"),
        ("Missed cases", "a missed case", "missed cases"),
        ("miss", "a miss", "misses"),
        ("Misses", "a miss", "misses"),
        ("Needless biopsies", "a needless biopsy", "needless biopsies"),
    ],
)
def test_the_word_for_an_error_may_be_typed_in_either_number(typed, one, many):
    forms = forms_of_error("fp", typed)
    assert (forms["a_fp"], forms["fps"]) == (one, many)


def test_a_blank_score_is_told_by_its_models_name():
    config, columns = cases(CALIBRATED, models=[{"name": "Version 3", "score": "p"}])
    columns["p"][:4] = np.nan
    says(page((config, columns), "data"), "4 for no prediction from “Version 3”")


def test_clusters_are_called_by_their_term():
    samples = [{"name": name, "where": {"part": name}} for name in ("A", "B")]
    case = cases(CALIBRATED, cluster="who", samples=samples, terms={"row": "visit", "who": "patient"})
    case = with_columns(case, who=np.arange(1000) // 2, part=np.tile(["A", "B"], 500))
    says(
        page(case, "samples", "appendix"),
        "500 of the 500 patients in the sample “B” are also in “A”",
        "allowing for visits of the same patient.",
        "resample whole patients",
        "Visits Excluded Patients",
    )


@pytest.mark.parametrize("terms", [{"recall": "specificity"}, {"tpr": "Hits", "ppv": "Hits"}])
def test_two_metrics_cannot_have_one_name(terms):
    with pytest.raises(reportgen.ReportgenError, match="is also what the report calls the metric"):
        run(cases(CALIBRATED, terms=terms))


def test_a_name_is_free_where_its_metric_has_another_or_is_of_another_task():
    assert run(cases(CALIBRATED, terms={"recall": "Specificity", "specificity": "TNR"})).passed
    assert run(amounts(range(100), [2, -2], terms={"rmse": "Accuracy"})).passed
