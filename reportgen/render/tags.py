"""What WeasyPrint's tagged PDF/A still lacks to be PDF/UA-1 (ISO 14289-1) as well."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pydyf  # type: ignore[import-untyped]

# The claim to PDF/UA-1. PDF/A admits it only together with a description of its schema.
_CLAIM = """\
<rdf:Description rdf:about="" xmlns:pdfuaid="http://www.aiim.org/pdfua/ns/id/" pdfuaid:part="1"/>
<rdf:Description rdf:about="" xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/"
 xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#"
 xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">
<pdfaExtension:schemas><rdf:Bag><rdf:li rdf:parseType="Resource">
<pdfaSchema:schema>PDF/UA identification</pdfaSchema:schema>
<pdfaSchema:namespaceURI>http://www.aiim.org/pdfua/ns/id/</pdfaSchema:namespaceURI>
<pdfaSchema:prefix>pdfuaid</pdfaSchema:prefix>
<pdfaSchema:property><rdf:Seq><rdf:li rdf:parseType="Resource">
<pdfaProperty:name>part</pdfaProperty:name>
<pdfaProperty:valueType>Integer</pdfaProperty:valueType>
<pdfaProperty:category>internal</pdfaProperty:category>
<pdfaProperty:description>The part of ISO 14289 that the file follows</pdfaProperty:description>
</rdf:li></rdf:Seq></pdfaSchema:property>
</rdf:li></rdf:Bag></pdfaExtension:schemas>
</rdf:Description>
"""
_POINTS_PER_PIXEL = 0.75


def complete(pdf: "pydyf.PDF") -> None:
    """Changes the PDF's objects, just before they are written."""
    root = _object(pdf, pdf.catalog["StructTreeRoot"])
    elements = list(_descendants(pdf, root))
    for element in elements:
        if element.get("S") in ("/TH", "/TD"):
            _head_by_scope(pdf, element)
        elif element.get("S") == "/LI":
            _give_a_body(pdf, element)
        elif element.get("S") in ("/Span", "/NonStruct") and _is_clickable(pdf, element):
            element["S"] = "/Link"  # such as bold words within a link
        elif element.get("S") == "/Figure":
            _place_in_points(pdf, element)
    _mark_margins(pdf, root, in_the_tree={element.reference for element in elements})
    metadata = _object(pdf, pdf.catalog["Metadata"])
    metadata.stream = [metadata.stream[0].replace(b"</rdf:RDF>", f"{_CLAIM}</rdf:RDF>".encode())]


def _object(pdf: "pydyf.PDF", reference: bytes) -> "pydyf.Object":
    return pdf.objects[int(reference.split()[0])]


def _descendants(pdf: "pydyf.PDF", element: "pydyf.Dictionary") -> Iterator["pydyf.Dictionary"]:
    for kid in element.get("K", ()):
        if isinstance(kid, bytes):  # else it is the number of a piece of the page's content
            child = _object(pdf, kid)
            yield child
            yield from _descendants(pdf, child)


def _head_by_scope(pdf: "pydyf.PDF", cell: "pydyf.Dictionary") -> None:
    """WeasyPrint lists each cell's headers, but leaves out one that spans columns, as an interval's does."""
    cell.pop("ID", None)
    cell["A"].pop("Headers", None)
    if cell["S"] == "/TH":
        row_group = _object(pdf, _object(pdf, cell["P"])["P"])
        cell["A"]["Scope"] = "/Column" if row_group["S"] == "/THead" else "/Row"


def _give_a_body(pdf: "pydyf.PDF", item: "pydyf.Dictionary") -> None:
    """A list item may hold only a label and a body, and WeasyPrint puts paragraphs straight into it."""
    import pydyf

    loose = [kid for kid in item["K"] if _object(pdf, kid)["S"] not in ("/Lbl", "/LBody")]
    if not loose:
        return
    body = pydyf.Dictionary({**item, "S": "/LBody", "P": item.reference, "K": pydyf.Array(loose)})
    pdf.add_object(body)
    for kid in loose:
        _object(pdf, kid)["P"] = body.reference
    item["K"] = pydyf.Array([*(kid for kid in item["K"] if kid not in loose), body.reference])


def _is_clickable(pdf: "pydyf.PDF", element: "pydyf.Dictionary") -> bool:
    return any(isinstance(kid, bytes) and _object(pdf, kid)["Type"] == "/OBJR" for kid in element["K"])


def _place_in_points(pdf: "pydyf.PDF", figure: "pydyf.Dictionary") -> None:
    """WeasyPrint gives a figure's box in pixels from the top, where PDF has points from the bottom."""
    page_height = _object(pdf, figure["Pg"])["MediaBox"][3]
    box = figure["A"]["BBox"]
    left, top, right, bottom = (_POINTS_PER_PIXEL * pixels for pixels in box)
    box[:] = [left, page_height - bottom, right, page_height - top]


def _mark_margins(pdf: "pydyf.PDF", root: "pydyf.Dictionary", *, in_the_tree: set[bytes]) -> None:
    """Makes artifacts of the running heads and page numbers: the content that the tree leaves out."""
    import pydyf

    owners_by_page = _object(pdf, root["ParentTree"])["Nums"][1::2]
    for page, owners in zip(pdf.page_references, owners_by_page, strict=False):  # links follow the pages
        operators = _object(pdf, _object(pdf, page)["Contents"]).stream
        for position, operand in enumerate(operators):
            if isinstance(operand, dict) and owners[operand["MCID"]] not in in_the_tree:
                owners[operand["MCID"]] = "null"
                operators[position - 1 : position + 1] = [
                    "/Artifact",
                    pydyf.Dictionary({"Type": "/Pagination"}),
                ]
