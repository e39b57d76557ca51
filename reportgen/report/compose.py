"""The sections, in order."""

from collections.abc import Callable, Iterator

from reportgen.config import Config
from reportgen.config.wording import quote, suggest
from reportgen.report.blocks import Block, Section, Text
from reportgen.report.sections import (
    appendix,
    calibration,
    classes,
    comparison,
    criteria,
    data,
    decision_curve,
    errors,
    folds,
    groups,
    over_time,
    ranking,
    reference_models,
    thresholds,
    use_cases,
)
from reportgen.report.story import Story, in_pairs

SECTIONS: dict[str, tuple[str, Callable[[Story], Iterator[Block]]]] = {
    "criteria": ("Criteria", criteria.blocks),
    "data": ("Data and baseline", data.blocks),
    "comparison": ("Comparison", comparison.blocks),
    "thresholds": ("Thresholds", thresholds.blocks),
    "use_cases": ("Use cases", use_cases.blocks),
    "ranking": ("Ranking", ranking.blocks),
    "classes": ("Classes", classes.blocks),
    "errors": ("Errors", errors.blocks),
    "calibration": ("Calibration", calibration.blocks),
    "decision_curve": ("Decision curve", decision_curve.blocks),
    "groups": ("Groups", groups.blocks),
    "folds": ("Folds", folds.blocks),
    "over_time": ("Over time", over_time.blocks),
    "reference_models": ("Reference models", reference_models.blocks),
    "appendix": ("Appendix", appendix.blocks),
}
PAGE_ONE = "summary"  # always there, but a config may list it or put a note under it


def check_sections(config: Config) -> None:
    output, names = config.output, [PAGE_ONE, *SECTIONS]
    named: list[tuple[str, str | int, str]] = [
        ("sections", index, name) for index, name in enumerate(output.sections or ())
    ]
    for key, place, name in [*named, *(("notes", name, name) for name in output.notes)]:
        if name not in names:
            raise config.origin.fault(
                ("output", key, place), f"no section {quote(name)}. {suggest(name, names)}"
            )


def compose(story: Story) -> list[Section]:
    output = story.evaluation.config.output
    sections = []
    for name in dict.fromkeys(SECTIONS if output.sections is None else output.sections):
        if name != PAGE_ONE:
            title, build = SECTIONS[name]
            note = [Text(output.notes[name], "note")] if name in output.notes else []
            if blocks := [*note, *in_pairs(build(story))]:
                sections.append(Section(name, title, blocks))
    if PAGE_ONE in output.notes:
        sections.insert(0, Section("note", "Author's note", [Text(output.notes[PAGE_ONE], "note")]))
    return sections
