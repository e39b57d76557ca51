"""The model under review against the others, on the same rows."""

from collections.abc import Iterator

from reportgen import formatting
from reportgen.charts.axis import Axis
from reportgen.charts.dots import Dot, Panel, dot_chart
from reportgen.charts.plots import guide, plot
from reportgen.dataset.rows import Grouping
from reportgen.evaluation.details import BinaryDetail, Detail
from reportgen.metrics import METRICS
from reportgen.record.estimates import WHOLE, Estimate, Key, Scope
from reportgen.report import wording
from reportgen.report.blocks import Block, Cell, Table, Text
from reportgen.report.report import Report, Row
from reportgen.review.answers import Contest

_MOST_CURVES = 10
_MOST_ROWS = 24
_ANY = (-float("inf"), float("inf"))


def blocks(report: Report) -> Iterator[Block]:
    evaluation = report.evaluation
    rivals = evaluation.models[1:]
    if not rivals:
        return
    found = {rival.name: list(report.review.contests[rival.name, WHOLE]) for rival in rivals}
    yield Text(report.say("comparison.opening", model=evaluation.model.name, rivals=len(rivals)))
    yield _ranking(report)
    yield from _curves(report)
    every = [contest for made in found.values() for contest in made]
    keys = list(dict.fromkeys(c.comparison.key for c in every if METRICS[c.ours.metric].better))
    rows = [(name, {c.comparison.key: c for c in made}, name) for name, made in found.items()]
    panels = _panels(report, keys[:3], rows)
    shown = [not dot.hollow for panel in panels for dot in panel.dots if dot.value is not None]
    chart, name = dot_chart(list(found), panels), evaluation.model.name
    yield report.figure("differences", chart, model=name, shown=sum(shown), total=len(shown))
    yield _tests(report, [c for made in found.values() for c in made[: 5 if len(rivals) <= 2 else 2]])
    yield _agreements(report)
    yield from _use_cases(report)
    for grouping in evaluation.groupings("slice"):
        yield from _by_group(report, grouping, keys[:2])


def _own_figure(report: Report, model: Detail, key: Key) -> Estimate | None:
    """At that model's own headline threshold."""
    keys = (key._replace(threshold=threshold) for threshold in (model.threshold, None))
    return next(iter(report.estimates_of(model, keys)), None)


def _ranking(report: Report) -> Table:
    first = report.evaluation.model
    keys = list(dict.fromkeys([first.watched[0], *first.headline]))
    ours = report.estimates_of(first, keys)
    figures = {
        model.name: [_own_figure(report, model, key) for key in keys] for model in report.evaluation.models
    }
    sign = -1 if METRICS[keys[0].metric].better == "higher" else 1

    def place(model: Detail) -> float:
        figure = figures[model.name][0]
        return float("inf") if figure is None or figure.value is None else sign * figure.value

    binary = isinstance(first, BinaryDetail)
    rows = [
        [
            Cell(f"{rank}. {model.name}", style="strong" * (model is first)),
            *[report.say.threshold(model.threshold, model.name)] * binary,
            *figures[model.name],
        ]
        for rank, model in enumerate(sorted(report.evaluation.models, key=place), 1)
    ]
    columns = [
        "Model",
        *["Threshold"] * binary,
        *(report.heading(figure, threshold=False) for figure in ours),
    ]
    return report.estimate_table(report.say("tables.ranking", figure=ours[0]), columns, rows)


def _curves(report: Report) -> Iterator[Block]:
    models = report.evaluation.models[:_MOST_CURVES]
    roc, pr = (
        report.lines((model.name, model.curve(name)) for model in models)
        for name in ("roc", "precision_recall")
    )
    if len(roc) > 1:
        recall = Axis("Recall", percent=True)
        charts = [
            plot(
                Axis("False positive rate", percent=True), recall, [*roc, guide([0, 1], [0, 1])], height=190
            ),
            plot(recall, Axis("Precision", percent=True), pr, height=190),
        ]
        yield report.figure("model_curves", charts, shown=len(roc), total=len(report.evaluation.models))


