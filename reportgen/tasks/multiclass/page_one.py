"""A multiclass model's part of page one."""

from collections.abc import Mapping

from reportgen.charts.chart import Axis, Chart, DotChart, Panel
from reportgen.report.report import Report
from reportgen.report.sections.plots import dot_of
from reportgen.tasks.multiclass.sections.classes import lowest_recall_first


def main_chart(report: Report, charts: Mapping[str, Chart]) -> Chart | None:
    """The recall of each class, the weakest first: the confusion matrix's diagonal, which fits any size."""
    recalls = lowest_recall_first(report, report.evaluation.facts.classes)
    dots = {str(recall.label): dot for recall in recalls if (dot := dot_of(report, recall))}
    if "confusion" not in charts or not dots:
        return None
    ends = [end for dot in dots.values() for end in (dot.value, dot.lower, dot.upper)]
    axis = Axis.around(report.say.metric_label("recall"), ends, percent=True, limits=(0, 1))
    panel = Panel(axis=axis, dots=list(dots.values()), reference=None)
    return DotChart(name="recalls", rows=list(dots), panels=[panel])
