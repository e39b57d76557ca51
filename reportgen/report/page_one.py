"""Page one: enough to decide on."""

import math
from collections.abc import Iterator
from dataclasses import replace

from reportgen.evaluation.details import BinaryDetail, RegressionDetail
from reportgen.metrics import METRICS
from reportgen.record.estimates import Estimate
from reportgen.report import wording
from reportgen.report.blocks import PageOne, Table, Tile
from reportgen.report.report import Report
from reportgen.report.sections import criteria
from reportgen.tasks.binary.operating_points import operating_points
from reportgen.tasks.binary.sections import use_cases

_MOST_FINDINGS = 5
_MOST_FAILURES = 3
_MOST_USE_CASES = 5
_PAGE_LINES = {"A4": 43, "Letter": 39}  # of body text, once the fixed parts are taken off


def page_one(report: Report) -> PageOne:
    evaluation, say, gates = report.evaluation, report.say, report.review.gates
    model, failed = evaluation.model, [gate for gate in gates if gate.status == "fail"]
    subtitle = [
        say("summary.task", classes=evaluation.facts.classes, truth=evaluation.config.truth),
        say("summary.model", model=model.name, version=evaluation.config.about.version),
        say("summary.rows", rows=evaluation.facts.rows),
        wording.date(report.created),
    ]
    summary = PageOne(
        report.title,
        subtitle,
        verdict=("PASS" if report.review.passed else "FAIL") if gates else None,
        tally=say("summary.tally", statuses=[gate.status for gate in gates]) if gates else "",
        failures=[criteria.failure(report, gate) for gate in failed[:_MOST_FAILURES]],
        lead=[*_against_rivals(report), _against_baseline(report)],
        tiles=[_tile(report, figure) for figure in report.estimates_of(model, model.headline)],
        tiles_note=say("summary.tiles", cluster=evaluation.facts.cluster, picked=_picked(report)),
        findings=report.remarks[:_MOST_FINDINGS],
        tables=list(use_cases.overview(report, _MOST_USE_CASES)),
    )
    while _lines(summary) > _PAGE_LINES[evaluation.config.output.paper] and (
        shorter := _shortened(report, summary)
    ):
        summary = shorter
    more = len(report.remarks) - len(summary.findings)
    return replace(summary, findings_note=say("summary.more_findings", more=more) if more else "")


def _picked(report: Report) -> list[Estimate]:
    """The headline figures that rest on a threshold picked on this data."""
    model = report.evaluation.model
    return [figure for figure in report.estimates_of(model, model.headline) if figure.corrected is not None]


def _against_baseline(report: Report) -> str:
    evaluation, model = report.evaluation, report.evaluation.model
    figure, verdict = report.review.skill.tested, report.review.skill.outcome
    opening = report.say("summary.no_better") + " " if verdict == "no_better" else ""
    if isinstance(model, RegressionDetail):
        return opening + report.say("summary.regression", rmse=figure, mae=evaluation.estimate("mae"))
    null = evaluation.estimate("null_error_rate")
    shares = report.review.class_shares
    values: dict[str, object] = {
        "null": null,
        "largest": max(shares, key=lambda label: shares[label]),
        "threshold": model.threshold,
    }
    if isinstance(model, BinaryDetail):
        point = operating_points(report.review).headline
        if 0 < shares[evaluation.facts.classes[1]] <= 0.1:
            return opening + report.say("summary.rare", point=point, **values)
        if model.choices:
            opening += report.say("summary.use_case", point=point, name=model.choices[0].name) + " "
            values["threshold"] = None
    total, right = figure.denominator or 0, figure.numerator or 0
    return opening + report.say(
        "summary.errors", wrong=total - right, total=total, accuracy=figure, told=bool(opening), **values
    )


def _against_rivals(report: Report) -> Iterator[str]:
    if deciding := report.review.deciding_contests:
        sign = 1 if METRICS[deciding[0].ours.metric].better == "higher" else -1
        strongest = min(deciding, key=lambda c: (c.outcome != "worse", sign * (c.comparison.difference or 0)))
        outcomes = [contest.outcome for contest in deciding]
        yield report.say("summary.rivals", contest=strongest, outcomes=outcomes)


def _tile(report: Report, figure: Estimate) -> Tile:
    shown = wording.value(figure) + report.say.unit(figure.metric) * (figure.value is not None)
    return Tile(
        report.say.label(figure),
        shown,
        wording.interval(figure),
        report.say("summary.tile", figure=figure, metric=report.evaluation.metrics[figure.metric]),
    )


def _lines(summary: PageOne) -> float:
    def wrapped(text: str, width: int) -> int:
        return math.ceil(sum(1 if character < "\u2e80" else 2 for character in text) / width)

    def height(table: Table) -> float:
        return 5 + sum(0.6 + max(2, *(wrapped(cell.text, 26) for cell in row)) * 0.85 for row in table.rows)

    return (
        2 * wrapped(summary.title, 42)
        + wrapped(" · ".join(summary.subtitle[:2]), 105)
        + (2.5 + sum(wrapped(text, 100) for text in summary.failures) if summary.verdict else 0)
        + sum(0.5 + 1.2 * wrapped(text, 88) for text in summary.lead)
        + sum(0.5 + wrapped(finding.text, 95) for finding in summary.findings)
        + sum(map(height, summary.tables))
    )


def _shortened(report: Report, summary: PageOne) -> PageOne | None:
    """With its least important line moved to the later pages."""
    cases = len(summary.tables[0].rows) if summary.tables else 0
    if len(summary.findings) > 2 and summary.findings[-1].severity == "info":
        return replace(summary, findings=summary.findings[:-1])
    if cases > 2 or (cases and len(summary.findings) <= 4):
        return replace(summary, tables=list(use_cases.overview(report, cases - 1)))
    return replace(summary, findings=summary.findings[:-1]) if len(summary.findings) > 1 else None
