"""The colours, sizes and font that all charts share."""

from dataclasses import dataclass, field

from reportgen.charts.fonts import font_family

FULL, HALF, THIRD, QUARTER = 492, 238, 154, 120  # widths on the page
FONT_SIZE = 8
INK, MUTED, RULE, GRID = "#1d2630", "#59636e", "#9aa3ad", "#e3e7eb"
# After the accent: Okabe and Ito's colour-blind-safe palette, then Tol's.
PALETTE = ("#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255", "#999933", "#555555")


@dataclass(frozen=True, kw_only=True)
class Theme:
    """What differs between one report's charts and another's."""

    accent: str
    font: str = field(default_factory=font_family)
