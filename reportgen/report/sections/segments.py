"""The weak segments that a search of the features has found."""

from collections.abc import Iterator, Sequence

from reportgen.report.blocks import Block, Table, Text
from reportgen.report.conditions import in_words
from reportgen.report.report import Report, Row
from reportgen.review.answers.groups import SegmentVerdict


def blocks(report: Report) -> Iterator[Block]:
    search, say = report.evaluation.segments, report.say
    if search is None:
        return
    verdicts = report.review.groups.segments
    yield Text(
        say(
            "segments.conclusion",
            search=search,
            verdicts=verdicts,
            clustered=report.evaluation.clusters is not None,
        )
    )
    for verdict in verdicts:
        evidence = say("segments.evidence", found=verdict)
        yield Text(f"{evidence} {say('segments.remedy', found=verdict)}", lead=f"{_name(report, verdict)}.")
    if verdicts:
        yield _table(report, verdicts)
    if not search.too_few:
        yield Text(say("segments.method", search=search), style="small")


def _name(report: Report, verdict: SegmentVerdict) -> str:
    return report.say("segments.name", segment=verdict.segment)


def _table(report: Report, verdicts: Sequence[SegmentVerdict]) -> Table:
    say, search = report.say, report.evaluation.segments
    rows: list[Row] = []
    for verdict in verdicts:
        segment, fault = verdict.segment, verdict.segment.fault
        rows.append(
            [
                in_words(say, segment),
                say(
                    "segments.measure",
                    heading=report.heading(fault.there),
                    label=fault.label,
                    loss=fault.loss if fault.kind == "rival" else None,
                ),
                fault.there,
                fault.elsewhere,
                say.number(fault.tested_rows, "count"),
                say.number(segment.rows, "count"),
                say.number(segment.share, "percent"),
                say.number(segment.share_of_errors, "percent"),
            ]
        )
    names = ("segment", "measure", "there", "elsewhere", "tested", "rows", "share", "share_of_errors")
    columns = [say(f"segment_columns.{name}") for name in names]
    note = say(
        "segments.table_note",
        search=search,
        several=len(verdicts) > 1,
        by_class=bool(report.evaluation.facts.classes),
    )
    return report.estimate_table(say("segments.table"), columns, rows, text_columns=2, note=note)
