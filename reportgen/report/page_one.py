"""Page one: enough to decide on. Fixed caps keep it to one page, and the later sections have the rest."""

from collections.abc import Sequence

from reportgen.record.estimates import Estimate
from reportgen.report.blocks import PageOne, Remark, Table, Tile
from reportgen.report.lead import against_rivals
from reportgen.report.notation import date
from reportgen.report.report import Report
from reportgen.report.sections import criteria

_MOST_FAILURES = 3
_MOST_FINDINGS = 5
_MOST_TABLE_ROWS = 5
_LONGEST_UNIT_IN_LARGE_TYPE = 8
_FINDINGS_BEFORE_TABLE = 2  # these keep their place though they are only notes
# The page has room for this many items of about three lines, in the widest font, beside its title and tiles.
# An item is the verdict, a failed criterion, a paragraph of the lead, a finding, the table's head, or a row.
_MOST_ITEMS = {"A4": 11, "Letter": 10}


def page_one(report: Report) -> PageOne:
    evaluation, say, gates = report.evaluation, report.say, criteria.criteria(report)
    verdict, failures, lead = _verdict(report), _failures(report, gates), _lead(report)

    room = _MOST_ITEMS[evaluation.config.output.paper] - len(failures) - len(lead)
    if verdict:
        room -= 1
    table = _table(report, room)
    if table:
        room -= 1 + len(table.rows)
    findings = _findings(report, room)
    left_out = len(report.remarks) - len(findings)

    headline = report.estimates_of(evaluation.model, evaluation.model.headline)
    at_picked_threshold = [estimate for estimate in headline if estimate.corrected is not None]
    return PageOne(
        title=report.title,
        subtitle=_subtitle(report),
        verdict=verdict,
        tally=say("summary.tally", statuses=[gate.status for gate in gates]) if gates else "",
        failures=failures,
        lead=lead,
        tiles=[_tile(report, estimate) for estimate in headline],
        tiles_note=say("summary.tiles", cluster=evaluation.facts.cluster, picked=at_picked_threshold),
        findings=findings,
        findings_note=say("summary.more_findings", more=left_out) if left_out else "",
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


def _verdict(report: Report) -> str | None:
    """PASS or FAIL, where anything was required of the model."""
    if not report.review.passed:
        return "FAIL"
    return "PASS" if report.review.gates or report.review.fail_on else None


def _failures(report: Report, gates: list[criteria.Criterion]) -> list[str]:
    """The first few criteria that were not wholly met, or all of them where no later section lists them."""
    outcomes = criteria.outcomes(report, gates)
    return outcomes[:_MOST_FAILURES] if report.say.has_section("criteria") else outcomes


def _lead(report: Report) -> list[str]:
    useless = report.review.skill.outcome == "no_better"
    against_baseline = report.task.lead(report, useless)
    if useless:
        against_baseline = f"{report.say('summary.no_better')} {against_baseline}"
    return [paragraph for paragraph in (against_rivals(report), against_baseline) if paragraph]


def _tile(report: Report, estimate: Estimate) -> Tile:
    say = report.say
    label, value = say.label(estimate), say.value_with_unit(estimate)
    unit = say.unit(estimate.metric).strip()
    if len(unit) > _LONGEST_UNIT_IN_LARGE_TYPE:
        label, value = f"{label} ({unit})", say.value(estimate)
    context = say("summary.tile", figure=estimate, metric=report.evaluation.metrics[estimate.metric])
    return Tile(label=label, value=value, interval=say.interval(estimate), context=context)


def _table(report: Report, room: int) -> Table | None:
    """The task's table, in the room that the grave findings leave."""
    findings_first = max(_count_grave(report.remarks), _FINDINGS_BEFORE_TABLE)
    room -= min(findings_first, len(report.remarks), _MOST_FINDINGS)
    most_rows = min(room - 1, _MOST_TABLE_ROWS)
    return report.task.page_one_table(report, most_rows) if most_rows > 0 else None


def _findings(report: Report, room: int) -> Sequence[Remark]:
    """The gravest findings. With no appendix for the rest, every grave one stays, even on a second page."""
    shown = max(1, min(room, _MOST_FINDINGS))
    if not report.say.has_section("appendix"):
        shown = max(shown, _count_grave(report.remarks))
    return report.remarks[:shown]


def _count_grave(remarks: Sequence[Remark]) -> int:
    return sum(remark.severity != "info" for remark in remarks)
