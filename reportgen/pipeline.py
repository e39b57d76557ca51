"""The stages, in order: config, read, summarize, evaluate, review, compose, render, publish."""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeAlias, get_args

from reportgen.config import Config, Format
from reportgen.dataset import Facts, open_dataset
from reportgen.errors import ReportgenError, UnavailableError
from reportgen.evaluation.checks import check_classes, check_metrics
from reportgen.evaluation.evaluation import evaluate
from reportgen.messages import quote, suggest
from reportgen.publish import Published, archive, publish
from reportgen.record.history import History, read_history
from reportgen.render.outputs import render
from reportgen.render.page import logo_url
from reportgen.render.pdf import StartPdf
from reportgen.report.compose import check_sections
from reportgen.report.report import Report
from reportgen.report.results import results
from reportgen.report.templating import user_text
from reportgen.review import review

Progress: TypeAlias = Callable[[int, int | None], None]


def _before_reading(config: Config, history_through: str | None = None) -> History:
    """A fault in the config should not wait for a billion rows."""
    check_metrics(config)
    check_sections(config)
    logo_url(config)
    user_text(config, "page.html.j2")
    return read_history(config, history_through)


def check(config: Config, progress: Progress | None = None) -> Facts:
    _before_reading(config)
    with open_dataset(config, progress=progress) as dataset:
        check_classes(config, dataset.facts)
        return dataset.facts


def analyze(
    config: Config, table: object = None, progress: Progress | None = None, history_through: str | None = None
) -> Report:
    created, history = _now(), _before_reading(config, history_through)
    with open_dataset(config, table, progress) as dataset:
        check_classes(config, dataset.facts)
        evaluation = evaluate(config, dataset, history)
    return Report(evaluation, review(evaluation), created)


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


def _now() -> datetime:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC).replace(microsecond=0)
    except (ValueError, OverflowError, OSError):
        raise ReportgenError(
            f'SOURCE_DATE_EPOCH is "{epoch}". Give whole seconds since 1970, or unset it.'
        ) from None
