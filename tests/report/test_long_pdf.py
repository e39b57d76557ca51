"""Page breaks and contents, on a report made long by its author's own sections."""

import random

import pypdfium2
import pytest

import reportgen
from tests.report import printed
from tests.support import binary, evaluate, pdf_pages, scored

TITLES = ["Scope", "Sources", "Controls", "Monitoring"]
LONG_TABLE = 70


def markdown(rng, title):
    """Text of any length before each table, so that they begin all over the page."""
    parts = []
    for number in range(5):
        rows = LONG_TABLE if (title, number) == ("Sources", 2) else rng.randint(8, 16)
        text = "The model was reviewed. " * rng.randint(3, 40)
        cells = "".join(f"| {title} {number}.{row} | {rows} |\n" for row in range(rows))
        parts.append(f"## Part {number}\n\n{text}\n\n| Item | Of |\n|---|---|\n{cells}")
    return "\n".join(parts)


@pytest.fixture(scope="module", params=["A4", "Letter"])
def path(request, tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("long"), random.Random(request.param)
    for title in TITLES:
        (folder / f"{title}.md").write_text(markdown(rng, title))
    (folder / "wording.toml").write_text('[pdf]\npage = "{{ pages }} \\"<Seiten>\\", Nr. {{ page }}."')
    output = {
        "paper": request.param,
        "templates": str(folder),
        "sections": TITLES,
        "own_sections": [{"title": title, "markdown": str(folder / f"{title}.md")} for title in TITLES],
    }
    result = evaluate(binary(title="Review", intervals={"replicates": 0}, output=output), scored(50))
    return reportgen.write(result, folder / "out", ["pdf"])[0]


@pytest.fixture(scope="module")
def pages(path):
    return printed.read(path)


def first_pages(pages):
    headings = [(h2.text, number) for number, page in enumerate(pages, 1) for h2 in page.content.all("H2")]
    return {title: number for title, number in headings if title in TITLES}


def test_only_the_long_table_is_split_and_each_part_has_the_head(pages):
    assert list(printed.layout_faults(pages)) == []
    parts = [
        table for page in pages for table in page.content.all("Table") if table.text.startswith("Item Of")
    ]
    sizes = [(len(list(part.all("TD"))), int(next(part.all("TD")).text)) for part in parts]
    assert sum(shown == whole for shown, whole in sizes) == 19
    assert sum(shown for shown, whole in sizes if whole == LONG_TABLE) == LONG_TABLE


def test_contents_follow_the_summary_and_give_each_sections_page(path, pages):
    assert len(pages) >= 8
    opening = " ".join(page.content.text for page in pages[:2])
    assert "Findings" in pages[0].content.text
    assert opening.startswith("Review")
    entries = " ".join(f"{title} {number}" for title, number in first_pages(pages).items())
    assert f"Contents {entries}" in opening
    assert f"Contents {entries}" in " ".join(pdf_pages(path)[:2])  # as it is copied


def test_bookmarks_lead_to_their_sections(path, pages):
    with pypdfium2.PdfDocument(path) as pdf:
        marks = {
            mark.get_title(): mark.get_dest().get_index() + 1 for mark in pdf.get_toc() if not mark.level
        }
    assert marks == {"Review": 1, **first_pages(pages)}


def test_the_margins_name_the_section_number_the_page_as_worded_and_are_not_read_aloud(pages):
    for number, page in enumerate(pages, 1):
        assert f'{len(pages)} "<Seiten>", Nr. {number}.' in page.artifacts
        assert ("Review" in page.artifacts) == (number > 1)
        assert "Seiten" not in page.content.text
        begun = [title for title, first in first_pages(pages).items() if first < number]
        if begun and not page.content.text.startswith(tuple(TITLES)):
            assert begun[-1] in page.artifacts
