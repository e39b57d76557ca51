"""Charts of counts by class: bars, heat maps and mosaics."""

from collections.abc import Sequence

import numpy as np

from reportgen import formatting
from reportgen.arrays import Floats
from reportgen.charts.canvas import FULL, HALF, INK, Canvas, box, fitted, ink_on, text_width, tint

_WRONG = "#d55e00"


def class_bars(labels: Sequence[str], masses: Sequence[float], colour: str) -> Canvas:
    texts = [f"{formatting.count(mass)} ({formatting.percent(mass / sum(masses))})" for mass in masses]
    names = [fitted(label, 85) for label in labels]
    left, step = max(map(text_width, names)) + 6, 24 if len(labels) <= 4 else 13
    room = HALF - left - max(map(text_width, texts)) - 6
    chart = Canvas(HALF, step * len(labels) + 16)
    for row, (name, mass, text) in enumerate(zip(names, masses, texts, strict=True)):
        y, length = step * (row + 0.5), max(room * mass / max(masses), 0.6 * bool(mass))
        chart.text(left - 5, y, name, "end", INK)
        chart.fill(box(left, y - step * 0.36, length, step * 0.72), colour)
        chart.text(left + length + 4, y, text)
    chart.text(left, chart.height - 7, "Rows, by true class", colour=INK)
    return chart


def confusion_square(title: str, labels: Sequence[str], matrix: Floats, colour: str, size: int) -> Canvas:
    """Two classes, the positive first. The shade is the share of the true class."""
    chart, left, top, width, height = Canvas(size, 126), 26, 38, (size - 26) / 2, 44
    chart.text(left + width, 6, fitted(title, 2 * width - 8), "middle", INK, bold=True)
    chart.text(left + width, 19, "Predicted", "middle")
    chart.upright(6, top + height, "Actual", colour="#59636e")
    for i, label in enumerate(labels):
        chart.text(left + width * (i + 0.5), 31, fitted(label, width - 3), "middle", INK)
        chart.upright(19, top + height * (i + 0.5), fitted(label, height - 2))
        for j, kind in enumerate((("TP", "FN"), ("FP", "TN"))[i]):
            share = matrix[i, j] / (matrix[i].sum() or 1)
            shade, x, y = (
                tint(colour, 0.06 + 0.94 * share),
                left + width * (j + 0.5),
                top + height * (i + 0.5),
            )
            count = formatting.count(matrix[i, j])
            chart.fill(box(x - width / 2, y - height / 2, width - 1.5, height - 1.5), shade)
            chart.text(
                x,
                y - 6,
                count,
                "middle",
                ink_on(shade),
                12 if 1.6 * text_width(count) < width - 4 else 8,
                bold=True,
            )
            chart.text(
                x,
                y + 9,
                f"{kind} · {formatting.percent(share)}" if matrix[i].any() else kind,
                "middle",
                ink_on(shade),
            )
    return chart


def heat_map(rows: Sequence[str], columns: Sequence[str], matrix: Floats, colour: str) -> Canvas:
    """The truth in rows. The shade is the share of the true class."""
    counts = [[formatting.count(value) for value in row] for row in matrix]
    needed = max(text_width(text) for row in counts for text in row) + 5
    width = HALF if len(columns) <= 5 and needed * len(columns) < 150 else FULL
    names = [fitted(name, width / 4) for name in rows]
    left = 16 + max(map(text_width, names))
    cell, height = min((width - left) / len(columns), 90), 28 if len(rows) <= 5 else 16
    level = max(map(text_width, columns)) < cell - 2
    heads = columns if level else [fitted(name, 90) for name in columns]
    top = 26 if level else 18 + max(map(text_width, heads))
    chart = Canvas(width, top + height * len(rows))
    chart.text(left + cell * len(columns) / 2, 6, "Predicted", "middle")
    chart.upright(5, top + height * len(rows) / 2, "Actual", colour="#59636e")
    for j, head in enumerate(heads):
        if level:
            chart.text(left + cell * (j + 0.5), top - 7, head, "middle", INK)
        else:
            chart.upright(left + cell * (j + 0.5), top - 3, head, "start")
    for i, name in enumerate(names):
        chart.text(left - 4, top + height * (i + 0.5), name, "end", INK)
        for j, text in enumerate(counts[i]):
            share = matrix[i, j] / (matrix[i].sum() or 1)
            shade = tint(colour, 0.1 + 0.9 * share) if share else "#f6f7f9"
            chart.fill(box(left + cell * j, top + height * i, cell - 1, height - 1), shade)
            if share or len(rows) <= 5:
                text = (
                    text
                    if needed <= cell
                    else f"{share:.0%}"
                    if 0.005 < share < 0.995
                    else "<1%"
                    if share < 0.5
                    else ">99%"
                )
                chart.text(
                    left + cell * (j + 0.5), top + height * (i + 0.5) - 0.5, text, "middle", ink_on(shade)
                )
    return chart


def mosaic(
    rows: Sequence[str], columns: Sequence[str], matrix: Floats, colour: str, width: float = HALF
) -> Canvas:
    """A column for each true class, as wide as its share, split by the prediction. Areas are counts."""
    chart, left, top, height = Canvas(width, 160), 14, 17, 115
    for key, shade, text in ((0, colour, "Right"), (40, tint(_WRONG, 0.6), "Wrong")):
        chart.fill(box(key, 1, 8, 8), shade)
        chart.text(key + 11, 5, text, colour=INK)
    chart.upright(5, top + height / 2, "Share by predicted class")
    chart.text(
        (left + width) / 2, top + height + 21, "Actual class (width: its share of rows)", "middle", INK
    )
    present = np.flatnonzero(matrix.sum(1))
    spans = matrix.sum(1) / matrix.sum() * (width - left - 3 * len(present))
    x, labelled_to = float(left), 0.0
    for i in present.tolist():
        y, span = float(top), max(spans[i], 1)
        for j in sorted(np.flatnonzero(matrix[i]).tolist(), key=lambda j: j != i):
            tall = height * matrix[i, j] / matrix[i].sum()
            shade, count = colour if i == j else tint(_WRONG, 0.6), formatting.count(matrix[i, j])
            chart.fill(box(x, y, span, max(tall - 0.8, 0.4)), shade)
            fitting = (
                text
                for text in (f"as {columns[j]}: {count}", fitted(columns[j], 60))
                if text_width(text) < span - 4
            )
            if tall >= 9 and (text := next(fitting, "")):
                chart.text(x + span / 2, y + tall / 2 - 0.4, text, "middle", ink_on(shade))
            y += tall
        name = fitted(rows[i], max(span, 50))
        start = max(x + (span - text_width(name)) / 2, 0)
        if start >= labelled_to and start + text_width(name) <= width:
            chart.text(start, top + height + 8, name, colour=INK)
            labelled_to = start + text_width(name) + 4
        x += span + 3
    return chart
