"""WordprocessingML's elements. Word refuses children out of the schema's order, so that is kept here.

python-docx's own paragraphs and cells look each style up anew, which is too slow for a report's tables.
"""

import re
from collections.abc import Iterable
from typing import TypeAlias

from docx.oxml.ns import qn
from docx.oxml.parser import oxml_parser
from lxml import etree

from reportgen.formatting import visible

Element: TypeAlias = etree._Element
_LONGEST_WHOLE_CELL = 2_000  # characters. Word cuts off an unsplit row that is taller than the page
_BREAKS = {"\n": "br", "\t": "tab"}


def w(name: str, /, *children: Element | None, **attributes: object) -> Element:
    """The element <w:name>, without any child that is None."""
    values = {qn(f"w:{key}"): str(value) for key, value in attributes.items()}
    element: Element = oxml_parser.makeelement(qn(f"w:{name}"), values)
    element.extend(child for child in children if child is not None)
    return element


def twips(points: float) -> int:
    return round(20 * points)


def run(
    text: str,
    style: str | None = None,
    *,
    bold: bool = False,
    italic: bool = False,
    struck: bool = False,
    size: float | None = None,
) -> Element:
    """Text in one style, with its line breaks and tabs."""
    properties = w(
        "rPr",
        w("rStyle", val=style) if style else None,
        w("b") if bold else None,
        w("i") if italic else None,
        w("strike") if struck else None,
        w("sz", val=int(2 * size)) if size else None,
    )
    pieces = filter(None, re.split(r"([\n\t])", visible(text)))
    content = [w(_BREAKS[piece]) if piece in _BREAKS else _holding("t", piece) for piece in pieces]
    return w("r", properties if len(properties) else None, *content)


def _holding(name: str, text: str) -> Element:
    element = w(name)
    element.text = text
    element.set(qn("xml:space"), "preserve")
    return element


def paragraph(
    style: str,
    content: Iterable[Element] = (),
    *,
    keep_with_next: bool = False,
    numbering: Element | None = None,
    dots_to: float = 0,
    indent: float = 0,
    right_aligned: bool = False,
) -> Element:
    properties = w(
        "pPr",
        w("pStyle", val=style),
        w("keepNext") if keep_with_next else None,
        numbering,
        w("tabs", w("tab", val="right", leader="dot", pos=twips(dots_to))) if dots_to else None,
        w("ind", left=twips(indent)) if indent else None,
        w("jc", val="right") if right_aligned else None,
    )
    return w("p", properties, *content)


def field(instruction: str, shown: str, style: str | None = None) -> list[Element]:
    """A value that Word keeps up to date, such as a figure's number."""
    parts = [
        w("fldChar", fldCharType="begin"),
        _holding("instrText", f" {instruction} "),
        w("fldChar", fldCharType="separate"),
        _holding("t", shown),
        w("fldChar", fldCharType="end"),
    ]
    return [w("r", w("rPr", w("rStyle", val=style)) if style else None, part) for part in parts]


def grid_table(
    style: str, widths: Iterable[float], rows: Iterable[Element], *, indent: float = 0, tight: bool = False
) -> Element:
    """A table with columns of these widths, in points."""
    columns = [twips(width) for width in widths]
    properties = w(
        "tblPr",
        w("tblStyle", val=style),
        w("tblW", w=sum(columns), type="dxa"),
        w("tblInd", w=twips(indent), type="dxa"),
        w("tblLayout", type="fixed"),
        w("tblCellMar", *(w(side, w=twips(1), type="dxa") for side in ("left", "right"))) if tight else None,
        w("tblLook", val="0620", firstRow=1, noHBand=1, noVBand=1),
    )
    return w("tbl", properties, w("tblGrid", *(w("gridCol", w=width) for width in columns)), *rows)


def table_row(cells: Iterable[Element], *, is_header: bool = False, least_height: float = 0) -> Element:
    """It is not split over two pages, and a header is repeated on each."""
    cells = list(cells)
    longest = max(sum(len(text.text) for text in cell.iter(qn("w:t"))) for cell in cells)
    properties = w(
        "trPr",
        w("cantSplit") if longest <= _LONGEST_WHOLE_CELL else None,
        w("trHeight", val=twips(least_height)) if least_height else None,
        w("tblHeader") if is_header else None,
    )
    return w("tr", properties, *cells)


def table_cell(
    content: Iterable[Element],
    *,
    width: float,
    span: int = 1,
    right_margin: float = 0,
    at_bottom: bool = False,
) -> Element:
    """Its content must end with a paragraph."""
    properties = w(
        "tcPr",
        w("tcW", w=twips(width), type="dxa"),
        w("gridSpan", val=span) if span > 1 else None,
        w("tcMar", w("right", w=twips(right_margin), type="dxa")) if right_margin else None,
        w("vAlign", val="bottom") if at_bottom else None,
    )
    return w("tc", properties, *content)
