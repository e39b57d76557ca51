"""A chart as a data URL of about half the usual size, for a page that would be too large."""

import re
from urllib.parse import quote

from reportgen.render.images import SVG

_TAG = re.compile(r"<(\w+) ([^>]*?) ?(/?)>")
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_LOOKS = ("fill", "stroke", "opacity", "clip-path", "text-anchor", "font-weight")
_COORDINATES = ("d", "x", "y", "transform")
_NEEDLESS_DIGITS = re.compile(r"\.0\d*|(?<=\.\d)\d+")
_MARKER = re.compile(r"<path d='([^']{30,})' transform='translate\((\S+) (\S+)\)'")


def compact_url(svg: str) -> str:
    """Shapes that look alike share a class, a marker is outlined once, and coordinates keep only tenths."""
    classes: dict[str, str] = {}  # by their declarations
    markers: dict[str, str] = {}  # by their outlines

    def shortened(tag: re.Match[str]) -> str:
        element, attributes, closing = tag.groups()
        kept, declarations = {}, []
        for name, value in _ATTRIBUTE.findall(attributes):
            if name.startswith(_LOOKS):
                declarations.append(f"{name}:{value}")
            elif name in _COORDINATES:
                kept[name] = _NEEDLESS_DIGITS.sub("", value)
            else:
                kept[name] = value.replace("'", "&apos;")
        if declarations:
            kept["class"] = classes.setdefault(";".join(declarations), f"c{len(classes)}")
        # A URL within an HTML attribute need not escape single quotes.
        written = " ".join(f"{name}='{value}'" for name, value in kept.items())
        return f"<{element} {written}{closing}>"

    def reused(marker: re.Match[str]) -> str:
        outline, x, y = marker.groups()
        return f"<use href='#{markers.setdefault(outline, f'm{len(markers)}')}' x='{x}' y='{y}'"

    shapes = _MARKER.sub(reused, _TAG.sub(shortened, svg))
    outlines = "".join(f"<path id='{name}' d='{outline}'/>" for outline, name in markers.items())
    rules = "".join(f".{name}{{{declarations}}}" for declarations, name in classes.items())
    styled = shapes.replace(">", f"><style>{rules}</style><defs>{outlines}</defs>", 1)
    return f"data:{SVG}," + quote(styled, safe=" '=/,(){}:;").replace("://", "%3A//")
