"""The findings that page one has no room for, the methods, the glossary, the provenance and the sign-off."""

from collections.abc import Iterator

from reportgen.config import Model
from reportgen.formatting import shortened
from reportgen.record.estimates import WHOLE
from reportgen.report.blocks import Block, Cell, Facts, Heading, Remarks, SignOff, Table, Text
from reportgen.report.page_one import further_findings
from reportgen.report.report import Report
from reportgen.report.results import provenance

_LONGEST_QUERY = 400


def blocks(report: Report) -> Iterator[Block]:
    if further := further_findings(report):
        yield Heading("Further findings")
        yield Remarks(further)
    yield Heading("Methods")
    for paragraph in _methods(report):
        if paragraph:
            yield Text(paragraph, style="small")
    yield Heading("Glossary")
    yield _glossary(report)
    yield Heading("Provenance")
    yield Facts(list(_provenance(report)))
    if reviewers := report.evaluation.config.about.reviewers:
        yield SignOff(reviewers)


def _methods(report: Report) -> Iterator[str]:
    evaluation, config, say = report.evaluation, report.evaluation.config, report.say
    model, cluster, replicates = evaluation.model.facts, evaluation.facts.cluster, config.intervals.replicates
    # An own metric's section says why it has no interval.
    cautions = (e.caution for e in evaluation.estimates if e.scope == WHOLE and not report.metric(e).own)
    yield say(
        "appendix.intervals",
        opposite=[
            m.name for m in evaluation.facts.models if m.has_scores and m.sign != evaluation.model.facts.sign
        ],
        model=model,
        cluster=cluster,
        replicates=replicates,
        block_days=evaluation.facts.block_days,
        delong=config.intervals.auc == "delong",
        cautions=list(dict.fromkeys(filter(None, cautions))),
    )
    yield say(
        "appendix.tests",
        model=model,
        cluster=cluster,
        replicates=replicates,
        rivals=len(evaluation.models) - 1,
        groups=bool(evaluation.group_tests),
        searched=any(choice.searched for choice in evaluation.choices),
        runs=bool(
            evaluation.history.runs
            or any(reference.run for reference in evaluation.history.references.values())
        ),
    )
    if evaluation.bounded:
        overall = [e for e in evaluation.estimates if (e.model, e.slice, e.label) == (model.name, None, None)]
        yield say("appendix.bounded", figures=[estimate for estimate in overall if estimate.error_bound])
    yield say(
        "appendix.not_assessed",
        model=model,
        slices=bool(evaluation.groupings("slice")),
        dated=bool(config.time or config.history or config.samples),
    )


def _glossary(report: Report) -> Table:
    """The metrics that the report shows, then those that only a gate names."""
    evaluation = report.evaluation
    shown = []
    for estimate in evaluation.estimates:
        metric = evaluation.metrics[estimate.metric]
        is_ours = estimate.slice is None and estimate.model in (None, evaluation.model.name)
        is_by_class = bool(estimate.label or estimate.average)
        if is_ours and metric.in_glossary and (metric.shown_per_class or not is_by_class):
            shown.append(estimate.metric)
    gated = [gate.metric for gate in report.review.gates]
    metrics = [evaluation.metrics[name] for name in dict.fromkeys([*shown, *gated])]
    has_confusion_counts = any(metric.is_count and metric.needs_threshold for metric in metrics)
    return Table(
        caption="",
        columns=["Metric", "Formula", "Meaning"],
        rows=[[Cell(m.label), Cell(m.formula), Cell(m.meaning)] for m in metrics if not m.is_count],
        text_columns=3,
        note=report.say("appendix.counts") if has_confusion_counts else "",
    )


def _provenance(report: Report) -> Iterator[tuple[str, str]]:
    config, say, record = report.evaluation.config, report.say, provenance(report)
    for source in record.data:
        yield "Data", f"{source.name}, SHA-256 {source.sha256}"
    for part in (record.config, *record.config.get("samples", ())):
        if query := part.get("data", {}).get("query"):
            yield "Query", shortened(" ".join(query.split()), _LONGEST_QUERY)
    columns = [(model.name, _columns(model)) for model in config.models]
    yield "Columns", say("appendix.columns", truth=config.truth, models=columns)
    settings = say(
        "appendix.config", name=record.config_name, sha256=record.config_sha256, overrides=record.overrides
    )
    yield "Config", settings
    yield "Run", say("appendix.run", created=report.created, seed=config.seed, versions=record.versions)
    yield "Record", say("appendix.record")


def _columns(model: Model) -> list[str]:
    """What a model's predictions come from: its columns, or its formula."""
    scores = [model.scores] if isinstance(model.scores, str) else model.scores.values()
    return [name for name in (model.score, *scores, model.prediction, model.confidence, model.fit) if name]
