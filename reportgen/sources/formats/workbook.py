"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import ParseError

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reportgen.errors import ReportgenError
from reportgen.messages import quote
from reportgen.sources.files import File
from reportgen.sources.formats.sheet_xml import cell_name, unsaved_formulas
from reportgen.sources.memory import InMemory
from reportgen.sources.names import (
    HEADER_ROWS,
    header_row,
    listed,
    name_key,
    names_found,
    positions,
    refuse_rows_above,
    suggestion,
)
from reportgen.sources.tables import Request, Table, row_locator
from reportgen.sources.texts import as_texts, from_cells

_UNSAVED = "=…"


@dataclass(frozen=True)
class _Sheet:
    name: str
    rows: list[list[Any]]  # from A1
    top: list[list[str]]  # the rows down to the header, as text


def tables(file: File, request: Request) -> Sequence[Table]:
    file = file.unpacked(request)
    with _reading(file), file.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        sheets = [_sheet(book, name, file, request) for name in _candidates(book, file, request)]
    sheet = _chosen([sheet for sheet in sheets if sheet.top], file, request)
    place = f"{file.name}, sheet {quote(sheet.name)}"
    refuse_rows_above(request.needs, sheet.top, place)
    columns, rows = sheet.top[-1], sheet.rows[len(sheet.top) :]
    for position in positions(request.needs, columns, place).values():
        _refuse_faults(sheet, position, place)
    # Converted at once, so that the part can be pickled and the cells, which take far more room, freed.
    held = [pa.chunked_array([_column(cells)]) for cells in zip(*rows, strict=True)]
    return [InMemory(file.name, columns, len(rows), held.__getitem__, row_locator(place, len(sheet.top)))]


@contextmanager
def _reading(file: File) -> Iterator[None]:
    try:
        with file.reading("workbook", CalamineError, KeyError, ParseError, OverflowError):
            try:
                yield
            except PasswordError:
                raise ReportgenError(
                    f"{file.name}: the workbook has a password. Save a copy without."
                ) from None
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # Rust's, which cannot be imported
            raise
        raise ReportgenError(
            f"{file.name}: not a readable workbook. It may be damaged: export it again."
        ) from None


def _candidates(book: CalamineWorkbook, file: File, request: Request) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if (typed := request.source.sheet) is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in sheets]
    if (
        matches := [typed]
        if typed in names
        else [name for name in names if name_key(name) == name_key(typed)]
    ):
        return matches
    raise request.fault(
        "sheet", f"no sheet {quote(typed)} in {file.name}. {suggestion(typed, names, 'sheets')}"
    )


def _sheet(book: CalamineWorkbook, name: str, file: File, request: Request) -> _Sheet:
    unsaved = unsaved_formulas(file, name) if zipfile.is_zipfile(file.path) else []
    rows: list[list[Any]] = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
        skip_empty_area=False, preserve_errors=True, empty_as_none=True
    )
    width = max([*map(len, rows[:1]), *(column + 1 for _, column in unsaved)], default=0)
    if unsaved:
        rows += [[] for _ in range(len(rows), max(unsaved)[0] + 1)]
        rows = [row + [None] * (width - len(row)) for row in rows]
    for row, column in unsaved:
        rows[row][column] = _UNSAVED
    top = [[text or "" for text in as_texts(_column(row)).to_pylist()] for row in rows[:HEADER_ROWS]]
    return _Sheet(name, rows, top[: header_row(request.needs, top) + 1] if any(map(any, top)) else [])


def _chosen(sheets: Sequence[_Sheet], file: File, request: Request) -> _Sheet:
    """The sheet that has the needed columns. With none to go by, the largest."""
    if not sheets:
        raise ReportgenError(f"{file.name}: the sheet is empty. Export the predictions again.")
    needs = [need for need in request.needs if not need.optional]
    complete = [sheet for sheet in sheets if all(names_found([need], sheet.top[-1]) for need in needs)]
    if needs and len(complete) > 1:
        names = listed([sheet.name for sheet in complete])
        raise request.fault("sheet", f"the sheets {names} of {file.name} all have the columns. Name one.")
    return max(sheets, key=lambda sheet: (names_found(needs, sheet.top[-1]), len(sheet.rows)))


def _refuse_faults(sheet: _Sheet, position: int, place: str) -> None:
    for row in range(len(sheet.top), len(sheet.rows)):
        cell = sheet.rows[row][position]
        if cell is _UNSAVED:
            problem = "a formula without a saved value. Open the workbook in a spreadsheet and save it"
        elif isinstance(cell, CellError) and cell.value != "#N/A":
            problem = f"the error {cell.value}. Correct the formula, or leave the cell blank"
        else:
            continue
        column = quote(sheet.top[-1][position])
        raise ReportgenError(f"{place}, cell {cell_name(row, position)}: column {column} holds {problem}.")


def _column(cells: Sequence[object]) -> pa.Array:
    return from_cells([cell.value if isinstance(cell, CellError) else cell for cell in cells])
