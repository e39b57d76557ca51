"""Dot-and-interval charts: a row for each thing, a panel for each figure."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.charts.axis import Axis
from reportgen.charts.canvas import FULL, GRID, INK, RULE, Canvas, fitted, text_width, tint

_ROW = 13


@dataclass(frozen=True)
class Dot:
    value: float | None
    lower: float | None
    upper: float | None
    colour: str
    hollow: bool = False


@dataclass(frozen=True)
class Panel:
    title: str
    dots: Sequence[Dot]
    reference: float | None
    percent: bool
    limits: tuple[float, float]


def dot_chart(labels: Sequence[str], panels: Sequence[Panel]) -> Canvas:
    names = [fitted(label, 135) for label in labels]
    left, top = max(map(text_width, names)) + 10, 16
    bottom, step = top + _ROW * len(names), (FULL - left + 14) / len(panels)
    chart = Canvas(FULL, bottom + 16)
    rows = [top + _ROW * (row + 0.5) for row in range(len(names))]
    for name, y in zip(names, rows, strict=True):
        chart.text(0, y, name, colour=INK)
    for index, panel in enumerate(panels):
        start, width = left + step * index, step - 26
        ends = [end for dot in panel.dots for end in (dot.value, dot.lower, dot.upper)]
        axis = Axis.around(panel.title, [*ends, panel.reference], panel.percent, panel.limits)

        def x(value: float | None, axis: Axis = axis, start: float = start, width: float = width) -> float:
            return start + width * float(axis.share(value))

        chart.text(start + width / 2, 6, fitted(panel.title, step - 14), "middle", INK, bold=True)
        chart.stroke("".join(f"M{start:.1f} {y}h{width:.1f}" for y in rows), GRID, 0.6)
        ticks = axis.ticks(width, across=True)
        notches = "".join(f"M{x(tick):.1f} {bottom}v3" for tick in ticks)
        chart.stroke(f"M{start:.1f} {bottom}h{width:.1f}{notches}", RULE, 0.6)
        for tick, text in ticks.items():
            chart.text(min(x(tick), FULL - text_width(text) / 2), bottom + 9, text, "middle")
        if panel.reference is not None:
            chart.stroke(f"M{x(panel.reference):.1f} {top}V{bottom}", INK, 0.7, "2 2")
        for dot, y in zip(panel.dots, rows, strict=True):
            if dot.lower is not None:
                chart.stroke(f"M{x(dot.lower):.1f} {y}H{x(dot.upper):.1f}", tint(dot.colour, 0.55), 1.8)
            if dot.value is not None:
                chart.dots([(x(dot.value), y)], dot.colour, 5.5)
                chart.dots([(x(dot.value), y)] * dot.hollow, "#ffffff", 3.2)
    return chart
