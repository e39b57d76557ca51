"""All the findings, the methods, the glossary, the provenance and the sign-off."""

from collections.abc import Iterator

from reportgen.formatting import shortened
from reportgen.metrics import METRICS
from reportgen.report.blocks import Block, Cell, Facts, Heading, Remarks, SignOff, Table, Text
from reportgen.report.page_one import page_one
from reportgen.report.provenance import provenance
from reportgen.report.report import Report

_SHOWN_FOR_CLASSES = {"null_error_rate", "precision", "recall", "f1", "roc_auc", "tp", "fp", "fn", "tn"}


def blocks(report: Report) -> Iterator[Block]:
    config, say = report.evaluation.config, report.say
    if further := report.remarks[len(page_one(report).findings) :]:
        yield Heading("Further findings")
        yield Remarks(further)
    yield Heading("Methods")
    yield from (Text(text, "small") for text in _methods(report) if text)
    yield Heading("Glossary")
    yield _glossary(report)
    yield Heading("Provenance")
    record = provenance(report)
    items = [("Data", f"{source.name}, SHA-256 {source.sha256}") for source in record.data]
    query = record.config.get("data", {}).get("query")
    items += [("Query", shortened(" ".join(query.split()), 400))] if query else []
    columns = [
        (m.name, [*filter(None, (m.score, *m.scores.values(), m.prediction, m.fit))]) for m in config.models
    ]
    items.append(("Columns", say("appendix.columns", truth=config.truth, models=columns)))
    items.append(
        (
            "Config",
            say(
                "appendix.config",
                name=record.config_name,
                sha256=record.config_sha256,
                overrides=record.overrides,
            ),
        )
    )
    items.append(
        ("Run", say("appendix.run", created=report.created, seed=config.seed, versions=record.versions))
    )
    yield Facts([*items, ("Record", say("appendix.record"))])
    if config.about.reviewers:
        yield SignOff(config.about.reviewers)


def _methods(report: Report) -> Iterator[str]:
    evaluation, config, say = report.evaluation, report.evaluation.config, report.say
    model, facts = evaluation.model.facts, evaluation.facts
    yield say(
        "appendix.intervals", replicates=config.intervals.replicates, cluster=facts.cluster, model=model
    )
    yield say(
        "appendix.tests",
        replicates=config.intervals.replicates,
        cluster=facts.cluster,
        model=model,
        rivals=len(evaluation.models) - 1,
        groups=bool(evaluation.group_tests),
        searched=any(choice.searched for choice in evaluation.choices),
        runs=bool(evaluation.history.runs or evaluation.history.pinned),
    )
    if evaluation.bounded:
        whole = (e for e in evaluation.estimates if (e.model, e.slice, e.label) == (model.name, None, None))
        yield say("appendix.bounded", figures=[figure for figure in whole if figure.error_bound])
    yield say(
        "appendix.not_assessed",
        model=model,
        slices=bool(evaluation.groupings("slice")),
        dated=bool(config.time or config.history),
    )


def _glossary(report: Report) -> Table:
    evaluation = report.evaluation
    figures = [
        e for e in evaluation.estimates if e.slice is None and e.model in (None, evaluation.model.name)
    ]
    shown = [e.metric for e in figures if not (e.label or e.average) or e.metric in _SHOWN_FOR_CLASSES]
    names = [*(name for name in shown if name != "excluded_rate"), *(g.metric for g in report.review.gates)]
    metrics = [METRICS[name] for name in dict.fromkeys(names)]
    rows = [[Cell(m.label), Cell(m.formula), Cell(m.meaning)] for m in metrics if m.style != "count"]
    note = report.say("appendix.counts") if "tp" in names else ""
    return Table("", ["Metric", "Formula", "Meaning"], rows, 3, note)
