"""A multiclass model's part of page one."""

from collections.abc import Mapping

from reportgen.charts.chart import Axis, Chart, Dot, DotChart, Panel
from reportgen.report.report import Report
from reportgen.tasks.multiclass.mistakes import confusions


def main_chart(report: Report, charts: Mapping[str, Chart]) -> Chart | None:
    """The recall of each class, the weakest first: the confusion matrix's diagonal, which fits any size."""
    evaluation = report.evaluation
    weakest_first = [evaluation.facts.classes[index] for index in confusions(report.review).weakest_first]
    dots = {
        label: Dot(
            value=recall.value,
            lower=recall.lower,
            upper=recall.upper,
            colour=report.accent,
            hollow=evaluation.too_few(recall),
        )
        for label in weakest_first
        if (recall := evaluation.estimate("recall", label=label)).value is not None
    }
    if "confusion" not in charts or not dots:
        return None
    ends = [end for dot in dots.values() for end in (dot.value, dot.lower, dot.upper)]
    axis = Axis.around(report.say.metric_label("recall"), ends, percent=True, limits=(0, 1))
    panel = Panel(axis=axis, dots=list(dots.values()), reference=None)
    return DotChart(name="recalls", rows=list(dots), panels=[panel])
