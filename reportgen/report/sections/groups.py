"""For whom the model does worse. Folds and periods use the same chart and table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

from reportgen.charts.chart import Dot, DotChart, Panel
from reportgen.charts.names import name_part
from reportgen.dataset.rows import Grouping
from reportgen.record.estimates import WHOLE, Estimate, Key, Scope
from reportgen.report.blocks import Block, Cell, Figure, Heading, Table, Text
from reportgen.report.report import Report, Row

ROWS = Key("rows_used")
_MOST_GROUPS = 16


def blocks(report: Report) -> Iterator[Block]:
    for grouping in report.evaluation.groupings("slice"):
        scopes = _shown(report, grouping)
        yield Heading(report.say("groups.heading", slice=grouping.name))
        yield _verdict(report, grouping)
        yield from figure(report, scopes, name=f"groups_by_{slice_name(report, grouping)}")
        total = len(grouping.groups)
        caption = report.say("tables.groups", slice=grouping.name, shown=len(scopes), total=total)
        yield table(report, scopes, caption=caption, heading="Group")


def slice_name(report: Report, grouping: Grouping) -> str:
    """The slice as part of a chart's name."""
    return name_part(grouping.name, among=[other.name for other in report.evaluation.groupings("slice")])


def _verdict(report: Report, grouping: Grouping) -> Text:
    evaluation, model = report.evaluation, report.evaluation.model
    failed_tests = [test for test in report.review.groups.worse if test.slice == grouping.name]
    worse = []
    for estimate in report.estimates_of(model, model.watched):
        if groups := [test.group for test in failed_tests if test.key == estimate.key]:
            worse.append((estimate, report.metric(estimate).better, groups))
    judged = {test.group for test in evaluation.group_tests if test.slice == grouping.name}
    address = (model.name, grouping.name, model.threshold)
    gaps = [found for found in evaluation.gaps if (found.model, found.slice, found.threshold) == address]
    total = len(grouping.groups)
    return Text(report.say("groups.verdict", worse=worse, judged=len(judged), total=total, gaps=gaps))


def _shown(report: Report, grouping: Grouping) -> list[Scope]:
    """All the groups or, where they are many, the worst and the largest."""
    scopes = [Scope(grouping.name, group) for group in grouping.groups]
    if len(scopes) <= _MOST_GROUPS:
        return scopes
    tests = [*report.review.groups.worse, *report.review.groups.weakest]
    worst = list(dict.fromkeys(test.scope for test in tests if test.slice == grouping.name))
    largest = sorted(scopes, key=lambda scope: -report.evaluation.sizes[scope].rows)
    return list(dict.fromkeys([*worst[: _MOST_GROUPS // 2], *largest]))[:_MOST_GROUPS]


def _estimate(report: Report, key: Key, scope: Scope) -> Estimate | None:
    """The estimate of the model under review. A group of under `min_group` rows has none."""
    return report.evaluation.estimates.get(report.evaluation.model.name, key, scope)


def extremes(report: Report, scopes: Sequence[Scope]) -> list[Estimate]:
    """The lowest and the highest estimate of the primary metric, where two groups have one."""
    found = [_estimate(report, report.evaluation.model.watched[0], scope) for scope in scopes]
    defined = [(estimate.value, estimate) for estimate in found if estimate and estimate.value is not None]
    ascending = [estimate for _, estimate in sorted(defined, key=itemgetter(0))]
    return [ascending[0], ascending[-1]] if len(ascending) > 1 else []


def figure(report: Report, scopes: Sequence[Scope], *, name: str) -> Iterator[Figure]:
    """A dot chart of the groups that have estimates, unless none has."""
    model = report.evaluation.model
    shown = [scope for scope in scopes if any(_estimate(report, key, scope) for key in model.watched)]
    if not shown:
        return
    panels = [_panel(report, whole, shown) for whole in report.estimates_of(model, model.watched)]
    chart = DotChart(name=name, rows=[scope.group or "" for scope in shown], panels=panels)
    few = any(dot.hollow for panel in panels for dot in panel.dots if dot)
    yield report.figure("groups", chart, slice=shown[0].slice, few=few, extremes=extremes(report, shown))


def _panel(report: Report, whole: Estimate, scopes: Sequence[Scope]) -> Panel:
    dots = [_dot(report, _estimate(report, whole.key, scope)) for scope in scopes]
    ends = [end for dot in dots if dot for end in (dot.value, dot.lower, dot.upper)]
    axis = report.axis(whole, [whole.value, *ends], threshold=True)
    return Panel(axis=axis, dots=dots, reference=whole.value)


def _dot(report: Report, estimate: Estimate | None) -> Dot | None:
    if estimate is None or estimate.value is None:
        return None
    return Dot(
        value=estimate.value,
        lower=estimate.lower,
        upper=estimate.upper,
        colour=report.accent,
        hollow=report.evaluation.too_few(estimate),
    )


def table(report: Report, scopes: Sequence[Scope], *, caption: str, heading: str) -> Table:
    """A row for each group, and one for all rows."""
    model = report.evaluation.model
    wholes = report.estimates_of(model, [*model.watched, *model.beside_watched])
    columns = [
        heading,
        "Rows",
        *(report.metric(key).label for key in report.task.group_statistics),
        *map(report.heading, wholes),
    ]
    keys = [whole.key for whole in wholes]
    return report.estimate_table(caption, columns, [_row(report, scope, keys) for scope in [*scopes, WHOLE]])


def _row(report: Report, scope: Scope, keys: Sequence[Key]) -> Row:
    evaluation, watched = report.evaluation, report.evaluation.model.watched
    of_data = [evaluation.estimates.get(None, key, scope) for key in (ROWS, *report.task.group_statistics)]
    estimates = [_estimate(report, key, scope) for key in keys]
    if scope == WHOLE:
        return [Cell("All rows", style="strong"), *of_data, *estimates]
    worse_keys = {test.key for test in report.review.groups.worse if test.scope == scope}
    worse = [found for found in estimates if found and found.key in worse_keys]
    few = [found for found in estimates if found and found.key in watched and evaluation.too_few(found)]
    if scope in evaluation.withheld:
        remark = report.say("groups.withheld", fewest=evaluation.config.min_group)
    else:
        remark = report.say("groups.remark", worse=worse, few=few, all_few=len(few) == len(watched))
    marked = [replace(report.cell(found), style="fail") if found in worse else found for found in estimates]
    return [Cell(scope.group or "", detail=remark), *of_data, *marked]
