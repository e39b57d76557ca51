"""The model under review against its rivals, on the same rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen import formatting
from reportgen.charts.chart import Axis, Dot, DotChart, Panel
from reportgen.dataset.rows import Grouping
from reportgen.evaluation.details import Detail
from reportgen.record.estimates import WHOLE, Estimate, Key, Scope
from reportgen.report import notation
from reportgen.report.answers.comparison import sentence
from reportgen.report.blocks import Block, Cell, Figure, Table, Text
from reportgen.report.report import Content, Report, Row
from reportgen.report.sections import groups
from reportgen.review.answers.comparison import Contest

_MOST_ROWS = 24  # of one or two lines each, in the chart by group
_TWO_LINES = 70  # characters of a row's label
_MOST_CLASSES = 12


@dataclass(frozen=True, kw_only=True)
class _ChartRow:
    label: str
    rival: str
    contests: dict[str, Contest]  # by the title of their panel


def blocks(report: Report) -> Iterator[Block]:
    evaluation, answer = report.evaluation, report.review.comparison
    rivals = [model.name for model in evaluation.models[1:]]
    if not rivals:
        return
    conclusion = sentence(report)
    if duel := answer.closest:
        conclusion += " " + report.say("comparison.basis", answer=answer, duel=duel, contest=duel.contest)
    yield Text(conclusion)
    yield Text(report.say("comparison.opening", model=evaluation.model.name, rivals=len(rivals)))
    yield _ranking(report)
    yield from report.task.comparison_figures(report)
    yield from _differences_figure(report, rivals)
    yield _differences_table(report, rivals)
    yield from _differences_by_class(report)
    yield _agreements(report)
    yield from report.task.comparison_tables(report)
    for grouping in evaluation.groupings("slice"):
        # Within a band of one model's scores, that model has little left to rank.
        if not report.review.groups.groupings[grouping.name].are_score_bands:
            yield from _differences_by_group(report, grouping, rivals)


def _contests(report: Report, rival: str, scope: Scope) -> dict[str, Contest]:
    """By a title for their metric. On all the rows, the one that decides comes first."""
    answer, found = report.review.comparison, {}
    contests = list(answer.contests.get((rival, scope), ()))
    duel = next((duel for duel in answer.duels if rival in duel.models and scope == WHOLE), None)
    if duel and duel.use_case:
        found[report.say("comparison.objective", case=duel.use_case, contest=duel.contest)] = duel.contest
        contests = [contest for contest in contests if contest.comparison != duel.contest.comparison]
    elif duel:
        contests.insert(0, duel.contest)
    if report.evaluation.config.use_cases:
        # Money comes first, and last accuracy, which is not what a use case's threshold is chosen for.
        contests[1:] = sorted(
            contests[1:], key=lambda one: (not one.metric.needs_use_case, one.metric.tested)
        )
    for contest in contests:
        if contest.metric.better:
            found.setdefault(report.heading(contest.ours, threshold=False), contest)
    return found


def _ranking(report: Report) -> Table:
    reviewed, answer = report.evaluation.model, report.review.comparison
    duel = answer.closest
    stakes = (
        [one.ours.key for one in (duel.contest, duel.tie) if one and one.metric.needs_use_case]
        if duel
        else []
    )
    keys = list(dict.fromkeys([reviewed.watched[0], *reviewed.headline, *stakes]))
    ranked = sorted(report.evaluation.models, key=lambda model: answer.ranking.index(model.name))
    rows: list[Row] = []
    for rank, model in enumerate(ranked, 1):
        row: list[Content] = [Cell(f"{rank}. {model.name}", style="strong" if model is reviewed else "")]
        if report.task.has_thresholds:
            row.append(report.say.threshold(model.threshold, model.name))
        rows.append([*row, *(_at_own_threshold(report, model, key) for key in keys)])
    estimates = report.estimates_of(reviewed, keys)
    columns = ["Model", "Threshold"] if report.task.has_thresholds else ["Model"]
    columns += [report.heading(estimate, threshold=False) for estimate in estimates]
    caption = report.say(
        "tables.ranking",
        figure=duel.contest.ours if duel and not duel.use_case else estimates[0],
        case=duel.use_case if duel else None,
    )
    return report.estimate_table(caption, columns, rows)


def _at_own_threshold(report: Report, model: Detail, key: Key) -> Estimate | None:
    """The model's estimate at its own headline threshold, or without one where the metric has none."""
    if report.metric(key).needs_use_case:
        return report.evaluation.estimates.get(model.name, key)
    found = report.estimates_of(
        model, [key._replace(threshold=model.threshold), key._replace(threshold=None)]
    )
    return found[0] if found else None


def _differences_figure(report: Report, rivals: Sequence[str]) -> Iterator[Figure]:
    rows = [_ChartRow(label=rival, rival=rival, contests=_contests(report, rival, WHOLE)) for rival in rivals]
    chart = _chart(report, rows, most_panels=3, name="differences")
    dots = [dot for panel in chart.panels for dot in panel.dots if dot]
    decided = sum(not dot.hollow for dot in dots)
    if chart.panels:
        model = report.evaluation.model.name
        yield report.figure("differences", chart, model=model, shown=decided, total=len(dots))


