import zipfile
from datetime import date, datetime

import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from reportgen.sources import Need
from tests.sources.support import NEEDS, TABLE, read, refusal

ROWS = [list(TABLE), *map(list, zip(*TABLE.values(), strict=True))]


@pytest.fixture
def workbook(tmp_path):
    def write(edit=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "plain.xlsx")
        with (
            zipfile.ZipFile(tmp_path / "plain.xlsx") as plain,
            zipfile.ZipFile(tmp_path / "p.XLSX", "w") as copy,
        ):
            for name in plain.namelist():
                content = plain.read(name).replace(b"<v></v>", b"<v />")  # as written with lxml and without
                copy.writestr(name, content.replace(*edit) if edit else content)
        return tmp_path / "p.XLSX"

    return write


def test_a_table_at_b3_under_a_title_with_a_blank_row(workbook):
    rows = [["Scores"], [], *([None, *row] for row in [*ROWS[:2], [" "], *ROWS[2:]])]
    assert read(workbook(March=rows)) == TABLE
    assert 'p.XLSX, sheet "March", row 8: column "score": "x"' in refusal(workbook(March=[*rows, [0, "x"]]))


def test_the_sheet_is_the_one_with_the_columns_or_is_named(workbook):
    assert read(workbook(Notes=[["sex"], ["is the truth"]], Empty=[], March=ROWS)) == TABLE
    path = workbook(February=ROWS[:2], March=ROWS)
    assert 'data.sheet: the sheets "February", "March"' in refusal(path)
    assert read(path, sheet="march") == TABLE
    assert 'Did you mean "March"?' in refusal(path, sheet="Marhc")


def test_a_typed_number_is_not_subject_to_the_decimal_mark(workbook):
    path = workbook(A=[ROWS[0], [1.234, "a"], ["0,5", "a"], ["#N/A", "a"]])
    assert read(path)["score"] == read(path, decimal=",")["score"] == [1.234, 0.5, None]


def test_cells_as_text(workbook):
    cells = [1, 1.5, True, date(2024, 1, 2), datetime(2024, 1, 2, 3, 4), "007"]
    texts = read(workbook(A=[[2024], *([cell] for cell in cells)]), [Need("2024", "label", "")])
    assert texts == {"2024": ["1", "1.5", "true", "2024-01-02", "2024-01-02T03:04:00", "007"]}


@pytest.mark.parametrize(
    ("row", "edit", "phrase"),
    [
        (["#DIV/0!", "a"], None, 'cell A5: column "score" holds the error #DIV/0!'),
        ([0.5, "#REF!"], None, 'cell B5: column "sex" holds the error #REF!'),
        (["=1/2", "=B2"], None, 'cell A5: column "score" holds a formula without a saved value'),
        (["=1/2", "a"], (b"<v />", b"<v>0</v>"), "a formula without a saved value"),
    ],
)
def test_a_cell_without_a_value_is_not_taken_for_a_blank(workbook, row, edit, phrase):
    assert phrase in refusal(workbook(edit, A=[*ROWS, row]))


def test_saved_formulas_and_faults_in_other_columns_do_no_harm(workbook):
    rows = [ROWS[0], [*ROWS[1], "#REF!"], ["=1/8", "male", "=1"], ROWS[3]]
    assert read(workbook((b"1/8</f><v />", b"1/8</f><v>0.125</v>"), A=rows)) == TABLE


def test_a_damaged_workbook_is_refused(workbook):
    path = workbook(A=ROWS)
    path.write_bytes(path.read_bytes()[:900])
    assert "p.XLSX: not a readable workbook" in refusal(path)


def merged(path, *ranges):
    book = openpyxl.load_workbook(path)
    for cells in ranges:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def test_an_index_that_pandas_merged_is_in_every_row(tmp_path):
    table = {"region": list("NNNSS"), "sex": list("aabbb"), "score": [0.1, 0.2, 0.3, 0.4, 0.5]}
    pd.DataFrame(table).set_index(["region", "sex", "score"]).assign(x=1).to_excel(tmp_path / "p.xlsx")
    assert read(tmp_path / "p.xlsx", [*NEEDS, Need("region", "text", "")]) == table


@pytest.mark.parametrize(
    ("rows", "ranges"),
    [
        pytest.param([*ROWS[:3], [0.07]], ["B3:B9"], id="past the last row"),
        pytest.param([["score"], *ROWS], ["A1:B1"], id="title"),
        pytest.param([ROWS[0], [], ROWS[1], [], *ROWS[2:]], ["A1:A2", "B1:B2", "A3:A4", "B3:B4"], id="tall"),
        pytest.param([["Model", "sex"], ["score"], *ROWS[1:]], ["B1:B2"], id="header of two rows"),
        pytest.param([*ROWS[:3], [0.07, None, None, 1]], ["B3:C4", "E1:F2"], id="block"),
    ],
)
def test_merged_cells_read_as_they_look(workbook, rows, ranges):
    assert read(merged(workbook(A=rows), *ranges)) == TABLE


def test_a_note_across_the_table_is_no_score(workbook):
    path = merged(workbook(A=[["id", *ROWS[0]], [1, *ROWS[1]], ["Source: the registry"]]), "A3:C3")
    assert read(path) == {"score": [0.85, None], "sex": ["female", None]}


def test_merged_cells_in_an_open_document(tmp_path):
    def cell(text, attributes=""):
        start = f'<table:table-cell office:value-type="string" {attributes}>'
        return f"{start}<text:p>{text}</text:p></table:table-cell>"

    gap = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = [
        cell("score") + cell("sex"),
        cell("0.85") + cell("female"),
        cell("0.125") + cell("male", 'table:number-rows-spanned="2"'),
        cell("0.07") + "<table:covered-table-cell/>",
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="A">'
        f'<table:table-row table:number-rows-repeated="3">{gap}</table:table-row>'
        + "".join(f"<table:table-row>{gap}{row}</table:table-row>" for row in rows)
        + "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    with zipfile.ZipFile(tmp_path / "p.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", content)
    assert read(tmp_path / "p.ods") == TABLE


@pytest.mark.parametrize(("epoch", "serial"), [(WINDOWS_EPOCH, 46106), (MAC_EPOCH, 44644)])
def test_a_serial_number_in_a_date_format_is_a_date(tmp_path, epoch, serial):
    formats = ["mm-dd-yy", "d/m/yyyy", "mmm-yy", "[$-407]dd\\.mm\\.yyyy;@", "yyyy-mm-dd h:mm"]
    book = openpyxl.Workbook()
    book.epoch = epoch
    book.active.append(["day"])
    for row, number_format in enumerate(formats, 2):
        book.active.cell(row, 1, serial).number_format = number_format
    book.save(tmp_path / "p.xlsx")
    assert read(tmp_path / "p.xlsx", [Need("day", "text", "")]) == {"day": ["2026-03-25"] * len(formats)}
