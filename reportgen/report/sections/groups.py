"""For whom the model does worse."""

from collections.abc import Iterator

from reportgen.charts.canvas import Canvas
from reportgen.charts.dots import Dot, dot_chart
from reportgen.data.rows import Grouping
from reportgen.evaluation.records import WHOLE, Estimate, Key, Scope
from reportgen.metrics import METRICS
from reportgen.report.blocks import Block, Cell, Heading, Table, Text
from reportgen.report.story import Story
from reportgen.review.rules_context import worse_groups, worsening

_MOST_GROUPS = 16


def blocks(story: Story) -> Iterator[Block]:
    evaluation, model = story.evaluation, story.evaluation.model
    for grouping in evaluation.groupings("slice"):
        scopes = _shown(story, grouping)
        worse = [test for test in worse_groups(evaluation) if test.slice == grouping.name]
        judged = {test.group for test in evaluation.group_tests if test.slice == grouping.name}
        gaps = [
            g
            for g in evaluation.gaps
            if (g.model, g.slice, g.threshold) == (model.name, grouping.name, model.threshold)
        ]
        yield Heading(story.say("groups.heading", slice=grouping.name))
        yield Text(
            story.say(
                "groups.verdict", worse=worse, judged=len(judged), total=len(grouping.groups), gaps=gaps
            )
        )
        yield story.figure(
            "groups",
            chart(story, scopes),
            slice=grouping.name,
            few=any(map(evaluation.too_few, scopes)),
            extremes=extremes(story, scopes),
        )
        caption = story.say(
            "tables.groups", slice=grouping.name, shown=len(scopes), total=len(grouping.groups)
        )
        yield table(story, caption, "Group", scopes)


def _shown(story: Story, grouping: Grouping) -> list[Scope]:
    """All of them, or the worst and the largest."""
    evaluation = story.evaluation
    scopes = [Scope(grouping.name, group) for group in grouping.groups]
    if len(scopes) <= _MOST_GROUPS:
        return scopes
    tests = (
        t for t in evaluation.group_tests if t.slice == grouping.name and t.key == evaluation.model.watched[0]
    )
    ranked = [
        *worse_groups(evaluation),
        *sorted(tests, key=lambda test: -worsening(test.metric, test.value, test.others)),
    ]
    worst = list(dict.fromkeys(test.scope for test in ranked if test.slice == grouping.name))[
        : _MOST_GROUPS // 2
    ]
    largest = sorted(scopes, key=lambda scope: -evaluation.sizes[scope].rows)
    return list(dict.fromkeys([*worst, *largest]))[:_MOST_GROUPS]


def _figures(story: Story, key: Key, scopes: list[Scope]) -> list[Estimate]:
    found = (story.evaluation.estimates.get(story.evaluation.model.name, key, scope) for scope in scopes)
    return [figure for figure in found if figure]


def extremes(story: Story, scopes: list[Scope]) -> list[Estimate]:
    """The lowest and the highest of the foremost figure, where two groups have it."""
    figures = [f for f in _figures(story, story.evaluation.model.watched[0], scopes) if f.value is not None]
    ordered = sorted(figures, key=lambda figure: figure.value or 0)
    return [ordered[0], ordered[-1]] if len(ordered) > 1 else []


def chart(story: Story, scopes: list[Scope]) -> Canvas:
    evaluation = story.evaluation
    panels = [
        story.panel(
            whole,
            [
                Dot(f.value, f.lower, f.upper, story.accent, evaluation.too_few(f.scope))
                for f in _figures(story, whole.key, scopes)
            ],
            whole.value,
        )
        for whole in story.figures_of(evaluation.model, evaluation.model.watched)
    ]
    return dot_chart([scope.group or "" for scope in scopes], panels)


def table(story: Story, caption: str, heading: str, scopes: list[Scope]) -> Table:
    evaluation, model = story.evaluation, story.evaluation.model
    worse = {test.scope for test in worse_groups(evaluation)}
    data = [key for key in (Key("rows_used"), Key("prevalence")) if evaluation.estimates.get(None, key)]
    keys = [*model.watched, *(key for key in model.headline if key.metric == "precision")]

    def row(scope: Scope) -> list[Cell | Estimate | None]:
        remark = (
            "does worse"
            if scope in worse
            else "too few to judge" * (scope != WHOLE and evaluation.too_few(scope))
        )
        name = Cell("All rows", style="strong") if scope == WHOLE else Cell(scope.group or "", remark)
        return [
            name,
            *(evaluation.estimates.get(None, key, scope) for key in data),
            *(evaluation.estimates.get(model.name, key, scope) for key in keys),
        ]

    columns = [
        heading,
        *(METRICS[key.metric].label.removesuffix(" used") for key in data),
        *map(story.heading, story.figures_of(model, keys)),
    ]
    return story.estimate_table(caption, columns, [row(scope) for scope in [*scopes, WHOLE]])
