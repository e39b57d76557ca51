"""matplotlib's SVG, rewritten to show the same in half the size and half the time of WeasyPrint's layout."""

import re
from collections.abc import Iterator, Mapping
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from reportgen.charts.fonts import font_stack
from reportgen.charts.theme import FONT_SIZE

_NAMESPACE = "http://www.w3.org/2000/svg"
_HREF = "{http://www.w3.org/1999/xlink}href"
_COORDINATES = ("d", "x", "y", "transform")


def simplified(svg: str, font: str, attributes: Mapping[str, str]) -> str:
    """One flat list of shapes and texts, with attributes in place of CSS and the font named once."""
    source = ElementTree.fromstring(svg)
    for element in source.iter():
        element.tag = element.tag.removeprefix(f"{{{_NAMESPACE}}}")
        element.tail = None
        if element.tag != "text":
            element.text = None
    markers = {f"#{path.get('id')}": path for path in source.iterfind(".//defs/path")}

    root = Element("svg", xmlns=_NAMESPACE)
    root.attrib |= {name: source.attrib[name] for name in ("width", "height", "viewBox")}
    # The reader of the HTML may lack our font, so others of the same widths follow it.
    root.set("font-family", ",".join([*font_stack(font), "sans-serif"]))
    root.attrib |= {"font-size": str(FONT_SIZE), "stroke-linejoin": "round", **attributes}
    inherited = {"font-family": f"'{font}'", "font-size": f"{FONT_SIZE}px", "stroke-dashoffset": "0"}
    ElementTree.SubElement(root, "defs").extend(source.iter("clipPath"))
    root.extend(_drawn(source, markers, inherited))
    return ElementTree.tostring(root, encoding="unicode")


def _drawn(parent: Element, markers: dict[str, Element], inherited: dict[str, str]) -> Iterator[Element]:
    """What a group draws, in order. Only a group that clips is kept as a group."""
    for element in parent:
        if element.tag == "g" and "clip-path" in element.attrib:
            group = Element("g", {"clip-path": element.attrib["clip-path"]})
            group.extend(_drawn(element, markers, inherited))
            yield group
        elif element.tag == "g":
            yield from _drawn(element, markers, inherited)
        elif element.tag == "use":
            yield _restyled(_in_place(element, markers[element.attrib[_HREF]]), inherited)
        elif element.tag != "defs" and element.get("style") != "fill: none":
            yield _restyled(element, inherited)


def _in_place(use: Element, marker: Element) -> Element:
    """The marker's own path, which WeasyPrint draws far sooner than a reference to it."""
    shift = f"translate({use.get('x', '0')} {use.get('y', '0')})"
    return Element("path", d=marker.attrib["d"], transform=shift, style=use.get("style", ""))


def _restyled(element: Element, inherited: dict[str, str]) -> Element:
    for name, value in re.findall(r"([\w-]+): ([^;]+)", element.attrib.pop("style", "")):
        if inherited.get(name) != value:
            element.set(name, value)
    if re.fullmatch(r"rotate\(-?0 [^)]*\)", element.get("transform", "")):
        del element.attrib["transform"]
    for name in _COORDINATES:
        if name in element.attrib:
            # No printer shows more than a hundredth of a point.
            element.set(name, " ".join(re.sub(r"(\.\d\d)\d+", r"\1", element.attrib[name]).split()))
    if "d" in element.attrib:
        element.set("d", re.sub(r" ?([MLCQz]) ?", r"\1", element.attrib["d"]))
    return element
