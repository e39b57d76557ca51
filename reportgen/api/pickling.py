"""A finished report as bytes that another process can write and chart.

A metric's formulas stay behind, and so does a function of the caller's: it may be a lambda, hold their data,
or come from a module that the other process lacks. Nothing after the evaluation calls either.
"""

import io
import pickle
from dataclasses import fields
from functools import partial
from typing import Any, NoReturn

from reportgen.metrics import Metric
from reportgen.report.report import Report
from reportgen.tasks.registry import task_named


def pickled(report: Report) -> bytes:
    content = io.BytesIO()
    _Pickler(content).dump((report.evaluation, report.review, report.created, report.errors))
    return content.getvalue()


def unpickled(content: bytes) -> Report:
    evaluation, review, created, errors = pickle.loads(content)
    return Report(evaluation, review, created, task_named(evaluation.config.task).report, errors=errors)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if not isinstance(value, Metric):
            return NotImplemented
        traits = {field.name: getattr(value, field.name) for field in fields(value)}
        formulas = [name for name, trait in traits.items() if callable(trait) and not isinstance(trait, type)]
        traits.update(dict.fromkeys(formulas, _left_behind))
        return partial(Metric, **traits), ()


def _left_behind(*_: object) -> NoReturn:
    raise RuntimeError("A result that was pickled has its estimates, but not the means to compute more.")
