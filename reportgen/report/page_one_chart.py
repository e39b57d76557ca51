"""Page one's chart: a small copy of the report's chart that bears most on the verdict."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from reportgen.charts.chart import Chart, Dot, DotChart, Panel, Plot
from reportgen.charts.theme import SMALL
from reportgen.formatting import shortened
from reportgen.report.blocks import Figure, Section, charts_of
from reportgen.report.report import Report

NAME = "summary"

_PLOT_HEIGHT = 108
_MOST_ROWS = 6
_MOST_ROWS_WITH_LONG_LABELS = 2
_SHORT_LABEL = 24  # two lines at most
_LONGEST_LABEL = 64
_SECTIONS_OF_GROUPS = ("groups", "folds", "over_time")
# The chart that shows a finding, by the finding's code or else by its section.
_EVIDENCE = {
    "calibration": "calibration",
    "comparison": "differences",
    "curved_errors": "residuals",
    "scores_inverted": "roc",
}


def page_one_figure(report: Report, sections: Sequence[Section]) -> Figure | None:
    """None where the report's sections have no chart that suits."""
    for chart, about in _candidates(report, sections):
        if isinstance(chart, Plot):
            return _figure(report, _small_plot(chart), kind=chart.name)
        if isinstance(chart, DotChart):
            kind = "groups" if about else chart.name
            return _figure(report, _small_dot_chart(chart, about), kind=kind)
    return None


def _candidates(
    report: Report, sections: Sequence[Section]
) -> Iterator[tuple[Chart | None, Collection[str]]]:
    """Charts by their bearing on the verdict, each with the rows that it must show."""
    charts = charts_of(sections)
    for remark in report.remarks:
        if not remark.is_grave:
            break
        if remark.section in _SECTIONS_OF_GROUPS:
            for chart in charts_of(s for s in sections if s.id == remark.section).values():
                if isinstance(chart, DotChart) and (named := [n for n in remark.about if n in chart.rows]):
                    yield chart, named
        elif name := _EVIDENCE.get(remark.code) or _EVIDENCE.get(remark.section):
            yield charts.get(name), ()
    yield charts.get(_EVIDENCE["comparison"]), ()
    yield report.task.main_chart(report, charts), ()


def _figure(report: Report, chart: Chart, *, kind: str) -> Figure:
    caption = report.say(f"summary_figures.{kind}")
    return Figure(caption=caption, charts=[replace(chart, name=NAME, width=SMALL)])


def _small_plot(chart: Plot) -> Plot:
    """Without the legend and the labelled marks, which have no room."""
    lines = [replace(line, label=None) for line in chart.lines]
    marks = [mark for mark in chart.marks if not mark.label]
    return replace(chart, height=_PLOT_HEIGHT, lines=lines, marks=marks)


def _small_dot_chart(chart: DotChart, about: Collection[str]) -> DotChart:
    """One panel and a few rows: those named, in the panel where they stand out most, and then the first."""
    named = [index for index, row in enumerate(chart.rows) if row in about]
    panel = max(chart.panels, key=lambda p: max((_standing_out(p, p.dots[i]) for i in named), default=0))
    kept = list(dict.fromkeys([*named, *range(len(chart.rows))]))[:_MOST_ROWS]
    if any(len(chart.rows[index]) > _SHORT_LABEL for index in kept):
        kept = kept[:_MOST_ROWS_WITH_LONG_LABELS]
    kept.sort()
    return replace(
        chart,
        rows=[shortened(chart.rows[index], _LONGEST_LABEL) for index in kept],
        panels=[replace(panel, dots=[panel.dots[index] for index in kept])],
    )


def _standing_out(panel: Panel, dot: Dot | None) -> float:
    """The dot's distance from the panel's reference, in widths of its interval."""
    if dot is None or panel.reference is None or dot.lower is None or dot.upper is None:
        return 0
    return abs(dot.value - panel.reference) / (dot.upper - dot.lower) if dot.upper > dot.lower else 0
