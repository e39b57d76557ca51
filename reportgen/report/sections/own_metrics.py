"""A team's own metrics: their values, against the rival models, and in each group."""

from collections.abc import Iterator, Sequence

from reportgen.dataset.rows import Grouping
from reportgen.evaluation.functions import replicates_for
from reportgen.evaluation.own import own_keys
from reportgen.record.estimates import WHOLE, Estimate, Scope
from reportgen.report.blocks import Block, Cell, Table, Text
from reportgen.report.report import Content, Report, Row
from reportgen.report.sections.cells import all_rows, difference, group_name, labels

_MOST_COLUMNS = 4  # of metrics, in a table of groups
_MOST_GROUPS = 24


def blocks(report: Report) -> Iterator[Block]:
    evaluation, config, model = report.evaluation, report.evaluation.config, report.evaluation.model
    if not config.metrics:
        return
    keys = own_keys(model, evaluation.estimates, config)
    shown = report.estimates_of(model, map(model.as_shown, keys))
    lacking = [
        evaluation.metrics[name] for name in config.metrics if name not in {key.metric for key in keys}
    ]
    yield Text(report.say("own_metrics.opening", figures=shown, lacking=lacking, model=model.name))
    if not shown:
        return
    yield _values(report, shown)
    if rows := list(_differences(report, report.estimates_of(model, keys))):
        searched = any(one.corrected is not None for one in shown)
        columns = labels(report, "metric", "against", "this_model", "the_other", "difference", "adjusted_p")
        caption = report.say("own_metrics.differences", model=model.name, searched=searched)
        yield report.estimate_table(caption, columns, rows, text_columns=2)
    by_group = [whole for whole in shown if report.metric(whole).by_group != "never"]
    for grouping in [*evaluation.groupings("slice"), *evaluation.groupings("time")]:
        for first in range(0, len(by_group), _MOST_COLUMNS):
            yield _by_group(report, grouping, by_group[first : first + _MOST_COLUMNS])


def _values(report: Report, estimates: Sequence[Estimate]) -> Table:
    evaluation = report.evaluation
    columns = [*labels(report, "metric", "better"), report.say("tables.estimate")]
    rows: list[list[Content]] = [
        [
            Cell(report.heading(one), detail=report.metric(one).formula),
            report.say("own_metrics.better", metric=report.metric(one)),
            one,
        ]
        for one in estimates
    ]
    if any(one.corrected is not None for one in estimates):
        columns.append(report.say("own_metrics.corrected"))
        for row, one in zip(rows, estimates, strict=True):
            row.append(None if one.corrected is None else report.say.rounded_like(one.corrected, one))
    has_function = any(report.metric(one).calls_python for one in estimates)
    note = report.say(
        "own_metrics.note",
        without_interval=[one for one in estimates if one.caution and one.lower is None],
        totals=[one for one in estimates if report.metric(one).is_total],
        replicates=replicates_for(evaluation.config, WHOLE, evaluation.facts.rows.used)
        if has_function
        else 0,
    )
    return report.estimate_table(report.say("own_metrics.values"), columns, rows, text_columns=2, note=note)


def _differences(report: Report, estimates: Sequence[Estimate]) -> Iterator[Row]:
    """Each model is at its own headline threshold."""
    evaluation = report.evaluation
    made = {
        (one.key, one.versus, one.versus_threshold): one
        for one in reversed(evaluation.comparisons)
        if one.model == evaluation.model.name and one.scope == WHOLE
    }
    for ours in estimates:
        for rival in evaluation.models[1:]:
            keys = [
                key
                for key in own_keys(rival, evaluation.estimates, evaluation.config)
                if key.metric == ours.metric
            ]
            for theirs in report.estimates_of(rival, keys):
                if found := made.get((ours.key, rival.name, theirs.threshold)):
                    heading = report.paired_heading(ours, theirs, difference=True)
                    yield [
                        heading,
                        report.say.model(rival.name),
                        ours,
                        theirs,
                        difference(report, found, report.metric(ours)),
                        report.say.p_value(found.p_adjusted),
                    ]


def _by_group(report: Report, grouping: Grouping, wholes: Sequence[Estimate]) -> Table:
    evaluation = report.evaluation
    every = [Scope(grouping.name, group) for group in grouping.groups]
    given = [scope for scope in every if scope not in evaluation.withheld]
    largest = sorted(given, key=lambda scope: -evaluation.sizes[scope].rows)[:_MOST_GROUPS]
    scopes = given[-_MOST_GROUPS:] if grouping.kind == "time" else [one for one in given if one in largest]
    rows: list[Row] = []
    for scope in scopes:
        estimates = [evaluation.estimates.get(whole.model, whole.key, scope) for whole in wholes]
        few = [one for one in estimates if one and evaluation.too_few(one)]
        remark = report.say("groups.remark", worse=[], biased=[], few=few, all_few=len(few) == len(estimates))
        rows.append([Cell(group_name(report, scope), detail=remark), *estimates])
    rows.append([all_rows(report), *wholes])
    caption = report.say(
        "own_metrics.by_group", slice=grouping.name, kind=grouping.kind, shown=len(scopes), total=len(every)
    )
    return report.estimate_table(
        caption, [report.say.column(grouping.name), *map(report.heading, wholes)], rows
    )
