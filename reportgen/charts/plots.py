"""Charts on two axes: lines with bands, histograms and clouds of points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.charts.axis import Axis
from reportgen.charts.canvas import GRID, HALF, INK, RULE, Canvas, box, fitted, polyline, text_width, tint
from reportgen.evaluation.details import Cloud


@dataclass(frozen=True)
class Line:
    x: Any
    y: Any
    colour: str = RULE
    label: str | None = None
    dash: str = ""
    width: float = 1.4
    lower: Any = None
    upper: Any = None
    dotted: bool = False  # a dot at each point
    filled: bool = False  # down to zero


def guide(x: Any, y: Any, label: str | None = None, dash: str = "3 2") -> Line:
    return Line(x, y, RULE, label, dash, 0.9)


def bars(edges: Floats, heights: Floats, colour: str, label: str | None = None, dash: str = "") -> Line:
    outline = np.concatenate([[0], np.repeat(heights[: len(edges) - 1], 2), [0]])
    return Line(np.repeat(edges, 2), outline, colour, label, dash, 1, filled=True)


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    label: str = ""
    colour: str = INK


class Plot(Canvas):
    def __init__(self, x: Axis, y: Axis, lines: Sequence[Line], width: float, height: float | None) -> None:
        """Without a height, the plotting area is square."""
        super().__init__(width, 0)
        self.x, self.y = x, y
        self.top = self._legend([line for line in lines if line.label]) + 6
        y_ticks = y.ticks((height or width) - 40, across=False)
        self.left = 17 + max(map(text_width, y_ticks.values()), default=0)
        x_ticks = x.ticks(width - self.left - 12, across=True)
        self.right = width - 12
        self.bottom = self.top + (self.right - self.left if height is None else height - 34)
        self.height = self.bottom + 28
        across, down = self.px(list(x_ticks)), self.py(list(y_ticks))
        self.stroke("".join(f"M{self.left:.1f} {at:.1f}H{self.right:.1f}" for at in down), GRID, 0.6)
        notches = "".join(f"M{at:.1f} {self.bottom:.1f}v3" for at in across)
        self.stroke(f"M{self.left:.1f} {self.bottom:.1f}H{self.right:.1f}{notches}", RULE, 0.6)
        for at, text in zip(across, x_ticks.values(), strict=True):
            half = text_width(text) / 2
            self.text(min(max(at, half), width - half), self.bottom + 9, text, "middle")
        for at, text in zip(down, y_ticks.values(), strict=True):
            self.text(self.left - 4, at, text, "end")
        self.text(
            (self.left + self.right) / 2,
            self.bottom + 21,
            fitted(x.label, self.right - self.left),
            "middle",
            INK,
        )
        self.upright(5, (self.top + self.bottom) / 2, fitted(y.label, self.bottom - self.top + 8))
        self._inked: list[Floats] = [np.empty((0, 2))]

    def px(self, values: Any) -> Floats:
        return self.left + self.x.share(values) * (self.right - self.left)

    def py(self, values: Any) -> Floats:
        return self.bottom - self.y.share(values) * (self.bottom - self.top)

    def _legend(self, lines: Sequence[Line]) -> float:
        """Draws it along the top, and returns its height."""
        x, y = 0.0, 5.0
        for line in lines:
            label = fitted(line.label or "", self.width / (2 if len(lines) > 4 else 1) - 30)
            if x and x + 19 + text_width(label) > self.width:
                x, y = 0, y + 11
            self.stroke(f"M{x + 1:.1f} {y}h15", line.colour, line.width, line.dash)
            self.text(x + 19, y, label, colour=INK)
            x += 29 + text_width(label)
        return y + 6

    def draw(self, line: Line) -> None:
        x, y = np.asarray(line.x, float), np.asarray(line.y, float)
        if line.lower is not None:
            known = ~np.isnan(np.asarray(line.lower, float))
            across, lower, upper = self.px(x)[known], self.py(line.lower)[known], self.py(line.upper)[known]
            if line.dotted and len(x) <= 24:
                spans = (f"M{at:.1f} {a:.1f}V{b:.1f}" for at, a, b in zip(across, lower, upper, strict=True))
                self.stroke("".join(spans), line.colour, 2.4, opacity=0.3)
            else:
                outline = zip([*across, *across[::-1]], [*lower, *upper[::-1]], strict=True)
                self.fill(polyline(outline), line.colour, 0.16)
        # A line leaves the chart at its first point beyond the range, and does not run along the border.
        side = np.sign(y - np.clip(y, self.y.low, self.y.high)) + 3 * np.sign(
            x - np.clip(x, self.x.low, self.x.high)
        )
        beyond = (
            (side != 0) & (side == np.append(side[1:], side[-1:])) & (side == np.append(side[:1], side[:-1]))
        )
        kept = ~np.isnan(y) & ~beyond
        points = np.column_stack([self.px(x), self.py(y)])
        runs = [run[kept[run]] for run in np.split(np.arange(len(x)), np.flatnonzero(~kept))]
        path = "".join(polyline(points[run].tolist()) for run in runs if len(run) > 1)
        if line.filled:
            self.fill(path, line.colour, 0.22)
        if line.width:
            self.stroke(path, line.colour, line.width, line.dash)
            steps = np.linspace(0, 1, max(2, 200 // max(len(x), 1)))[:, None, None]
            self._inked.append((points[kept][:-1] * steps + points[kept][1:] * (1 - steps)).reshape(-1, 2))
        if line.dotted or kept.sum() == 1:
            self.dots(points[kept].tolist(), line.colour, 4 if len(x) <= 40 else 2)

    def mark(self, marks: Sequence[Mark]) -> None:
        """Marks that coincide share a label, and each label takes the nearest free place."""
        spots: dict[tuple[int, int], list[Mark]] = {}
        for mark in marks:
            spots.setdefault((round(float(self.px(mark.x))), round(float(self.py(mark.y)))), []).append(mark)
        inked = np.concatenate([*self._inked, np.reshape(list(spots), (-1, 2))])
        taken: list[tuple[float, float, float]] = []
        for (x, y), together in spots.items():
            if label := fitted(", ".join(filter(None, (mark.label for mark in together))), 90):
                half = text_width(label) / 2
                place = self._free_place(x, y, half, inked, taken)
                if place:
                    taken.append((*place, half))
                    nearest = (
                        np.clip(x, place[0] - half - 1, place[0] + half + 1),
                        np.clip(y, place[1] - 5, place[1] + 5),
                    )
                    self.stroke(polyline([(x, y), nearest]), RULE, 0.5)
                    self.text(*place, label, "middle", INK)
        self.dots(spots, "#ffffff", 6.5)
        for spot, together in spots.items():
            self.dots([spot], together[0].colour, 4.5)

    def _free_place(
        self, x: float, y: float, half: float, inked: Floats, taken: Sequence[tuple[float, float, float]]
    ) -> tuple[float, float] | None:
        for distance in (13, 22, 32, 44, 58, 75):
            for degrees in (45, 22, 68, 135, 158, 112, 0, 90, 180, -45, -90, -135):
                across, down = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
                at = (x + distance * across + half * np.sign(round(across, 3)), y + (distance + 3) * down)
                inside = (
                    self.left + half <= at[0] <= self.width - half
                    and self.top + 2 <= at[1] <= self.bottom - 5
                )
                clear = all(
                    abs(at[0] - a) > half + other + 3 or abs(at[1] - b) > 9.5 for a, b, other in taken
                )
                if inside and clear and not (np.abs(inked - at) < (half + 3, 6)).all(1).any():
                    return at
        return None

    def cloud(self, cloud: Cloud, colour: str) -> None:
        if cloud.points is not None:
            many = cloud.points.shape[1] > 300
            # In several layers, since overlaps within one path do not darken.
            for layer in range(6):
                x, y = cloud.points[:, layer::6]
                self.dots(
                    zip(self.px(x), self.py(y), strict=True),
                    colour,
                    2.6 if many else 3.6,
                    0.45 if many else 0.75,
                )
            return
        filled = cloud.density > 0
        depth = np.log(np.where(filled, cloud.density, np.inf) / cloud.density[filled].min())
        shades = np.where(filled, np.ceil(7 * depth / (depth[filled].max() or 1)), -1)
        xs = self.px(np.linspace(*cloud.x_range, len(shades) + 1)).round(1)
        ys = self.py(np.linspace(*cloud.y_range, len(shades) + 1)).round(1)
        # Each shade covers all the darker ones, so that no seams show between cells.
        for shade in range(8):
            changes = np.diff(shades >= shade, axis=1, prepend=False, append=False)
            columns, ends = np.nonzero(changes)
            runs = zip(columns[::2], ends[::2], ends[1::2], strict=True)
            self.fill(
                "".join(box(xs[i], ys[b], xs[i + 1] - xs[i], ys[a] - ys[b]) for i, a, b in runs),
                tint(colour, 0.16 + 0.12 * shade),
            )


def plot(
    x: Axis,
    y: Axis,
    lines: Sequence[Line],
    marks: Sequence[Mark] = (),
    *,
    width: float = HALF,
    height: float | None = 150,
    cloud: tuple[Cloud, str] | None = None,
) -> Canvas:
    chart = Plot(x, y, lines, width, height)
    if cloud:
        chart.cloud(*cloud)
    for line in lines[::-1]:  # the first on top
        chart.draw(line)
    chart.mark(marks)
    return chart
