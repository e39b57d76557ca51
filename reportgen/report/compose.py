"""The sections, in order."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from reportgen.charts.theme import HALF
from reportgen.config import Config
from reportgen.messages import quote, suggest
from reportgen.report.blocks import Block, Figure, Pair, Section, Text
from reportgen.report.report import Report
from reportgen.report.sections import (
    appendix,
    calibration,
    comparison,
    criteria,
    data,
    folds,
    groups,
    over_time,
    own_metrics,
    reference_models,
    samples,
)
from reportgen.report.task import Blocks

# Every task's sections. A config may list one that its task lacks, so that configs can share a base.
SECTIONS = (
    "criteria",
    "data",
    "samples",
    "comparison",
    "own_metrics",
    "use_cases",
    "thresholds",
    "prevalence",
    "ranking",
    "classes",
    "errors",
    "calibration",
    "decision_curve",
    "groups",
    "folds",
    "over_time",
    "reference_models",
    "appendix",
)
PAGE_ONE = "summary"  # always there, but a config may list it or put a note under it

_SHARED: dict[str, Blocks] = {
    "criteria": criteria.blocks,
    "data": data.blocks,
    "samples": samples.blocks,
    "comparison": comparison.blocks,
    "own_metrics": own_metrics.blocks,
    "calibration": calibration.blocks,
    "groups": groups.blocks,
    "folds": folds.blocks,
    "over_time": over_time.blocks,
    "reference_models": reference_models.blocks,
    "appendix": appendix.blocks,
}


def check_sections(config: Config) -> None:
    """Refuses a config that lists a section, or gives a note for one, that no task has."""
    known = [PAGE_ONE, *SECTIONS]

    def check(name: str, key: tuple[str | int, ...]) -> None:
        if name not in known:
            raise config.origin.fault(key, f"no section {quote(name)}. {suggest(name, known)}")

    for index, name in enumerate(config.output.sections or ()):
        check(name, ("output", "sections", index))
    for name in config.output.notes:
        check(name, ("output", "notes", name))


def compose(report: Report) -> Iterator[Section]:
    """The sections that the config wants and that have something to say."""
    output = report.evaluation.config.output
    builders = {**_SHARED, **report.task.sections}
    wanted = SECTIONS if output.sections is None else output.sections
    for name in dict.fromkeys([PAGE_ONE, *wanted]):
        blocks: list[Block] = []
        if name in output.notes:
            blocks.append(Text(output.notes[name], style="note"))
        if name in builders:
            blocks += _in_pairs(builders[name](report))
        if blocks:
            title = report.say(f"sections.{name}", scores=report.evaluation.model.facts.has_scores)
            yield Section(id="note" if name == PAGE_ONE else name, title=title, blocks=blocks)


def _in_pairs(blocks: Iterable[Block]) -> Iterator[Block]:
    """Half-width figures go two to a row."""
    for half_width, run in groupby(blocks, key=_is_half_width):
        neighbours = list(run)
        while half_width and len(neighbours) >= 2:
            yield Pair(left=[neighbours.pop(0)], right=[neighbours.pop(0)])
        yield from neighbours


def _is_half_width(block: Block) -> bool:
    return isinstance(block, Figure) and [chart.width for chart in block.charts] == [HALF]
