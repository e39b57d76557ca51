"""Periods within this data, and this run against earlier ones."""

from collections.abc import Iterator, Sequence

from reportgen.charts.axis import Axis
from reportgen.charts.canvas import Canvas
from reportgen.charts.plots import Line, Mark, guide, plot
from reportgen.dataset.rows import MISSING, OTHER
from reportgen.evaluation.changes import earlier
from reportgen.record.estimates import Estimate, Key, Scope
from reportgen.report import wording
from reportgen.report.blocks import Block, Cell, Heading, Text
from reportgen.report.report import Report, Row
from reportgen.report.sections import groups

_MOST_PERIODS = 12
_FAILED = "#b3261e"


def blocks(report: Report) -> Iterator[Block]:
    yield from _runs(report)
    yield from _periods(report)


def _followed(report: Report) -> list[Estimate]:
    evaluation, model = report.evaluation, report.evaluation.model
    figures = report.estimates_of(model, model.watched)
    return [*figures, evaluation.estimates.get(None, Key("prevalence")) or evaluation.estimate("rows_used")]


def _trend(
    report: Report,
    whole: Estimate,
    names: Sequence[str],
    figures: Sequence[Estimate | None],
    across: str,
    failed: Sequence[int] = (),
) -> Canvas:
    values, lower, upper = (
        [getattr(figure, end, None) for figure in figures] for end in ("value", "lower", "upper")
    )
    x = Axis(across, -0.5, len(names) - 0.5, names=dict(enumerate(names)))
    lines = [Line(range(len(names)), values, report.accent, lower=lower, upper=upper, dotted=True)]
    if figures[-1] is not whole and whole.metric != "rows_used":
        lines.append(guide([x.low, x.high], [whole.value, whole.value]))
    marks = [
        Mark(index, value, "failed" * (len(failed) <= 3), _FAILED)
        for index in failed
        if (value := values[index]) is not None
    ]
    return plot(x, report.axis(whole, [*values, *lower, *upper]), lines, marks, height=118)


def _runs(report: Report) -> Iterator[Block]:
    evaluation, say, runs = report.evaluation, report.say, report.evaluation.history.runs
    if not runs:
        yield from [Text(say("over_time.first_run"))] if evaluation.config.history else []
        return
    yield Heading(say("over_time.runs"))
    yield Text(
        say(
            "over_time.since",
            created=runs[-1].provenance.created,
            passed=runs[-1].passed,
            drift=evaluation.drift,
        )
    )
    rows: list[Row] = [
        [
            report.paired_heading(change.now, change.then, difference=False),
            change.then,
            change.now,
            Cell(
                wording.gap(change.difference, change.now.metric),
                wording.gap_interval(change, change.now.metric),
                "strong" * change.shown,
            ),
        ]
        for change in evaluation.changes
    ]
    yield report.estimate_table(say("tables.changes"), ["Metric", "Previous run", "This run", "Change"], rows)
    times = [*(run.provenance.created for run in runs), report.created]
    same_day = len({when.date() for when in times}) == 1
    names = [f"{when:%H:%M}" if same_day else f"{when:%Y-%m-%d}" for when in times]
    failed = [
        index
        for index, passed in enumerate([*(run.passed for run in runs), report.review.passed])
        if not passed
    ]
    series = [[*(earlier(run, evaluation.model, now) for run in runs), now] for now in _followed(report)]
    charts = [
        _trend(report, now, names, figures, "Run (UTC)", failed)
        for figures, now in zip(series, _followed(report), strict=True)
    ]
    values = [
        (figure.value, name)
        for figure, name in zip(series[0], names, strict=True)
        if figure and figure.value is not None
    ]
    yield report.figure(
        "trend", charts, runs=len(times), failed=len(failed), figure=series[0][-1], values=sorted(values)
    )


def _periods(report: Report) -> Iterator[Block]:
    evaluation, say = report.evaluation, report.say
    for grouping in evaluation.groupings("time"):
        scopes = [Scope(grouping.name, group) for group in grouping.groups]
        dated = [scope for scope in scopes if scope.group not in (OTHER, MISSING)]
        every = evaluation.config.time.every if evaluation.config.time else "period"
        yield Heading(say("over_time.periods", every=every, column=grouping.name))
        if len(dated) > 1:
            names = [scope.group or "" for scope in dated]
            charts = [
                _trend(
                    report,
                    whole,
                    names,
                    [evaluation.estimates.get(whole.model, whole.key, scope) for scope in dated],
                    every.title(),
                )
                for whole in _followed(report)
            ]
            yield report.figure(
                "periods",
                charts,
                threshold=evaluation.model.threshold,
                extremes=groups.extremes(report, dated),
            )
        shown = scopes[-_MOST_PERIODS:]
        yield groups.table(
            report,
            say("tables.periods", every=every, shown=len(shown), total=len(scopes)),
            every.title(),
            shown,
        )
