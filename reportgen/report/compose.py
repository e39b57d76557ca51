"""The sections, in order."""

from reportgen.config import Config
from reportgen.messages import quote, suggest
from reportgen.report.blocks import Section, Text
from reportgen.report.report import Report, in_pairs
from reportgen.report.sections import (
    appendix,
    calibration,
    comparison,
    criteria,
    data,
    folds,
    groups,
    over_time,
    reference_models,
)
from reportgen.report.task import TaskReport
from reportgen.tasks.binary.sections import decision_curve, ranking, thresholds, use_cases
from reportgen.tasks.multiclass.sections import classes
from reportgen.tasks.regression.sections import errors

_IN_ORDER = (
    criteria,
    data,
    comparison,
    thresholds,
    use_cases,
    ranking,
    classes,
    errors,
    calibration,
    decision_curve,
    groups,
    folds,
    over_time,
    reference_models,
    appendix,
)
SECTIONS = {module.__name__.rpartition(".")[2]: module.blocks for module in _IN_ORDER}
PAGE_ONE = "summary"  # always there, but a config may list it or put a note under it


def check_sections(config: Config, task: TaskReport) -> None:
    output, names = config.output, [PAGE_ONE, *SECTIONS]
    named: list[tuple[str, str | int, str]] = [
        ("sections", index, name) for index, name in enumerate(output.sections or ())
    ]
    for key, place, name in [*named, *(("notes", name, name) for name in output.notes)]:
        if name not in names:
            raise config.origin.fault(
                ("output", key, place), f"no section {quote(name)}. {suggest(name, names)}"
            )


def compose(report: Report) -> list[Section]:
    output, scores = report.evaluation.config.output, report.evaluation.model.facts.has_scores
    sections = []
    for name in dict.fromkeys([PAGE_ONE, *(SECTIONS if output.sections is None else output.sections)]):
        note = [Text(output.notes[name], "note")] if name in output.notes else []
        if blocks := [*note, *in_pairs(SECTIONS[name](report) if name in SECTIONS else ())]:
            title = report.say(f"sections.{name}", scores=scores)
            sections.append(Section("note" if name == PAGE_ONE else name, title, blocks))
    return sections
