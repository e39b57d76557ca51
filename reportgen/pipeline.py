"""The stages, in order: config, read, summarize, evaluate, review, compose, render, publish."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from typing import TypeAlias

from reportgen.config import Config
from reportgen.dataset import Facts, open_dataset
from reportgen.errors import ReportgenError
from reportgen.evaluation.checks import check_classes, check_metrics
from reportgen.evaluation.evaluation import evaluate
from reportgen.record.history import History, read_history
from reportgen.render.images import logo_url
from reportgen.report.compose import check_sections
from reportgen.report.report import Report
from reportgen.report.templating import user_text
from reportgen.review import review
from reportgen.tasks.registry import TASKS

Progress: TypeAlias = Callable[[int, int | None], None]


def _before_reading(config: Config, history_through: str | None = None) -> History:
    """A fault in the config should not wait for a billion rows."""
    task = TASKS[config.task]
    check_metrics(config, task.evaluator)
    check_sections(config, task.report)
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
        evaluation = evaluate(config, dataset, history, TASKS[config.task].evaluator)
    return Report(
        evaluation, review(evaluation, TASKS[config.task].review), created, TASKS[config.task].report
    )


def _now() -> datetime:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC).replace(microsecond=0)
    except (ValueError, OverflowError, OSError):
        raise ReportgenError(
            f'SOURCE_DATE_EPOCH is "{epoch}". Give whole seconds since 1970, or unset it.'
        ) from None
