"""The processes that draw the charts and lay out the PDF, while this one does other work.

matplotlib's settings are global to a process, and Pango is not thread-safe. Here neither meets the caller's.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING

from reportgen.render.processes import ProcessPool

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from reportgen.charts.chart import Chart
    from reportgen.charts.theme import Theme

DRAWERS = ProcessPool(warm_up=f"{__name__}:_load_matplotlib")
PRINTERS = ProcessPool(warm_up="reportgen.render.printing:warm_up")
_MOST_PROCESSES = 4


def load_ahead() -> None:
    """Has a spare core import matplotlib while this process imports the stages.

    That is before the config says whether there will be charts, since reading one takes imports too.
    """
    if _cores() > 1:
        with suppress(OSError):  # it comes again, and is reported, if a chart is needed
            start_drawers()


def load_printer_ahead(formats: Collection[str]) -> None:
    """Has a spare core import WeasyPrint, which takes as long as all the rest of a small evaluation."""
    if "pdf" in formats and _cores() > 1:
        with suppress(OSError):
            start_printers(1)


def start_drawers() -> None:
    """Each pays for importing matplotlib, which is worth it only on a core that the others leave free."""
    DRAWERS.start(max(1, min(_cores() - 2, _MOST_PROCESSES)))


def start_printers(reports: int) -> None:
    PRINTERS.start(min(reports, _cores(), _MOST_PROCESSES))


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


# These run in a drawer. The parent can name them without importing matplotlib.


def draw_svg(chart: "Chart", theme: "Theme") -> str:
    from reportgen.charts.drawing import to_svg

    return to_svg(chart, theme)


def draw_png(chart: "Chart", theme: "Theme") -> tuple[bytes, str]:
    from reportgen.charts.drawing import to_png

    return to_png(chart, theme)


def measure(chart: "Chart", theme: "Theme") -> int:
    from reportgen.charts.drawing import height_of

    return height_of(chart, theme)


def draw_figure(chart: "Chart", theme: "Theme") -> "Figure":
    from reportgen.charts.drawing import draw

    return draw(chart, theme)


def _load_matplotlib() -> None:
    import matplotlib.backends.backend_svg  # noqa: F401

    import reportgen.charts.drawing  # noqa: F401