def _differences_by_group(report: Report, grouping: Grouping, rivals: Sequence[str]) -> Iterator[Figure]:
    """The chart has room for some groups, those with a difference first. Its caption covers them all."""
    evaluation = report.evaluation
    rows_of: dict[Scope, list[_ChartRow]] = {}
    for group in grouping.groups:
        scope = Scope(grouping.name, group)
        labels = [f"{group} · {rival}" for rival in rivals] if len(rivals) > 1 else [group]
        found = [
            _ChartRow(label=label, rival=rival, contests=_contests(report, rival, scope))
            for rival, label in zip(rivals, labels, strict=True)
        ]
        if any(row.contests for row in found):
            rows_of[scope] = found
    if not rows_of:
        return
    every_row = [row for found in rows_of.values() for row in found]
    title = _titles(every_row)[0]
    primary = {row.label: row.contests[title] for row in every_row if title in row.contests}
    decided = {label: contest for label, contest in primary.items() if contest.outcome != "undecided"}
    differing = {contest.comparison.scope for contest in decided.values()}
    judged = {contest.comparison.scope for contest in primary.values() if _is_judged(contest)}

    most_rows = _MOST_ROWS // 2 if any(len(row.label) > _TWO_LINES for row in every_row) else _MOST_ROWS
    by_need = sorted(rows_of, key=lambda scope: (scope not in differing, -evaluation.sizes[scope].rows))
    shown = by_need[: max(1, most_rows // len(rivals))]
    rows = [row for scope, found in rows_of.items() if scope in shown for row in found]
    yield report.figure(
        "differences_by_group",
        _chart(report, rows, most_panels=2, name=f"differences_by_{groups.slice_name(report, grouping)}"),
        slice=grouping.name,
        model=evaluation.model.name,
        figure=next(iter(primary.values())).ours,
        decided=list(decided),
        better=[label for label, contest in decided.items() if contest.outcome == "better"],
        worse=[label for label, contest in decided.items() if contest.outcome == "worse"],
        too_few=len(grouping.groups) - len(judged),
        shown=len(shown),
        total=len(grouping.groups),
    )


def _is_judged(contest: Contest) -> bool:
    return not contest.too_few and contest.comparison.difference is not None


def _titles(rows: Sequence[_ChartRow]) -> list[str]:
    return list(dict.fromkeys(title for row in rows for title in row.contests))


def _chart(report: Report, rows: Sequence[_ChartRow], *, most_panels: int, name: str) -> DotChart:
    models = report.evaluation.models
    colours = dict(zip((model.name for model in models), report.series_colours(), strict=False))
    panels = []
    for title in _titles(rows)[:most_panels]:
        contests = [row.contests.get(title) for row in rows]
        dots = [_dot(contest, colours[row.rival]) for contest, row in zip(contests, rows, strict=True)]
        ends = [end for dot in dots if dot for end in (dot.value, dot.lower, dot.upper)]
        percent = any(contest and contest.metric.style == "percent" for contest in contests)
        panels.append(Panel(axis=Axis.around(title, [0, *ends], percent=percent), dots=dots, reference=0))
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
    objectives = [duel.contest for duel in report.review.comparison.duels if duel.use_case]
    rows: list[Row] = []
    for rival in rivals:
        for title, contest in list(_contests(report, rival, WHOLE).items())[:most_each]:
            if contest not in objectives:
                title = report.paired_heading(contest.ours, contest.theirs, difference=True)
            elif contest.metric.style == "percent":
                title += " (points)"
            reading = report.say("comparison.outcome", outcome=contest.outcome, contest=contest)
            p_value = formatting.p_value(None if contest.too_few else contest.comparison.p_adjusted)
            rows.append([rival, title, reading, _difference(contest), p_value])
    searched = any(choice.searched for choice in report.evaluation.choices)
    caption = report.say("tables.differences", model=report.evaluation.model.name, searched=searched)
    columns = ["Against", "Metric", "Reading", "Difference", "Adjusted p"]
    return report.estimate_table(caption, columns, rows, text_columns=3)


def _difference(contest: Contest) -> Cell:
    comparison, style = contest.comparison, contest.metric.style
    return Cell(notation.gap(comparison, style), detail=notation.gap_interval(comparison, style))


def _differences_by_class(report: Report) -> Iterator[Table]:
    contests = report.review.comparison.by_class
    if not contests:
        return
    shown = contests[:_MOST_CLASSES]
    rows: list[Row] = [
        [
            contest.comparison.label,
            contest.comparison.versus,
            contest.ours,
            contest.theirs,
            _difference(contest),
        ]
        for contest in shown
    ]
    label = shown[0].metric.label
    columns = ["Class", "Against", label, f"Other model's {notation.lowered(label)}", "Difference (points)"]
    model = report.evaluation.model.name
    caption = report.say("tables.differences_by_class", model=model, shown=len(shown), total=len(contests))
    yield report.estimate_table(caption, columns, rows, text_columns=2)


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
