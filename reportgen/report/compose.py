"""The sections, in order."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby

from reportgen.charts.theme import HALF
from reportgen.config import Config
from reportgen.report import author, outline
from reportgen.report.blocks import Block, Figure, Pair, Section, Text
from reportgen.report.report import Report
from reportgen.report.sections import (
    appendix,
    calibration,
    cohorts,
    comparison,
    criteria,
    data,
    drift,
    folds,
    groups,
    over_time,
    own_metrics,
    reference_models,
    samples,
    segments,
)
from reportgen.report.task import Blocks

_SHARED: dict[str, Blocks] = {
    "opinion": author.opinion_blocks,
    "actions": author.action_blocks,
    "criteria": criteria.blocks,
    "data": data.blocks,
    "features": cohorts.blocks,
    "samples": samples.blocks,
    "comparison": comparison.blocks,
    "own_metrics": own_metrics.blocks,
    "calibration": calibration.blocks,
    "segments": segments.blocks,
    "groups": groups.blocks,
    "folds": folds.blocks,
    "over_time": over_time.blocks,
    "drift": drift.blocks,
    "reference_models": reference_models.blocks,
}


def check_sections(config: Config) -> None:
    """Refuses a config that names a section which there is not, or whose own sections cannot be read."""
    outline.check_own_names(config)
    outline.section_order(config)
    outline.section_notes(config)
    _own_sections(config)


def compose(report: Report) -> Iterator[Section]:
    """The sections that the config wants and that have something to say."""
    config = report.evaluation.config
    order, notes, own = outline.section_order(config), outline.section_notes(config), _own_sections(config)

    def appendix_blocks(report: Report) -> Iterable[Block]:
        """Its glossary explains what the other sections mention."""
        others = [section(name) for name in order if name != "appendix" and name not in own]
        return appendix.blocks(report, others)

    builders: dict[str, Blocks] = {**_SHARED, **report.task.sections, "appendix": appendix_blocks}

    @cache
    def section(name: str) -> Section:
        blocks: list[Block] = [Text(notes[name], style="note")] if name in notes else []
        if name in own:
            return replace(own[name], blocks=[*blocks, *own[name].blocks])
        if name in builders:
            blocks += _in_pairs(builders[name](report))
        has_scores = report.evaluation.model.facts.has_scores
        title = report.say(f"sections.{name}", scores=has_scores) if blocks else ""
        return Section(id="note" if name == outline.PAGE_ONE else name, title=title, blocks=blocks)

    return (made for made in map(section, order) if made.blocks)


def _own_sections(config: Config) -> dict[str, Section]:
    if not config.output.own_sections:
        return {}
    from reportgen.report.own.files import own_blocks  # a plain report does not wait for the parser

    sections = zip(outline.own_ids(config), config.output.own_sections, own_blocks(config), strict=True)
    return {
        name: Section(id=name, title=own.title, blocks=blocks, is_own=True) for name, own, blocks in sections
    }


def _in_pairs(blocks: Iterable[Block]) -> Iterator[Block]:
    """Half-width figures go two to a row."""
    for half_width, run in groupby(blocks, key=_is_half_width):
        neighbours = list(run)
        while half_width and len(neighbours) >= 2:
            yield Pair(left=[neighbours.pop(0)], right=[neighbours.pop(0)])
        yield from neighbours


def _is_half_width(block: Block) -> bool:
    return isinstance(block, Figure) and [chart.width for chart in block.charts] == [HALF]
