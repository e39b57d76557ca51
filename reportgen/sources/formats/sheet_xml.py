"""What calamine does not tell about an .xlsx sheet: it reads an uncomputed formula as blank or 0."""

import re
import zipfile
from xml.etree import ElementTree

from reportgen.errors import ReportgenError
from reportgen.messages import quote
from reportgen.sources.files import File

MOST_CELLS = 50_000_000  # calamine holds the whole rectangle from A1, and ends the process if it cannot
_BOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
# A cell with a formula. The groups are the cell's attributes and its saved value.
_FORMULA = re.compile(
    rb"""
    <(?:\w+:)?c\b([^>]*)> \s*
    <(?:\w+:)?f\b (?: [^>]*/> | [^>]*>[^<]*</[^>]*> ) \s*
    (?: <(?:\w+:)?v\b[^>]*> ([^<]*) )?
    """,
    re.VERBOSE,
)


def unsaved_formulas(file: File, sheet: str) -> list[tuple[int, int]]:
    """The row and column, from 0, of each formula that was saved without its value."""
    with zipfile.ZipFile(file.path) as archive:
        if _BOOK not in archive.namelist():
            return []
        book = archive.read(_BOOK)
        xml = archive.read(_member(sheet, book, archive.read(_LINKS)))
    if extent := re.search(rb'dimension ref="(?:\w+:)?([A-Z]+\d+)"', xml[:4096]):
        _check_size(xml, extent[1], f"{file.name}, sheet {quote(sheet)}")
    if not re.search(rb"[<:]f[ >/]", xml):
        return []
    # XlsxWriter saves 0 for every formula, and asks the spreadsheet to compute them on opening.
    placeholders = (b"", b"0") if re.search(rb'fullCalcOnLoad="(1|true)"', book) else (b"",)
    unsaved = []
    for attributes, value in _FORMULA.findall(xml):
        gives_text = b't="str"' in attributes  # then an empty value is a result
        if value.strip() not in placeholders or gives_text:
            continue
        if name := re.search(rb'\br="([A-Z]+\d+)"', attributes):
            unsaved.append(_position(name[1]))
    return unsaved


def cell_name(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def _position(name: bytes) -> tuple[int, int]:
    letters, column = name.rstrip(b"0123456789"), 0
    for letter in letters:
        column = column * 26 + letter - ord("A") + 1
    return int(name[len(letters) :]) - 1, column - 1


def _member(sheet: str, book: bytes, links: bytes) -> str:
    """The path of a sheet's XML in the archive."""
    entries = {entry.get("name"): entry for entry in ElementTree.fromstring(book).iterfind(".//{*}sheet")}
    targets = {link.get("Id"): link.attrib["Target"] for link in ElementTree.fromstring(links)}
    attributes = {name.rpartition("}")[2]: value for name, value in entries[sheet].items()}  # less namespaces
    target = targets[attributes["id"]]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _check_size(xml: bytes, corner: bytes, place: str) -> None:
    def cells(row: int, column: int) -> int:
        return (row + 1) * (column + 1)

    if cells(*_position(corner)) <= MOST_CELLS:
        return
    # The stated extent counts cells that only have a format, so find the one of the values.
    filled = [_position(name) for name in re.findall(rb'c r="([A-Z]+\d+)"[^>]*(?<!/)>', xml)] or [(0, 0)]
    last = max(row for row, _ in filled), max(column for _, column in filled)
    if cells(*last) > MOST_CELLS:
        raise ReportgenError(
            f"{place}: its values reach to {cell_name(*last)}, past the limit of {MOST_CELLS:,} cells. "
            "Delete any stray cells, or save the sheet as CSV."
        )
