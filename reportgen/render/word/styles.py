"""The styles of templates/word-styles.xml.j2, and the reference's own in their place."""

from typing import TYPE_CHECKING

from docx.document import Document as WordDocument
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

from reportgen.render.word.markup import Element
from reportgen.report import templating

if TYPE_CHECKING:
    from reportgen.render.document import Document

_ID, _VALUE = qn("w:styleId"), qn("w:val")
_OUR_BODY_SIZE = 9


def add_styles(word: WordDocument, document: "Document") -> dict[str, str]:
    """Adds the styles that the file lacks. For each id of ours, returns the id that the file has for it.

    They are matched by name, since Word keeps a built-in style's name in English and translates its id.
    """
    ours, theirs = _our_styles(word, document), word.styles.element
    if not document.config.output.reference_docx:
        theirs[:0] = ours.findall(qn("w:docDefaults"))
    present = {_name(style): str(style.get(_ID)) for style in theirs.iterfind(qn("w:style"))}
    taken = {style_id.casefold() for style_id in present.values()}

    ids, added = {}, []
    for style in ours.findall(qn("w:style")):
        our_id = str(style.get(_ID))
        if _name(style) in present:
            ids[our_id] = present[_name(style)]
        else:
            ids[our_id] = f"{our_id}Reportgen" if our_id.casefold() in taken else our_id
            added.append(style)
    for style in added:
        style.set(_ID, ids[str(style.get(_ID))])
        if any(name == _name(style)[1] for _, name in present):  # a style of another type has the name
            style[0].set(_VALUE, f"{style[0].get(_VALUE)} (reportgen)")
        for relative in style.iterchildren(qn("w:basedOn"), qn("w:next")):
            relative.set(_VALUE, ids[str(relative.get(_VALUE))])
    theirs.extend(added)
    return ids


def use_ids(root: Element, ids: dict[str, str]) -> None:
    """Points what was written with our ids to the file's styles."""
    for use in root.iter(qn("w:pStyle"), qn("w:rStyle"), qn("w:tblStyle")):
        use.set(_VALUE, ids[str(use.get(_VALUE))])


def body_size(word: WordDocument) -> float:
    """Of the text in the file's paragraphs, in points. Page one's sizes follow it."""
    styles = word.styles.element
    for name in ("Body Text", "Normal"):
        if sizes := styles.xpath(f'w:style[w:name/@w:val="{name}"]/w:rPr/w:sz'):
            return _points(sizes[0])
    defaults = styles.xpath("w:docDefaults/w:rPrDefault/w:rPr/w:sz")
    return _points(defaults[0]) if defaults else _OUR_BODY_SIZE


def _points(size: Element) -> float:
    halves = size.get(_VALUE, "")
    return int(halves) / 2 if halves.isdecimal() else _OUR_BODY_SIZE


def _our_styles(word: WordDocument, document: "Document") -> Element:
    config = document.config
    template = templating.environment(config, {}, autoescape=True)
    with templating.user_faults(config):
        text = template.get_template("word-styles.xml.j2").render(
            accent=config.output.accent.removeprefix("#"),
            body=body_size(word),
            language=document.report.say("page.language"),
        )
    try:
        return parse_xml(text)
    except SyntaxError as error:
        raise templating.fault(config, f"word-styles.xml.j2 is not valid XML: {error}.") from None


def _name(style: Element) -> tuple[str | None, str]:
    name = style.find(qn("w:name"))
    return style.get(qn("w:type")), "" if name is None else name.get(_VALUE, "").casefold()
