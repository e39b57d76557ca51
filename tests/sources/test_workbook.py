import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from reportgen.sources import Need
from tests.sources.support import TABLE, read, refusal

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
                copy.writestr(name, plain.read(name).replace(*edit) if edit else plain.read(name))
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