def _panels(report: Report, keys: list[Key], rows: list[tuple[str, dict[Key, Contest], str]]) -> list[Panel]:
    """Each row is a label, its contests, and the rival whose colour it takes."""
    colours = {
        model.name: colour
        for model, (colour, _) in zip(report.evaluation.models, report.styles(), strict=False)
    }

    def dot(contest: Contest | None, rival: str) -> Dot:
        if contest is None:
            return Dot(None, None, None, colours[rival])
        found = contest.comparison
        return Dot(
            found.difference, found.lower, found.upper, colours[rival], hollow=contest.outcome == "undecided"
        )

    return [
        Panel(
            report.heading(report.evaluation.estimates[report.evaluation.model.name, key], threshold=False),
            [dot(made.get(key), rival) for _, made, rival in rows],
            0,
            METRICS[key.metric].style == "percent",
            _ANY,
        )
        for key in keys
    ]


def _tests(report: Report, shown: list[Contest]) -> Table:
    rows = [
        [
            Cell(c.comparison.versus),
            Cell(report.paired_heading(c.ours, c.theirs, difference=True)),
            Cell(report.say("comparison.outcome", outcome=c.outcome)),
            Cell(
                wording.gap(c.comparison.difference, c.ours.metric),
                wording.gap_interval(c.comparison, c.ours.metric),
            ),
            Cell(formatting.p_value(c.comparison.p_adjusted)),
        ]
        for c in shown
        if METRICS[c.ours.metric].better
    ]
    caption = report.say("tables.differences", model=report.evaluation.model.name)
    return Table(caption, ["Against", "Metric", "Reading", "Difference", "Adjusted p"], rows, 3)


def _agreements(report: Report) -> Table:
    model, columns = report.evaluation.model, report.say("comparison.agreement_columns").split(" | ")
    headlines = {(model.name, m.name, model.threshold, m.threshold) for m in report.evaluation.models}
    rows = [
        [a.versus, *map(formatting.count, (a.only_model, a.only_versus, a.both, a.neither))][: len(columns)]
        for a in report.evaluation.agreements
        if (a.model, a.versus, a.threshold, a.versus_threshold) in headlines
    ]
    return report.estimate_table(report.say("tables.agreements", model=model.name), columns, rows)


def _use_cases(report: Report) -> Iterator[Block]:
    evaluation = report.evaluation
    rows: list[Row] = [
        [
            choice.name,
            choice.model,
            Cell(report.say.threshold(choice.nearest, choice.model), "not met" * (choice.threshold is None)),
            *(
                evaluation.estimates[choice.model, Key(name, choice.nearest)]
                for name in ("recall", "precision", "fp")
            ),
        ]
        for case in evaluation.config.use_cases
        for choice in evaluation.choices
        if choice.name == case.name
    ]
    if len(rows) > len(evaluation.config.use_cases):
        columns = ["Use case", "Model", "Threshold", "Recall", "Precision", "False alarms"]
        yield report.estimate_table(report.say("tables.use_cases_by_model"), columns, rows, 2)


def _by_group(report: Report, grouping: Grouping, keys: list[Key]) -> Iterator[Block]:
    evaluation = report.evaluation
    rivals = evaluation.models[1:]
    scopes = [Scope(grouping.name, group) for group in grouping.groups]
    largest = sorted(scopes, key=lambda scope: -evaluation.sizes[scope].rows)[
        : max(1, _MOST_ROWS // len(rivals))
    ]
    rows = [
        (
            f"{scope.group}" + f" · {rival.name}" * (len(rivals) > 1),
            {c.comparison.key: c for c in report.review.contests[rival.name, scope]},
            rival.name,
        )
        for scope in scopes
        if scope in largest
        for rival in rivals
    ]
    decided = [label for label, made, _ in rows if keys[0] in made and made[keys[0]].outcome != "undecided"]
    yield report.figure(
        "differences_by_group",
        dot_chart([label for label, _, _ in rows], _panels(report, keys, rows)),
        slice=grouping.name,
        model=evaluation.model.name,
        figure=evaluation.estimates[evaluation.model.name, keys[0]],
        decided=decided,
        shown=len(rows) // len(rivals),
        total=len(scopes),
    )
