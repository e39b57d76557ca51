"""Labelled points on a plot. Each label takes the nearest place that is clear of lines and other labels."""

import math
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.transforms import Affine2D, Bbox, BboxTransform, Transform

from reportgen.arrays import Floats
from reportgen.charts.chart import Mark, Plot
from reportgen.charts.drawing.layout import Frame
from reportgen.charts.drawing.text import Font, height
from reportgen.charts.theme import RULE, WHITE

_DISTANCES = (9, 18, 30, 44, 58, 75)
_DEGREES = (-45, -22, -68, -135, -158, -112, 0, -90, 180, 45, 90, 135)  # below first: curves tend to lie high
_WIDEST_LABEL = 90
_CLEARANCE = 2

_Pair: TypeAlias = tuple[float, float]  # across and up, in points


def draw_marks(axes: Axes, chart: Plot, frame: Frame, font: Font) -> None:
    if not chart.marks:
        return
    area = Bbox.from_bounds(0, 0, frame.width, frame.height)
    to_points = Affine2D(BboxTransform(axes.viewLim, area).get_matrix())
    to_data = to_points.inverted()
    spots: dict[_Pair, list[Mark]] = {}  # marks that coincide share a label
    for mark in chart.marks:
        x, y = to_points.transform((mark.x, mark.y)).round()
        spots.setdefault((x, y), []).append(mark)
    inked = np.concatenate([list(spots), *_points_along_lines(chart, to_points)])
    taken: list[Bbox] = []
    leaders = []
    for (x, y), together in spots.items():
        names = dict.fromkeys(mark.label for mark in together if mark.label)
        label = font.wrap(", ".join(names), _WIDEST_LABEL)
        box = _best_place((x, y), (font.width(label), height(label)), area=area, taken=taken, inked=inked)
        if not label or box is None:
            continue
        leader = _leader((x, y), box)
        taken.append(box)
        inked = np.concatenate([inked, leader])
        leaders.append(to_data.transform(leader[[0, -1]]))
        centre_x, centre_y = to_data.transform(box.get_points().mean(axis=0))
        axes.text(centre_x, centre_y, label, ha="center", va="center", zorder=5)
    if leaders:
        axes.add_collection(LineCollection(leaders, colors=RULE, linewidths=0.5), autolim=False)
    for colour in dict.fromkeys(mark.colour for mark in chart.marks):
        xs, ys = np.array([(mark.x, mark.y) for mark in chart.marks if mark.colour == colour]).T
        axes.plot(xs, ys, "o", color=colour, markersize=5.5, markeredgecolor=WHITE, zorder=4)


def _points_along_lines(chart: Plot, to_points: Transform) -> Iterator[Floats]:
    for line in chart.lines:
        corners = to_points.transform(np.array([line.x, line.y], float).T)
        shares = np.linspace(0, 1, max(2, 400 // len(corners)))[:, None, None]
        yield (corners[:-1] * shares + corners[1:] * (1 - shares)).reshape(-1, 2)


def _best_place(spot: _Pair, size: _Pair, *, area: Bbox, taken: list[Bbox], inked: Floats) -> Bbox | None:
    """The nearest place that is clear of everything, else the nearest that covers no other label."""
    second_best = None
    for box in _places(*spot, *size):
        margin = box.padded(2 * _CLEARANCE, _CLEARANCE)
        if not _holds(area, box) or any(margin.overlaps(other) for other in taken):
            continue
        crosses_label = any(other.padded(1).count_contains(_leader(spot, box)) for other in taken)
        if not crosses_label and not box.padded(_CLEARANCE).count_contains(inked):
            return box
        second_best = second_best or box
    return second_best


def _leader(spot: _Pair, box: Bbox) -> Floats:
    """Points along the line from a spot to the nearest edge of its label."""
    end = np.clip(np.array(spot), *box.padded(1).get_points())
    points: Floats = np.linspace(spot, end, 12)
    return points


def _places(x: float, y: float, width: float, height: float) -> Iterator[Bbox]:
    """Boxes of this size around a point, the nearest first."""
    for distance in _DISTANCES:
        for degrees in _DEGREES:
            across, up = round(math.cos(math.radians(degrees)), 3), round(math.sin(math.radians(degrees)), 3)
            centre_x = x + distance * across + np.sign(across) * width / 2
            centre_y = y + distance * up + np.sign(up) * height / 2
            yield Bbox.from_bounds(centre_x - width / 2, centre_y - height / 2, width, height)


def _holds(outer: Bbox, inner: Bbox) -> bool:
    return outer.contains(inner.x0, inner.y0) and outer.contains(inner.x1, inner.y1)
