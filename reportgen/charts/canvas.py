"""Shapes and text in an SVG."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from html import escape

from reportgen.formatting import shortened, visible

FULL, HALF, THIRD, QUARTER = 492, 238, 154, 120
FONT = 8
INK, MUTED, RULE, GRID = "#1d2630", "#59636e", "#9aa3ad", "#e3e7eb"
# After the accent: Okabe and Ito's colour-blind-safe palette, then Tol's.
PALETTE = ("#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255", "#999933", "#555555")
DASHES = ("", "5 2", "1.5 1.5", "6 2 1.5 2")

_ADVANCES = {
    **dict.fromkeys("ijl'|", 0.23),
    **dict.fromkeys(" !,./:;I[]ft", 0.28),
    **dict.fromkeys('()-r"“”', 0.34),
    **dict.fromkeys("cksvxyz", 0.5),
    **dict.fromkeys("mwM%", 0.86),
    **dict.fromkeys("W@…—", 1.0),
}


@lru_cache(maxsize=1024)
def _advance(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return _ADVANCES.get(character, 0.73 if character.isupper() else 0.565 if character.isascii() else 0.62)


def text_width(text: str) -> float:
    """Close to Helvetica's, erring wide."""
    return FONT * sum(map(_advance, text))


def fitted(text: str, width: float) -> str:
    text = " ".join(visible(text).split())
    lengths = range(min(len(text), 200), 1, -1)
    return next((short for most in lengths if text_width(short := shortened(text, most)) <= width), text[:1])


def tint(colour: str, strength: float) -> str:
    """Mixed with white."""
    channels = (int(colour[start : start + 2], 16) for start in (1, 3, 5))
    return "#" + "".join(f"{round(255 - strength * (255 - channel)):02x}" for channel in channels)


def ink_on(colour: str) -> str:
    red, green, blue = (int(colour[start : start + 2], 16) for start in (1, 3, 5))
    return "#ffffff" if 0.299 * red + 0.587 * green + 0.114 * blue < 150 else INK


def polyline(points: Iterable[tuple[float, float]]) -> str:
    """Leaves out the points that lie on a straight run, to within what print can show."""
    kept: list[tuple[float, float]] = []
    skipped: list[tuple[float, float]] = []
    for point in points:
        if len(kept) > 1 and all(_near(passed, kept[-2], point) for passed in (kept[-1], *skipped[::-4])):
            skipped.append(kept.pop())
        else:
            skipped = []
        kept.append(point)
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in kept) if kept else ""


def _near(point: tuple[float, float], start: tuple[float, float], end: tuple[float, float]) -> bool:
    along, offset = complex(*end) - complex(*start), complex(*point) - complex(*start)
    share = min(1, max(0, (offset / along).real)) if along else 0
    return abs(offset - share * along) < 0.12


def box(x: float, y: float, width: float, height: float) -> str:
    return f"M{x:.1f} {y:.1f}h{width:.1f}v{height:.1f}h{-width:.1f}z"


class Canvas:
    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self._elements: list[str] = []

    def stroke(self, path: str, colour: str, width: float = 1, dash: str = "", opacity: float = 1) -> None:
        style = f' stroke-dasharray="{dash}"' if dash else ' stroke-linecap="round"'
        style += f' stroke-opacity="{opacity}"' if opacity < 1 else ""
        if path:
            self._elements.append(
                f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"{style}/>'
            )

    def fill(self, path: str, colour: str, opacity: float = 1) -> None:
        style = f' fill-opacity="{opacity}"' if opacity < 1 else ""
        if path:
            self._elements.append(f'<path d="{path}" fill="{colour}"{style}/>')

    def dots(
        self, points: Iterable[tuple[float, float]], colour: str, size: float, opacity: float = 1
    ) -> None:
        """As round-capped strokes of almost no length, which is the shortest way to write many."""
        self.stroke("".join(f"M{x:.1f} {y:.1f}h.01" for x, y in points), colour, size, opacity=opacity)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        anchor: str = "start",
        colour: str = MUTED,
        size: float = FONT,
        bold: bool = False,
    ) -> None:
        """Centred on `y`."""
        style = f' text-anchor="{anchor}"' * (anchor != "start") + f' font-size="{size}"' * (size != FONT)
        style += ' font-weight="bold"' * bold
        position = f'x="{x:.1f}" y="{y + 0.35 * size:.1f}"'
        self._elements.append(f'<text {position} fill="{colour}"{style}>{escape(visible(text))}</text>')

    def upright(self, x: float, y: float, text: str, anchor: str = "middle", colour: str = INK) -> None:
        """Reading upwards."""
        self._elements.append(f'<g transform="translate({x:.1f} {y:.1f}) rotate(-90)">')
        self.text(0, 0, text, anchor, colour)
        self._elements.append("</g>")

    def svg(self) -> str:
        width, height = round(self.width), round(self.height)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
            f'viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, Liberation Sans, sans-serif" '
            f'font-size="{FONT}" stroke-linejoin="round">{"".join(self._elements)}</svg>'
        )
