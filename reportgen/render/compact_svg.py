"""A chart as a data URL of about two thirds the usual size, for a page that would be too large."""

import re
from urllib.parse import quote

from reportgen.render.images import SVG

_TAG = re.compile(r"<(\w+) ([^>]*?) ?(/?)>")
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_LOOKS = ("fill", "stroke", "opacity", "clip-path", "text-anchor", "font-weight")
_COORDINATES = ("d", "x", "y", "transform")
_SECOND_DECIMAL = re.compile(r"(?<=\.\d)\d+")


def compact_url(svg: str) -> str:
    """Shapes that look alike share a class, and coordinates keep only their tenths of a point."""
    classes: dict[str, str] = {}  # by their declarations

    def shortened(tag: re.Match[str]) -> str:
        element, attributes, closing = tag.groups()
        kept, declarations = {}, []
        for name, value in _ATTRIBUTE.findall(attributes):
            if name.startswith(_LOOKS):
                declarations.append(f"{name}:{value}")
            elif name in _COORDINATES:
                kept[name] = _SECOND_DECIMAL.sub("", value)
            else:
                kept[name] = value.replace("'", "&apos;")
        if declarations:
            kept["class"] = classes.setdefault(";".join(declarations), f"c{len(classes)}")
        # A URL within an HTML attribute need not escape single quotes.
        written = " ".join(f"{name}='{value}'" for name, value in kept.items())
        return f"<{element} {written}{closing}>"

    shapes = _TAG.sub(shortened, svg)
    rules = "".join(f".{name}{{{declarations}}}" for declarations, name in classes.items())
    styled = shapes.replace(">", f"><style>{rules}</style>", 1)
    return f"data:{SVG}," + quote(styled, safe=" '=/,()")
