"""The model under review against its rivals, on the same rows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from reportgen import formatting
from reportgen.charts.chart import Axis, Dot, DotChart, Panel
from reportgen.dataset.rows import Grouping
from reportgen.evaluation.details import Detail
from reportgen.record.estimates import WHOLE, Estimate, Key, Scope
from reportgen.report.blocks import Block, Cell, Figure, Table, Text
from reportgen.report.report import Content, Report, Row
from reportgen.report.sections import groups
from reportgen.review.answers.comparison import Contest

_MOST_ROWS = 24  # of one or two lines each, in the chart by group
_TWO_LINES = 70  # characters of a row's label


@dataclass(frozen=True, kw_only=True)
class _ChartRow:
    label: str
    rival: str
    contests: Mapping[Key, Contest]


def blocks(report: Report) -> Iterator[Block]:
    evaluation = report.evaluation
    rivals = [model.name for model in evaluation.models[1:]]
    if not rivals:
        return
    contests = [contest for rival in rivals for contest in _contests(report, rival, WHOLE)]
    keys = list(dict.fromkeys(c.comparison.key for c in contests if report.metric(c.ours).better))
    yield Text(report.say("comparison.opening", model=evaluation.model.name, rivals=len(rivals)))
    yield _ranking(report)
    yield from report.task.comparison_figures(report)
    yield _differences_figure(report, rivals, keys[:3])
    yield _differences_table(report, rivals)
    yield _agreements(report)
    yield from report.task.comparison_tables(report)
    for grouping in evaluation.groupings("slice"):
        yield from _differences_by_group(report, grouping, rivals, keys[:2])


def _contests(report: Report, rival: str, scope: Scope) -> Sequence[Contest]:
    return report.review.comparison.contests.get((rival, scope), ())


def _ranking(report: Report) -> Table:
    reviewed = report.evaluation.model
    keys = list(dict.fromkeys([reviewed.watched[0], *reviewed.headline]))

    def worseness(model: Detail) -> float:
        primary = _at_own_threshold(report, model, keys[0])
        if primary is None or primary.value is None:
            return math.inf
        return -primary.value if report.metric(primary).better == "higher" else primary.value

    rows: list[Row] = []
    for rank, model in enumerate(sorted(report.evaluation.models, key=worseness), 1):
        row: list[Content] = [Cell(f"{rank}. {model.name}", style="strong" if model is reviewed else "")]
        if report.task.has_thresholds:
            row.append(report.say.threshold(model.threshold, model.name))
        rows.append([*row, *(_at_own_threshold(report, model, key) for key in keys)])
    estimates = report.estimates_of(reviewed, keys)
    columns = ["Model", "Threshold"] if report.task.has_thresholds else ["Model"]
    columns += [report.heading(estimate, threshold=False) for estimate in estimates]
    return report.estimate_table(report.say("tables.ranking", figure=estimates[0]), columns, rows)


def _at_own_threshold(report: Report, model: Detail, key: Key) -> Estimate | None:
    """The model's estimate at its own headline threshold, or without one where the metric has none."""
    found = report.estimates_of(
        model, [key._replace(threshold=model.threshold), key._replace(threshold=None)]
    )
    return found[0] if found else None


def _differences_figure(report: Report, rivals: Sequence[str], keys: Sequence[Key]) -> Figure:
    rows = [_chart_row(report, rival, WHOLE, label=rival) for rival in rivals]
    chart = _chart(report, rows, keys, name="differences")
    dots = [dot for panel in chart.panels for dot in panel.dots if dot]
    decided = sum(not dot.hollow for dot in dots)
    return report.figure(
        "differences", chart, model=report.evaluation.model.name, shown=decided, total=len(dots)
    )


