"""Cross-validation: each fold, and their mean."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen import formatting
from reportgen.evaluation.groups import folds_of
from reportgen.report.answers import groups as answer
from reportgen.report.blocks import Block, Text
from reportgen.report.report import Report, Row
from reportgen.report.sections import groups
from reportgen.report.sections.cells import labels

_MOST_FOLDS = 20


def blocks(report: Report) -> Iterator[Block]:
    say = report.say
    for found in report.review.groups.of_kind("folds"):
        grouping = found.grouping
        scopes = groups.shown(report, found, most=_MOST_FOLDS)
        conclusion = (
            answer.fault(report, found) if found.verdict == "weak" else say("folds.alike", found=found)
        )
        meaning = say("folds.meaning", folds=len(folds_of(grouping)), column=" × ".join(grouping.columns))
        yield Text(f"{conclusion} {meaning}")
        if rows := list(_means(report)):
            columns = labels(report, "metric", "mean_of_folds", "standard_error", "pooled", "folds")
            yield report.estimate_table(say("tables.fold_means"), columns, rows)
        yield from groups.figure(report, scopes, name="folds")
        caption = say("tables.folds", shown=len(scopes), total=len(grouping.groups))
        yield groups.table(report, scopes, caption=caption, heading=say("labels.fold"))


def _means(report: Report) -> Iterator[Row]:
    model = report.evaluation.model
    means = {mean.key: mean for mean in report.evaluation.fold_means if mean.model == model.name}
    for pooled in report.estimates_of(
        model, dict.fromkeys(map(model.as_shown, [*model.headline, *model.watched]))
    ):
        if mean := means.get(pooled.key):
            style = report.metric(pooled).style
            yield [
                report.heading(pooled),
                report.say.value(replace(pooled, value=mean.mean)),
                report.say.number(mean.std_err, style),
                report.say.value(pooled),
                formatting.count(mean.folds),
            ]
