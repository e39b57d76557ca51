"""Each group's flagged and unflagged rates, against those of the slice's reference group."""

from collections.abc import Iterator, Sequence

from reportgen.evaluation.groups import unflagged
from reportgen.metrics.confusion import flagged_rate
from reportgen.record.estimates import Key, Scope
from reportgen.record.group_estimates import Gaps, RateRatio
from reportgen.report.blocks import Block, Cell, Table, Text
from reportgen.report.report import Report, Row
from reportgen.review.answers.groups import GroupingVerdict
from reportgen.review.groups import ratio_values

_MOST_GROUPS = 30


def blocks(report: Report, found: GroupingVerdict) -> Iterator[Block]:
    for gaps in found.gaps:
        if gaps.reference is None or not gaps.ratios:
            continue
        values = ratio_values(report.evaluation, gaps)
        if values["lowest"]:
            yield Text(report.say("findings.rates_against_reference", **values))
        yield _table(report, gaps, _shown(gaps, found.grouping.groups))


def _shown(gaps: Gaps, groups: Sequence[str]) -> list[str]:
    """All the groups that have rates or, where they are many, those of the lowest ratios, in order."""
    lowest_first = sorted(gaps.ratios, key=lambda ratio: (ratio.value is None, ratio.value))
    kept = list(dict.fromkeys([gaps.reference, *(ratio.group for ratio in lowest_first)]))[:_MOST_GROUPS]
    return [group for group in groups if group in kept]


def _table(report: Report, gaps: Gaps, groups: Sequence[str]) -> Table:
    ratios = {(ratio.group, ratio.rate): ratio for ratio in gaps.ratios}
    key = Key(flagged_rate.name, gaps.threshold)
    rows: list[Row] = []
    for group in groups:
        flagged = report.evaluation.estimates.get(gaps.model, key, Scope(gaps.slice, group))
        assert flagged
        name = report.say.group(group)
        if group == gaps.reference:
            rows.append(
                [
                    Cell(name, detail=report.say("labels.reference"), style="strong"),
                    flagged,
                    None,
                    unflagged(flagged),
                    None,
                ]
            )
            continue
        remark = report.say("labels.too_few") if report.evaluation.too_few(flagged) else ""
        of_flagged, of_unflagged = (_cell(report, ratios[group, rate]) for rate in ("flagged", "unflagged"))
        rows.append([Cell(name, detail=remark), flagged, of_flagged, unflagged(flagged), of_unflagged])
    total = 1 + len({ratio.group for ratio in gaps.ratios})
    return report.estimate_table(
        report.say(
            "tables.rate_ratios", shown=len(groups), total=total, **ratio_values(report.evaluation, gaps)
        ),
        report.say("groups.ratio_columns").split(" | "),
        rows,
        note=report.say("groups.ratio_note", undefined=any(ratio.value is None for ratio in gaps.ratios)),
    )


def _cell(report: Report, ratio: RateRatio) -> Cell:
    text, interval = report.say.ratio(ratio)
    detail = f"{interval}†" if interval and ratio.caution else interval
    return Cell(text, detail=detail, numbers=(ratio.value, ratio.lower, ratio.upper))