def _differences_by_group(
    report: Report, grouping: Grouping, rivals: Sequence[str], keys: Sequence[Key]
) -> Iterator[Figure]:
    evaluation = report.evaluation
    rows_of: dict[Scope, list[_ChartRow]] = {}
    for group in grouping.groups:
        scope = Scope(grouping.name, group)
        labels = [f"{group} · {rival}" for rival in rivals] if len(rivals) > 1 else [group]
        found = [_chart_row(report, rival, scope, label) for rival, label in zip(rivals, labels, strict=True)]
        if any(row.contests for row in found):
            rows_of[scope] = found
    if not rows_of:
        return
    long_labels = any(len(row.label) > _TWO_LINES for found in rows_of.values() for row in found)
    most_rows = _MOST_ROWS // 2 if long_labels else _MOST_ROWS
    by_size = sorted(rows_of, key=lambda scope: -evaluation.sizes[scope].rows)
    largest = by_size[: max(1, most_rows // len(rivals))]
    rows = [row for scope, found in rows_of.items() if scope in largest for row in found]
    chart = _chart(report, rows, keys, name=f"differences_by_{groups.slice_name(report, grouping)}")
    primary_dots = zip(chart.rows, chart.panels[0].dots, strict=True)
    yield report.figure(
        "differences_by_group",
        chart,
        slice=grouping.name,
        model=evaluation.model.name,
        figure=evaluation.estimates[evaluation.model.name, keys[0]],
        decided=[label for label, dot in primary_dots if dot and not dot.hollow],
        shown=len(largest),
        total=len(grouping.groups),
    )


def _chart_row(report: Report, rival: str, scope: Scope, label: str) -> _ChartRow:
    contests = {contest.comparison.key: contest for contest in _contests(report, rival, scope)}
    return _ChartRow(label=label, rival=rival, contests=contests)


def _chart(report: Report, rows: Sequence[_ChartRow], keys: Sequence[Key], *, name: str) -> DotChart:
    evaluation = report.evaluation
    colours = dict(zip((model.name for model in evaluation.models), report.series_colours(), strict=False))
    panels = []
    for key in keys:
        dots = [_dot(row.contests.get(key), colours[row.rival]) for row in rows]
        ends = [end for dot in dots if dot for end in (dot.value, dot.lower, dot.upper)]
        title = report.heading(evaluation.estimates[evaluation.model.name, key], threshold=False)
        axis = Axis.around(title, [0, *ends], percent=report.metric(key).style == "percent")
        panels.append(Panel(axis=axis, dots=dots, reference=0))
    return DotChart(name=name, rows=[row.label for row in rows], panels=panels)


def _dot(contest: Contest | None, colour: str) -> Dot | None:
    if contest is None or contest.comparison.difference is None:
        return None
    return Dot(
        value=contest.comparison.difference,
        lower=contest.comparison.lower,
        upper=contest.comparison.upper,
        colour=colour,
        hollow=contest.outcome == "undecided",
    )


def _differences_table(report: Report, rivals: Sequence[str]) -> Table:
    most_each = 5 if len(rivals) <= 2 else 2
    contests = [contest for rival in rivals for contest in _contests(report, rival, WHOLE)[:most_each]]
    rows = [_difference_row(report, contest) for contest in contests if report.metric(contest.ours).better]
    caption = report.say("tables.differences", model=report.evaluation.model.name)
    columns = ["Against", "Metric", "Reading", "Difference", "Adjusted p"]
    return report.estimate_table(caption, columns, rows, text_columns=3)


def _difference_row(report: Report, contest: Contest) -> Row:
    comparison, metric = contest.comparison, contest.ours.metric
    return [
        comparison.versus,
        report.paired_heading(contest.ours, contest.theirs, difference=True),
        report.say("comparison.outcome", outcome=contest.outcome),
        Cell(
            report.say.gap(comparison.difference, metric), detail=report.say.gap_interval(comparison, metric)
        ),
        formatting.p_value(comparison.p_adjusted),
    ]


def _agreements(report: Report) -> Table:
    evaluation, model = report.evaluation, report.evaluation.model
    columns = report.say("comparison.agreement_columns").split(" | ")
    headlines = {(model.name, rival.name, model.threshold, rival.threshold) for rival in evaluation.models}
    rows = []
    for found in evaluation.agreements:
        if (found.model, found.versus, found.threshold, found.versus_threshold) in headlines:
            counts = (found.only_model, found.only_versus, found.both, found.neither)
            # The wording has fewer columns for a task in which "neither" cannot happen.
            rows.append([found.versus, *map(formatting.count, counts)][: len(columns)])
    return report.estimate_table(report.say("tables.agreements", model=model.name), columns, rows)
