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
from reportgen.errors import ReportgenError
from reportgen.publish.destination import Destination, local_path, output_folder
from reportgen.publish.failures import old_outputs_note, publish_error, reason
from reportgen.publish.manifest import Owner
from reportgen.render import html as page
from reportgen.render.document import Document
from reportgen.render.csv import CURVE_COLUMNS, curve_records
from reportgen.render.printing import in_this_process
from reportgen.report.report import Report
from reportgen.report.results import results

if TYPE_CHECKING:
    import pandas as pd


class Result:
    """An evaluation. In a notebook it shows as the report."""

    def __init__(self, report: Report, owner: Owner | None = None) -> None:
        self._report = report
        self._document = Document(report)
        self._owner = owner or Owner()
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
        source, style = escape(page.html(self._document)), "width:100%;height:48rem;border:0"
        return f'<iframe srcdoc="{source}" title="Evaluation report" style="{style}"></iframe>'


def _frame(records: list[dict[str, Any]], columns: list[str] | None = None) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(records, columns=columns)


def evaluate(config: str | os.PathLike[str] | Mapping[str, Any], data: object = None) -> Result:
    """Evaluate a config file or dict. `data`, a path or a table, replaces its own."""
    if isinstance(data, str | os.PathLike):
        settings, table = load_config(config, data=os.fspath(data)), None
    else:
        settings, table = load_config(config), data
    owner = Owner() if isinstance(config, Mapping) else Owner.of(Path(config).expanduser())
    return Result(pipeline.analyze(settings, table), owner)


def write(
    result: Result, out: str | os.PathLike[str] | None = None, formats: Iterable[str] | None = None
) -> list[Path]:
    """Write the report, by default where and as its config says, and return the paths written."""
    document, config = result._document, result._document.config
    if formats is None:
        formats = config.output.formats
    chosen = [formats] if isinstance(formats, str) else list(formats)
    folder = output_folder(config) if out is None else local_path(out, "out")
    destination = Destination(folder=folder, owner=result._owner, formats=chosen)
    try:
        delivery.check_formats(chosen, "formats")
    except ReportgenError as error:
        notes = [*publish_error(destination, document.title, reason(error)), *old_outputs_note(destination)]
        raise _with_notes(error, notes) from None

    delivered = delivery.deliver(document, destination, in_this_process, keep_history=not result._archived)
    result._archived |= delivered.archived
    if delivered.errors:
        raise _with_notes(delivered.errors[-1], delivered.notes)
    for note in delivered.notes:
        warnings.warn(note, stacklevel=2)
    return list(delivered.written)


def _with_notes(error: BaseException, notes: Iterable[str]) -> BaseException:
    for note in notes:
        error.add_note(note)
    return error
