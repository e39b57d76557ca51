"""The glossary explains what the report mentions, and nothing else."""

import pytest

from tests.sentences.seen import CASES, document_of
from tests.support import binary, evaluate, scored


def glossary_of(document):
    """The cells of each entry, by its anchor's name."""
    (appendix,) = [section for section in document.sections if section.id == "appendix"]
    (table,) = [block for block in appendix.blocks if block.kind == "table"]
    return {row[0].anchor.removeprefix("glossary-"): [cell.text for cell in row] for row in table.rows}


@pytest.mark.parametrize(
    ("name", "has", "lacks"),
    [
        ("samples_and_queues", {"psi", "lift", "gain", "excluded_rate", "amber"}, {"hand_till", "rmse"}),
        ("penguins-species", {"hand_till", "macro", "weighted", "micro"}, {"psi", "lift", "ks"}),
        ("penguins-mass", {"rmse", "r2", "bias", "baseline"}, {"recall", "threshold", "weighted"}),
    ],
)
def test_it_follows_the_report(name, has, lacks, tmp_path):
    entries = set(glossary_of(document_of(*CASES[name](), tmp_path)))
    assert has <= entries
    assert not lacks & entries


def test_a_section_that_is_left_out_takes_its_terms_with_it():
    config = binary(output={"sections": ["thresholds", "appendix"]})
    entries = glossary_of(evaluate(config, scored())._new_document())
    assert "mcc" in entries and "lift" not in entries and "gini" not in entries


def test_definitions_use_the_terms_and_the_users_wording(tmp_path):
    (tmp_path / "wording.toml").write_text('metrics.mcc = "Phi"\nmeanings.mcc = "Ours."')
    terms = {"row": "patient", "tpr": "Sensitivity"}
    config = binary(terms=terms, output={"templates": str(tmp_path)})
    entries = glossary_of(evaluate(config, scored())._new_document())
    assert entries["recall"] == [
        "Sensitivity",
        "TP / (TP + FN)",
        "The share of positive patients that are found.",
    ]
    assert entries["youden_j"][1] == "sensitivity + specificity − 1"
    assert entries["mcc"] == ["Phi", "correlation of prediction and truth", "Ours."]
