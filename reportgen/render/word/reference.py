"""`output.reference_docx`, emptied of all but its look: styles, page, headers and footers."""

import re
import zipfile
import zlib
from copy import deepcopy
from pathlib import Path

import docx
from docx.document import Document as WordDocument
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.exceptions import OpcError
from docx.opc.part import PartFactory
from docx.oxml.exceptions import XmlchemyError
from docx.oxml.ns import qn
from docx.package import Package
from docx.parts.document import DocumentPart
from lxml import etree

from reportgen.config import Config
from reportgen.messages import quote
from reportgen.render.word.markup import Element, w

_KEY = ("output", "reference_docx")
_LARGEST = 50_000_000
_LARGEST_UNPACKED = 200_000_000
_TEMPLATE = "application/vnd.openxmlformats-officedocument.wordprocessingml.template.main+xml"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, etree.LxmlError, OpcError, XmlchemyError),
    *(AttributeError, EOFError, LookupError, OSError, RuntimeError, TypeError, ValueError),
)
_PARTS_OF_THE_LOOK = (
    RELATIONSHIP_TYPE.STYLES,
    RELATIONSHIP_TYPE.NUMBERING,
    RELATIONSHIP_TYPE.THEME,
    RELATIONSHIP_TYPE.FONT_TABLE,
)
# A header may show a custom property, such as the document's classification.
_PARTS_OF_THE_FILE = (RELATIONSHIP_TYPE.OFFICE_DOCUMENT, RELATIONSHIP_TYPE.CUSTOM_PROPERTIES)
_PAGE_SETTINGS = ("pgSz", "pgMar", "pgBorders", "titlePg")  # in the schema's order
_FILE_SETTINGS = ("mirrorMargins", "evenAndOddHeaders", "themeFontLang", "clrSchemeMapping")

PartFactory.part_type_for.setdefault(_TEMPLATE, DocumentPart)  # python-docx does not know a .dotx


def blank_file() -> WordDocument:
    word = _emptied(docx.Document())
    word.styles.element[:] = []
    word.part.numbering_part.element[:] = []
    return word


def open_reference(config: Config, typed: str) -> WordDocument:
    path = config.origin.file(_KEY, typed, most_bytes=_LARGEST)
    try:
        return _emptied(_opened(path))
    except _DAMAGE:
        fix = "Save it from Word as a .docx or .dotx, with no password or macros."
        raise config.origin.fault(_KEY, f"{quote(typed)} cannot be read as a Word file. {fix}") from None


def _opened(path: Path) -> WordDocument:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED:
            raise ValueError("too large")
    part = Package.open(str(path)).main_document_part
    if not isinstance(part, DocumentPart):
        raise ValueError("a file of another program")
    part._content_type = CONTENT_TYPE.WML_DOCUMENT_MAIN
    word: WordDocument = part.document
    return word


def _emptied(word: WordDocument) -> WordDocument:
    """Its text, images, comments, footnotes and properties would otherwise travel with every report."""
    body, part = word.element.body, word.part
    page = _page(body.xpath(".//w:sectPr[not(parent::w:sectPrChange)]"))
    body[:] = [page]
    word.element[:] = [body]
    settings = [word.settings.element.find(qn(f"w:{name}")) for name in _FILE_SETTINGS]

    margins = {reference.get(qn("r:id")) for reference in page}
    for name, relationship in list(part.rels.items()):
        if relationship.reltype not in _PARTS_OF_THE_LOOK and name not in margins:
            del part.rels[name]
    for name, relationship in list(part.package.rels.items()):
        if relationship.reltype not in _PARTS_OF_THE_FILE:
            del part.package.rels[name]
    if missing := margins - {None, *part.rels}:
        raise KeyError(missing)

    word.settings.element[:] = [setting for setting in settings if setting is not None]  # in a new part
    return word


def _page(sections: list[Element]) -> Element:
    """The last section's, which follows any cover. It inherits the headers and footers that it lacks."""
    margins = {
        (reference.tag, reference.get(qn("w:type"))): reference
        for section in sections
        for reference in section.iterchildren(qn("w:headerReference"), qn("w:footerReference"))
    }
    settings = [last.find(qn(f"w:{name}")) for last in sections[-1:] for name in _PAGE_SETTINGS]
    page = w("sectPr", *map(deepcopy, [*margins.values(), *settings]))
    for setting in page:  # Google Docs writes lengths such as 1133.858, which must be whole
        setting.attrib.update(
            {name: re.sub(r"^(-?\d+)\.\d+$", r"\1", value) for name, value in setting.items()}
        )
    return page
