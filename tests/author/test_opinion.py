"""The author's opinion and actions, in each format."""

import pytest

import reportgen
from reportgen.render import markdown
from tests.author.reports import document_of, lines_of, page_of, text_of, word_of
from tests.support import binary, pdf_pages, scored, write_case

FAILING = [{"metric": "roc_auc", "at_least": 0.999}]
ACTIONS = [{"action": "Recalibrate A|B", "owner": "Retail risk", "due": "2027-06-30"}, "Look again"]
LONG = " ".join(f"Reason{n} holds." for n in range(1100))


def texts_of(document):
    return {
        "html": text_of(page_of(document)),
        "word": " ".join(" ".join(lines_of(word_of(document).element)).split()),
        "md": " ".join(
            markdown.render(document)["summary.md"].decode().replace("\n>", "\n").replace("\\", "").split()
        ),
    }


def test_an_opinion_leads_and_cannot_turn_a_fail():
    document = document_of(gates=FAILING, about={"opinion": "PASS <b>Fit for use</b>"})
    for text in texts_of(document).values():
        marks = ["Author's opinion", "It does not change the FAIL", "PASS <b>Fit for use</b>", "criteria met"]
        places = [text.index(mark) for mark in marks]
        assert places == sorted(places)
        assert text.count("Fit for use") == 1
    assert document.results["opinion"] == "PASS <b>Fit for use</b>"
    assert document.results["passed"] is False
    assert "Fit for use" not in document.results["verdict"]["text"]


@pytest.mark.parametrize(
    "opinion", [LONG, "可" * 5000 + "終", "a\n" * 300 + "end", "W" * 3000 + "end"], ids=len
)
def test_a_long_opinion_is_cut_on_page_one_and_whole_in_a_section(opinion):
    document = document_of(about={"opinion": opinion}, output={"sections": []})
    opening = document.page_one.opinion.opening
    assert 5 < len(opening) < 600 and opening.count("\n") < 5
    assert opinion.startswith(opening.removesuffix(" …"))
    for text in texts_of(document).values():
        assert " ".join(opinion.split()) in text


def test_a_blank_opinion_is_none():
    assert "opinion" not in text_of(page_of(document_of(about={"opinion": " \n"})))


def test_actions_are_a_table_as_typed():
    document = document_of(about={"actions": ACTIONS}, output={"sections": ["data"]})
    assert [section.id for section in document.sections] == ["actions", "data"]
    texts = texts_of(document)
    for name in ("html", "word"):
        assert "Action Owner Due Recalibrate A|B Retail risk 2027-06-30 Look again – –" in texts[name]
    assert (
        "| Recalibrate A\\|B | Retail risk | 2027-06-30 |" in markdown.render(document)["summary.md"].decode()
    )
    assert document.results["actions"] == [ACTIONS[0], {"action": "Look again", "owner": None, "due": None}]


def test_the_summary_keeps_the_opinions_lines():
    document = document_of(about={"opinion": "Fit, if you:\n- recalibrate\n- audit\n\nNot otherwise."})
    summary = markdown.render(document)["summary.md"].decode()
    assert "> Fit, if you:\n>\n> - recalibrate\n>\n> - audit\n>\n> Not otherwise.\n" in summary


def test_page_one_stays_one_page_and_the_stored_result_verifies(tmp_path):
    (tmp_path / "scope.md").write_text("Adults only.")
    config = binary(
        intervals={"replicates": 0},
        gates=FAILING,
        thresholds=[0.2, 0.4, 0.5, 0.6, 0.8],
        about={"opinion": LONG, "actions": ACTIONS},
        output={
            "paper": "Letter",
            "own_sections": [{"title": "Scope", "markdown": "scope.md"}],
            "sections": ["criteria", "appendix"],
        },
    )
    path = write_case(tmp_path, config, scored(80))
    first, *others = pdf_pages(reportgen.evaluate(path).write(tmp_path / "out", ["pdf"])[0])
    assert all(mark in first for mark in ("Reason0 holds.", "Not met", "Findings", "at a glance", "0.2"))
    assert "Reason1099 holds." in " ".join(others)
    assert reportgen.verify(path, tmp_path / "out/results.json")
