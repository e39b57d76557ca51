"""From a config to a report: check it, read the data, evaluate, and review."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TypeAlias

from reportgen.config import Config
from reportgen.dataset import Dataset, Facts, open_dataset
from reportgen.dataset.rows import Predictions, Rows, Truth
from reportgen.dataset.task import TaskData
from reportgen.errors import ReportgenError
from reportgen.evaluation.checks import check_classes, check_metrics
from reportgen.evaluation.evaluation import Evaluation, evaluate
from reportgen.metrics.registry import BUILT_IN
from reportgen.record.history import History, read_history
from reportgen.render.images import logo_url
from reportgen.report.compose import check_sections
from reportgen.report.report import Report
from reportgen.report.sentences import load_sentences
from reportgen.review import review
from reportgen.review.checks import check_fail_on, check_gate_thresholds, check_still_probabilities
from reportgen.tasks.registry import TASKS

Progress: TypeAlias = Callable[[int, int | None], None]  # takes the rows read so far, and their total


def analyze(
    config: Config,
    table: object = None,
    progress: Progress | None = None,
    *,
    accept: bool = False,
    history_through: str | None = None,
) -> Report:
    """`table` stands in for the config's data. With `history_through`, later entries are left unread."""
    task, created = TASKS[config.task], _now()
    history = _check_config(config, accept=accept, history_through=history_through)
    with _checked_dataset(config, task.data, history, table, progress) as dataset:
        evaluation = evaluate(config, dataset, history, task.evaluator)
    return Report(evaluation, review(evaluation, task.review, accepted=accept), created, task.report)


def check(config: Config, progress: Progress | None = None) -> Facts:
    """Raise what `analyze` would, short of computing the estimates."""
    with _checked_dataset(config, TASKS[config.task].data, _check_config(config), None, progress) as dataset:
        return dataset.facts


def measure(config: Config, table: object = None, progress: Progress | None = None) -> Evaluation:
    """The estimates alone: no history is read, and no gate is checked or judged."""
    task = TASKS[config.task]
    with open_dataset(config, task.data, table, progress) as dataset:
        return evaluate(config, dataset, History(), task.evaluator)


def _check_config(config: Config, *, accept: bool = False, history_through: str | None = None) -> History:
    """A fault that shows without the data should not wait for a billion rows."""
    task = TASKS[config.task]
    check_metrics(config, task.evaluator)
    check_fail_on(config, task.review.rules)
    check_sections(config)
    logo_url(config)
    load_sentences(config)
    if accept and config.history is None:
        raise config.origin.fault(
            ("history",), "is needed to accept a run. Add a folder, as in `history: history/`."
        )
    return read_history(config, BUILT_IN, through=history_through, accept=accept)


@contextmanager
def _checked_dataset(
    config: Config,
    task: TaskData[Truth, Predictions],
    history: History,
    table: object,
    progress: Progress | None,
) -> Iterator[Dataset[Rows[Truth, Predictions]]]:
    with open_dataset(config, task, table, progress, kept_cuts=history.kept_cuts()) as dataset:
        check_still_probabilities(config, dataset.facts, history, BUILT_IN)
        check_classes(config, dataset.facts)
        check_gate_thresholds(config, dataset.facts, BUILT_IN)
        yield dataset


def _now() -> datetime:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC).replace(microsecond=0)
    except (ValueError, OverflowError, OSError):
        raise ReportgenError(
            f'SOURCE_DATE_EPOCH is "{epoch}". Give whole seconds since 1970, or unset it.'
        ) from None
