"""The definitions from which Word numbers a list, or gives it bullets."""

from docx.document import Document as WordDocument
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml
from docx.parts.numbering import NumberingPart

from reportgen.render.word.markup import Element, twips, w

STEP = 18  # points by which each level is indented
_BULLETS = "•–"


def new_list(word: WordDocument, *, start: int | None, depth: int, indent: float) -> Element:
    """What marks a paragraph as an item of a new list, whose text stands at this indent."""
    numbering = _numbering(word)
    level = min(depth, 8)  # Word has nine
    definitions = numbering.xpath("./w:abstractNum")
    number = 1 + max(map(int, numbering.xpath("./*/@w:abstractNumId | ./*/@w:numId")), default=0)
    definition = w(
        "abstractNum",
        w("multiLevelType", val="multilevel"),
        *(_level(n, start, indent - STEP * (level - n)) for n in range(level + 1)),
        abstractNumId=number,
    )
    # Picture bullets come first, then all the definitions, then the lists that use them.
    place = len(numbering.xpath("./w:numPicBullet")) + len(definitions)
    numbering[place:place] = [definition, w("num", w("abstractNumId", val=number), numId=number)]
    return w("numPr", w("ilvl", val=level), w("numId", val=number))


def _level(level: int, start: int | None, indent: float) -> Element:
    return w(
        "lvl",
        w("start", val=1 if start is None else start),
        w("numFmt", val="bullet" if start is None else "decimal"),
        w("lvlText", val=_BULLETS[level % 2] if start is None else f"%{level + 1}."),
        w("lvlJc", val="left"),
        w("pPr", w("ind", left=twips(indent), hanging=twips(STEP))),
        ilvl=level,
    )


def _numbering(word: WordDocument) -> Element:
    """python-docx cannot make this part for a file that has never had a list."""
    if not any(found.reltype == RELATIONSHIP_TYPE.NUMBERING for found in word.part.rels.values()):
        empty = parse_xml(f"<w:numbering {nsdecls('w')}/>")
        name = PackURI("/word/numbering.xml")
        part = NumberingPart(name, CONTENT_TYPE.WML_NUMBERING, empty, word.part.package)
        word.part.relate_to(part, RELATIONSHIP_TYPE.NUMBERING)
    return word.part.numbering_part.element
