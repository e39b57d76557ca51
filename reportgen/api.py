"""The Python interface."""

import os
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen import delivery, pipeline
from reportgen.config import load_config
from reportgen.render.exports import CURVE_COLUMNS, curve_records
from reportgen.render.page import Page
from reportgen.render.pdf import in_this_process
from reportgen.report.report import Report
from reportgen.report.results import results

if TYPE_CHECKING:
    import pandas as pd


class Result:
    """An evaluation. In a notebook it shows as the report."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._archived = False

    @property
    def passed(self) -> bool:
        """Whether no gate failed."""
        return self._report.review.passed

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        return results(self._report)

    @cached_property
    def metrics(self) -> "pd.DataFrame":
        return _frame(self.to_dict()["metrics"])

    @cached_property
    def comparisons(self) -> "pd.DataFrame":
        return _frame(self.to_dict()["comparisons"])

    @cached_property
    def findings(self) -> "pd.DataFrame":
        return _frame(self.to_dict()["findings"])

    @cached_property
    def curves(self) -> "pd.DataFrame":
        return _frame(list(curve_records(self._report.evaluation)), list(CURVE_COLUMNS))

    def __repr__(self) -> str:
        rows = self._report.evaluation.facts.rows.used
        return f"<reportgen.Result {self._report.title!r}: {rows:,} rows, passed={self.passed}>"

    def _repr_html_(self) -> str:
        # In a frame, so that the report's styles and the notebook's keep apart.
        page, style = escape(Page(self._report).html()), "width:100%;height:48rem;border:0"
        return f'<iframe srcdoc="{page}" title="Evaluation report" style="{style}"></iframe>'


def _frame(records: list[dict[str, Any]], columns: list[str] | None = None) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(records, columns=columns)


def evaluate(config: str | os.PathLike[str] | Mapping[str, Any], data: object = None) -> Result:
    """Evaluate a config file or dict. `data`, a path or a table, replaces its own."""
    if isinstance(data, str | os.PathLike):
        return Result(pipeline.analyze(load_config(config, data=os.fspath(data))))
    return Result(pipeline.analyze(load_config(config), data))


def write(
    result: Result, out: str | os.PathLike[str] | None = None, formats: Iterable[str] | None = None
) -> list[Path]:
    """Write the report, by default where and as its config says, and return the paths written."""
    report = result._report
    config = report.evaluation.config
    chosen = (
        config.output.formats if formats is None else [formats] if isinstance(formats, str) else list(formats)
    )
    delivery.check_formats(chosen, "formats")
    folder = delivery.output_folder(config) if out is None else Path(out).expanduser()
    delivered = delivery.deliver(report, folder, chosen, in_this_process, keep_history=not result._archived)
    result._archived = True
    for warning in delivered.warnings:
        warnings.warn(warning, stacklevel=2)
    if delivered.no_pdf:
        raise delivered.no_pdf
    return list(delivered.published.written)
