"""Page one: enough to decide on. It takes what fits on one page, and the later sections have the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from reportgen.record.estimates import Estimate
from reportgen.report import page_room
from reportgen.report.blocks import PageOne, Remark, Table, Tile
from reportgen.report.notation import date
from reportgen.report.report import Report
from reportgen.report.sections import criteria
from reportgen.report.verdict import VerdictText, word_verdict

_Item = TypeVar("_Item")

_MOST_FAILURES = 3
_MOST_FINDINGS = 5
_MOST_NOTES = 2
_MOST_TABLE_ROWS = 5
_LONGEST_UNIT_IN_LARGE_TYPE = 8
_NOTES_IN_THE_VERDICT = ("beats_baseline",)


def page_one(report: Report) -> PageOne:
    verdict = word_verdict(report)
    page = _fitted(report, _in_full(report, verdict))
    return replace(page, other_answers=verdict.other_answers(page.findings))


def further_findings(report: Report) -> list[Remark]:
    """Those that page one leaves to the appendix."""
    shown = page_one(report).findings
    return [remark for remark in report.remarks if remark not in shown]


def _in_full(report: Report, verdict: VerdictText) -> PageOne:
    """Page one, if paper had no end."""
    evaluation, say, gates = report.evaluation, report.say, criteria.criteria(report)
    headline = report.estimates_of(evaluation.model, evaluation.model.headline)
    table = report.task.page_one_table(report)
    return PageOne(
        title=report.title,
        subtitle=_subtitle(report),
        verdict=_pass_or_fail(report),
        tally=say("summary.tally", statuses=[gate.status for gate in gates]) if gates else "",
        failures=criteria.outcomes(report, gates),
        lead=[" ".join(verdict.sentences)],
        tiles=[_tile(report, estimate) for estimate in headline],
        tiles_note=_tiles_note(report, headline),
        findings=[r for r in report.remarks if r.is_grave or r.code not in _NOTES_IN_THE_VERDICT],
        other_answers=verdict.other_answers(report.remarks[:1]),
        tables=[table] if table else [],
    )


def _subtitle(report: Report) -> list[str]:
    evaluation, config, say = report.evaluation, report.evaluation.config, report.say
    return [
        say("summary.task", classes=evaluation.facts.classes, truth=config.truth),
        say("summary.model", model=evaluation.model.name, version=config.about.version),
        say("summary.rows", rows=evaluation.facts.rows),
        date(report.created),
    ]


def _pass_or_fail(report: Report) -> str | None:
    """None where nothing was required of the model."""
    if not report.review.passed:
        return "FAIL"
    return "PASS" if report.review.gates or report.review.fail_on else None


def _tile(report: Report, estimate: Estimate) -> Tile:
    say = report.say
    label, value = say.label(estimate), say.value_with_unit(estimate)
    unit = say.unit(estimate.metric).strip()
    if len(unit) > _LONGEST_UNIT_IN_LARGE_TYPE:
        label, value = f"{label} ({unit})", say.value(estimate)
    context = say("summary.tile", figure=estimate, metric=report.evaluation.metrics[estimate.metric])
    return Tile(label=label, value=value, interval=say.marked_interval(estimate), context=context)


def _tiles_note(report: Report, headline: Sequence[Estimate]) -> str:
    with_intervals = [estimate for estimate in headline if estimate.lower is not None]
    note = report.say(
        "summary.tiles",
        cluster=report.evaluation.facts.cluster,
        over_time=bool(getattr(report.evaluation.facts, "block_days", None)),
        any_holds=any(not estimate.caution for estimate in with_intervals),
        picked=[estimate for estimate in headline if estimate.corrected is not None],
    )
    return f"{note} {report.caution_note(headline)}".strip()


class _Room:
    """The height that is left on the page."""

    def __init__(self, points: float) -> None:
        self._points = points

    def take(self, items: Sequence[_Item], heights: Iterable[float], *, at_least: int = 0) -> list[_Item]:
        """The first items, for as long as they fit."""
        taken: list[_Item] = []
        for item, height in zip(items, heights, strict=True):
            if height > self._points and len(taken) >= at_least:
                break
            taken.append(item)
            self._points -= height
        return taken


def _fitted(report: Report, page: PageOne) -> PageOne:
    """The page with the failures, findings and rows that it has room for.

    With no later section to hold the rest, every failure and grave finding stays, even on a second page.
    """
    say, output = report.say, report.evaluation.config.output
    room = _Room(page_room.PAGE_HEIGHT[output.paper] - _fixed_height(page, has_logo=bool(output.logo)))
    grave = [remark for remark in page.findings if remark.is_grave]
    notes = [remark for remark in page.findings if not remark.is_grave]
    rows = [row for table in page.tables for row in table.rows]
    if say.has_section("criteria"):
        page = replace(page, failures=page.failures[:_MOST_FAILURES])
    if say.has_section("appendix"):
        grave = grave[:_MOST_FINDINGS]

    # In the order of their claim to the room. The first row has its place already.
    first_finding = room.take(grave[:1], map(page_room.finding, grave[:1]), at_least=1)
    failures = room.take(
        page.failures,
        map(page_room.FAILURE.height, page.failures),
        at_least=1 if say.has_section("criteria") else len(page.failures),
    )
    findings = first_finding + room.take(
        grave[1:],
        map(page_room.finding, grave[1:]),
        at_least=0 if say.has_section("appendix") else len(grave),
    )
    later_rows = rows[1:_MOST_TABLE_ROWS]
    later_rows = room.take(later_rows, (page_room.table_row(row[0]) for row in later_rows))
    if findings == grave:
        notes = notes[: min(_MOST_NOTES, max(0, _MOST_FINDINGS - len(findings)))]
        findings += room.take(notes, map(page_room.finding, notes))

    left_out = [remark for remark in report.remarks if remark not in findings]
    findings_note = say(
        "summary.more_findings",
        more=len(left_out),
        grave=sum(remark.is_grave for remark in left_out),
        any_grave=bool(grave),
    )
    return replace(
        page,
        failures=failures,
        findings=findings,
        findings_note=findings_note,
        tables=[_first_rows(report, table, 1 + len(later_rows)) for table in page.tables],
    )


def _fixed_height(page: PageOne, *, has_logo: bool) -> float:
    """Of what the page shows however full it is."""
    subtitle = [" · ".join(page.subtitle[:2]), " · ".join(page.subtitle[2:])]
    one_line = page_room.SMALL.height("A note on what is left out.")
    height = page_room.header(page.title, subtitle, has_logo=has_logo)
    if page.verdict:
        height += page_room.BANNER
    height += sum(map(page_room.VERDICT.height, page.lead))
    height += page_room.headline(page.tiles, page.tiles_note)
    height += page_room.HEADING + page_room.BODY.height(page.other_answers) + one_line
    for table in page.tables:
        height += page_room.HEADING + page_room.TABLE_HEAD + page_room.table_row(table.rows[0][0])
        height += page_room.SMALL.height(table.note) + one_line
    return height


def _first_rows(report: Report, table: Table, count: int) -> Table:
    left_out = len(table.rows) - count
    if not left_out:
        return table
    note = f"{table.note} {report.say('use_cases.more', more=left_out)}".strip()
    return replace(table, rows=table.rows[:count], note=note)
