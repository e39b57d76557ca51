"""From a finished report to its files, in the output folder and the history."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from reportgen.config import Config, Format
from reportgen.errors import ReportgenError, UnavailableError
from reportgen.messages import quote, suggest
from reportgen.publish import Published, archive, publish
from reportgen.render.outputs import render
from reportgen.render.pdf import StartPdf
from reportgen.report.report import Report
from reportgen.report.results import results


@dataclass(frozen=True)
class Delivered:
    published: Published
    warnings: tuple[str, ...]
    no_pdf: UnavailableError | None


def deliver(
    report: Report,
    folder: Path,
    formats: Collection[str],
    start_pdf: StartPdf,
    keep_history: bool = True,
) -> Delivered:
    config = report.evaluation.config
    rendered = render(report, results(report), formats, start_pdf)
    published = publish(rendered.files, folder)
    if config.history and keep_history:
        archive(rendered.files, config.origin.path(("history",), config.history), report.created)
    kept = (
        f"{path} is from an earlier run, and stays because it was changed since." for path in published.kept
    )
    moved = (
        f"{old} was not as reportgen left it, so it is kept as {new.name}." for old, new in published.moved
    )
    return Delivered(published, (*rendered.warnings, *kept, *moved), rendered.no_pdf)


def check_formats(names: Iterable[str], asked_by: str) -> None:
    for name in names:
        if name not in get_args(Format):
            fix = suggest(str(name), get_args(Format))
            raise ReportgenError(f"{asked_by}: there is no format {quote(str(name))}. {fix}")


def output_folder(config: Config) -> Path:
    if config.output.dir:
        return config.origin.path(("output", "dir"), config.output.dir)
    return config.origin.place(()).folder / "output" / config.origin.name
