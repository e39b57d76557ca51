"""For whom the model does worse."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.charts.dots import Dot, dot_chart
from reportgen.dataset.rows import Grouping
from reportgen.metrics import METRICS
from reportgen.record.estimates import WHOLE, Estimate, Key, Scope
from reportgen.report.blocks import Block, Cell, Figure, Heading, Table, Text
from reportgen.report.report import Report, Row, cell

_MOST_GROUPS = 16


def blocks(report: Report) -> Iterator[Block]:
    evaluation, model = report.evaluation, report.evaluation.model
    for grouping in evaluation.groupings("slice"):
        scopes = _shown(report, grouping)
        worse = [test for test in report.review.worse_groups if test.slice == grouping.name]
        by_figure = [
            (figure, METRICS[figure.metric].better, groups)
            for figure in report.estimates_of(model, model.watched)
            if (groups := [test.group for test in worse if test.key == figure.key])
        ]
        judged = len({test.group for test in evaluation.group_tests if test.slice == grouping.name})
        address, total = (model.name, grouping.name, model.threshold), len(grouping.groups)
        gaps = [gaps for gaps in evaluation.gaps if (gaps.model, gaps.slice, gaps.threshold) == address]
        yield Heading(report.say("groups.heading", slice=grouping.name))
        yield Text(report.say("groups.verdict", worse=by_figure, judged=judged, total=total, gaps=gaps))
        yield figure(report, scopes)
        caption = report.say("tables.groups", slice=grouping.name, shown=len(scopes), total=total)
        yield table(report, caption, "Group", scopes)


def _shown(report: Report, grouping: Grouping) -> list[Scope]:
    """All of them, or the worst and the largest."""
    evaluation = report.evaluation
    scopes = [Scope(grouping.name, group) for group in grouping.groups]
    if len(scopes) <= _MOST_GROUPS:
        return scopes
    ranked = [*report.review.worse_groups, *report.review.weakest_groups]
    worst = list(dict.fromkeys(t.scope for t in ranked if t.slice == grouping.name))[: _MOST_GROUPS // 2]
    largest = sorted(scopes, key=lambda scope: -evaluation.sizes[scope].rows)
    return list(dict.fromkeys([*worst, *largest]))[:_MOST_GROUPS]


def _figures(report: Report, key: Key, scopes: list[Scope]) -> list[Estimate]:
    found = (report.evaluation.estimates.get(report.evaluation.model.name, key, scope) for scope in scopes)
    return [figure for figure in found if figure]


def extremes(report: Report, scopes: list[Scope]) -> list[Estimate]:
    """The lowest and the highest of the foremost figure, where two groups have it."""
    figures = [f for f in _figures(report, report.evaluation.model.watched[0], scopes) if f.value is not None]
    ordered = sorted(figures, key=lambda figure: figure.value or 0)
    return [ordered[0], ordered[-1]] if len(ordered) > 1 else []


def figure(report: Report, scopes: list[Scope]) -> Figure:
    evaluation, panels = report.evaluation, []
    for whole in report.estimates_of(evaluation.model, evaluation.model.watched):
        figures = _figures(report, whole.key, scopes)
        dots = [Dot(f.value, f.lower, f.upper, report.accent, hollow=evaluation.too_few(f)) for f in figures]
        panels.append(report.panel(whole, dots, whole.value))
    few = any(dot.hollow and dot.value is not None for panel in panels for dot in panel.dots)
    chart = dot_chart([scope.group or "" for scope in scopes], panels)
    return report.figure("groups", chart, slice=scopes[0].slice, few=few, extremes=extremes(report, scopes))


def table(report: Report, caption: str, heading: str, scopes: list[Scope]) -> Table:
    evaluation, model = report.evaluation, report.evaluation.model
    worse = {(test.scope, test.key) for test in report.review.worse_groups}
    data = [key for key in (Key("rows_used"), Key("prevalence")) if evaluation.estimates.get(None, key)]
    keys = [*model.watched, *(key for key in model.headline if key.metric == "precision")]

    def row(scope: Scope) -> Row:
        figures = [found for key in keys for found in _figures(report, key, [scope])]
        few = [found for found in figures if found.key in model.watched and evaluation.too_few(found)]
        bad = [found for found in figures if (scope, found.key) in worse]
        remark = report.say("groups.remark", worse=bad, few=few, all_few=len(few) == len(model.watched))
        name = Cell("All rows", style="strong") if scope == WHOLE else Cell(scope.group or "", remark)
        marked = [replace(cell(found), style="fail") if found in bad else found for found in figures]
        return [name, *(evaluation.estimates.get(None, key, scope) for key in data), *marked]

    columns = [
        heading,
        *(METRICS[key.metric].label.removesuffix(" used") for key in data),
        *map(report.heading, report.estimates_of(model, keys)),
    ]
    return report.estimate_table(caption, columns, [row(scope) for scope in [*scopes, WHOLE]])
