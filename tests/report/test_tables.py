"""On paper, no table loses a column and no word is broken, whichever font there is."""

import re

import pypdfium2
import pytest

from reportgen.charts.theme import Theme
from reportgen.render import formats
from reportgen.render.document import Document
from reportgen.report.blocks import Cell, Pair, Section, Table
from tests.report.cases import LONG
from tests.support import binary, evaluate, scored

HUGE = Cell("5,123,456,789,012", "5,023,456,789,012 to 5,223,456,789,012")


def numbers(columns):
    rows = [[Cell(name), *(Cell(f"{k}.125", "0.111 to 0.999") for k in range(columns))] for name in LONG]
    return Table(f"{columns} columns", ["Group", *(f"Heading{k}" for k in range(columns))], rows)


def beside_a_baseline(name, value):
    return Table("Metrics", ["Metric", "Estimate (95% interval)", "Baseline"], [[Cell(name), value, value]])


TABLES = [
    *map(numbers, (3, 8, 30)),
    beside_a_baseline("Balanced accuracy " * 12, Cell("99.1%", "96.8 to 99.8")),
    Table("Huge", ["Group", "RMSE", "MAE", "Bias", "Largest"], [[Cell("Northern"), *[HUGE] * 4]]),
    Pair([beside_a_baseline("Misclassification (Indonesian rupiah)", HUGE)], [numbers(4)]),
]


@pytest.mark.parametrize("font", ["DejaVu Sans", "Liberation Sans"])
def test_every_word_and_number_is_whole_and_within_the_margins(font):
    report = evaluate(binary(intervals={"replicates": 0}), scored(60))._report
    vars(report)["theme"] = Theme(accent="#000000", font=font)
    document = Document(report)
    document.sections = [Section("tables", "Tables", TABLES)]

    with pypdfium2.PdfDocument(formats.render(document, ["pdf"]).files["report.pdf"]) as pdf:
        texts = [page.get_textpage() for page in pdf]
        right = max(text.get_rect(index)[2] for text in texts for index in range(text.count_rects()))
        assert right <= (pdf[0].get_width() + 492) / 2 + 1
        words = " ".join(text.get_text_range() for text in texts).partition("3 columns")[2].split()
    assert words.count("Baseline") == 2
    assert words.count("accuracy") == 12
    further_parts = words.count("continued.")  # each of which repeats the rows' names
    assert words.count("subscription") == 4 + further_parts
    assert words.count("5,123,456,789,012") == 6
    assert words.count("Misclassification") == 1
    assert [words.count(f"Heading{k}") for k in (0, 7, 29)] == [4, 2, 1]
    assert words.count("29.125") == 2


@pytest.mark.parametrize("font", ["DejaVu Sans", "Liberation Sans"])
def test_a_wide_table_is_split_and_not_shrunk(font):
    report = evaluate(binary(intervals={"replicates": 0}), scored(60))._report
    vars(report)["theme"] = Theme(accent="#000000", font=font)
    document = Document(report)
    document.sections = [Section("tables", "Tables", [numbers(columns) for columns in (2, 7, 9, 16)])]

    with pypdfium2.PdfDocument(formats.render(document, ["pdf"]).files["report.pdf"]) as pdf:
        heights = [
            text.get_charbox(found.start())
            for text in [page.get_textpage() for page in pdf]
            for found in re.finditer("Heading", text.get_text_range())
        ]
    heights = [top - bottom for _, bottom, _, top in heights]
    assert heights == pytest.approx([heights[0]] * (2 + 7 + 9 + 16), abs=0.02)
