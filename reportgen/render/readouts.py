"""What the page's scripts know of each chart: where its axes lie, and the values along its curves."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import asdict

import numpy as np

from reportgen import formatting
from reportgen.charts.chart import Axis, Band, Chart, Line, Plot, Values
from reportgen.report.words import Words

_MOST_POINTS = 1200  # of a chart, apart from the curves that share the slider's


def drawing(chart: Chart, svg: str, sliding: Collection[str], say: Words) -> dict[str, object]:
    """`sliding` names the models that the slider has."""
    left, top, width, height = _numbers_of("data-axes", svg)
    *_, image_width, image_height = _numbers_of("viewBox", svg)
    area = {
        "left": left / image_width,
        "top": top / image_height,
        "width": width / image_width,
        "height": height / image_height,
    }
    if not isinstance(chart, Plot):
        return {"area": area, "curves": []}
    lines = [line for line in chart.lines if not line.is_guide]
    curves = []
    for line in lines:
        if line.trace and line.trace.model in sliding:
            points: dict[str, object] = {"trace": asdict(line.trace)}
        else:
            points = _points(line, chart, say, most=_MOST_POINTS // len(lines))
        curves.append({"label": formatting.visible(line.label or ""), "colour": line.colour, **points})
    limits = _numbers_of("data-limits", svg)
    return {"area": area, "limits": limits, "x": chart.x.label, "y": chart.y.label, "curves": curves}


def _numbers_of(attribute: str, svg: str) -> list[float]:
    """The four numbers in an attribute of the image's root."""
    found = re.search(f' {attribute}="([^"]*)"', svg)
    return [float(number) for number in found[1].split()] if found else [0, 0, 1, 1]


def _points(line: Line, chart: Plot, say: Words, *, most: int) -> dict[str, object]:
    x, y = np.asarray(line.x, float), np.asarray(line.y, float)
    known = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(known) > most:
        known = known[np.linspace(0, len(known) - 1, most).round().astype(int)]
    points: dict[str, object] = {"x": _texts(x[known], chart.x), "y": _texts(y[known], chart.y)}
    if chart.x.names:
        points["names"] = [chart.x.names[round(place)] for place in x[known]]
    if chart.band and _is_around(chart.band, line, chart.lines):
        lower, upper = (np.asarray(ends, float)[known] for ends in (chart.band.lower, chart.band.upper))
        bounds = zip(_texts(lower, chart.y), _texts(upper, chart.y), strict=True)
        points["intervals"] = [say.between(low, high) if low and high else "" for low, high in bounds]
    return points


def _is_around(band: Band, line: Line, lines: Sequence[Line]) -> bool:
    """A band belongs to the first line that has its places."""
    alike = (one for one in lines if np.array_equal(np.asarray(band.x, float), np.asarray(one.x, float)))
    return next(alike, None) is line


def _texts(values: Values, axis: Axis) -> list[str]:
    """With digits enough to tell a hundred places along the axis apart. An unknown value has no text."""
    style = "percent" if axis.percent else "amount"
    far_end = max(axis.low, axis.high, key=abs)
    extra = formatting.digits_apart(far_end, far_end - (axis.high - axis.low) / 100, style)
    numbers = np.asarray(values, float).tolist()
    return [formatting.number(number, style, extra) if math.isfinite(number) else "" for number in numbers]
