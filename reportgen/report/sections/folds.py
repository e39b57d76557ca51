"""Cross-validation: each fold, and their mean."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen import formatting
from reportgen.metrics import METRICS
from reportgen.record.estimates import Scope
from reportgen.report.blocks import Block, Cell, Table, Text
from reportgen.report.report import Report
from reportgen.report.sections import groups

_MOST_FOLDS = 20


def blocks(report: Report) -> Iterator[Block]:
    evaluation, model, say = report.evaluation, report.evaluation.model, report.say
    for grouping in evaluation.groupings("folds"):
        scopes = [Scope(grouping.name, group) for group in grouping.groups[:_MOST_FOLDS]]
        means = {mean.key: mean for mean in evaluation.fold_means if mean.model == model.name}
        rows = []
        for pooled in report.estimates_of(model, dict.fromkeys([*model.headline, *model.watched])):
            if mean := means.get(pooled.key):
                texts = [
                    formatting.number(n, METRICS[pooled.metric].style)
                    for n in (mean.mean, mean.std_err, pooled.value)
                ]
                rows.append(
                    [Cell(text) for text in (report.heading(pooled), *texts, formatting.count(mean.folds))]
                )
        yield Text(say("folds.meaning", folds=len(grouping.groups), column=grouping.name))
        if rows:
            yield Table(
                say("tables.fold_means"),
                ["Metric", "Mean of folds", "Standard error", "Pooled", "Folds"],
                rows,
            )
        yield replace(groups.figure(report, scopes), name="folds")
        yield groups.table(
            report, say("tables.folds", shown=len(scopes), total=len(grouping.groups)), "Fold", scopes
        )
