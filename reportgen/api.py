"""The Python interface.

The stages are imported on first use, so that a worker can load matplotlib meanwhile.
"""

import os
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.errors import ReportgenError
from reportgen.messages import quote, suggest
from reportgen.publish.destination import Destination, local_path, output_folder
from reportgen.publish.manifest import Owner
from reportgen.render import csv, html, workers

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from reportgen.render.document import Document
    from reportgen.report.report import Report
    from reportgen.verification import Verification


class Result:
    """An evaluation, as `evaluate` returns it. In a notebook it shows as the report.

    Example:
        >>> result = reportgen.evaluate("churn.yaml")
        >>> result.metrics.query("metric == 'roc_auc'")[["model", "value", "lower", "upper"]]
        >>> result.chart("roc").savefig("roc.png")
    """

    def __init__(self, report: "Report", owner: Owner | None = None) -> None:
        self._report = report
        self._owner = owner or Owner()
        self._archived = False

    @property
    def passed(self) -> bool:
        """Whether no gate failed. It is true where there are no gates."""
        return self._report.review.passed

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json, as a new dict of plain values.

        Example:
            >>> [gate["status"] for gate in result.to_dict()["gates"]]
            ['pass', 'fail']
        """
        return self._new_document().results

    @cached_property
    def metrics(self) -> "pd.DataFrame":
        """A row for each model, metric, threshold, class, average and group, with its value and interval."""
        return _frame(self.to_dict()["metrics"])

    @cached_property
    def comparisons(self) -> "pd.DataFrame":
        """A row for each difference from another model or an earlier run, with its interval and test."""
        return _frame(self.to_dict()["comparisons"])

    @cached_property
    def findings(self) -> "pd.DataFrame":
        """A row for each finding, with its code, severity and text."""
        return _frame(self.to_dict()["findings"])

    @cached_property
    def curves(self) -> "pd.DataFrame":
        """A row for each point of each curve, as in curves.csv."""
        return _frame(list(csv.curve_rows(self._document)), columns=list(csv.CURVE_COLUMNS))

    @property
    def charts(self) -> list[str]:
        """The names of the report's charts, in the order of its pages. `chart` takes any of them."""
        return list(self._document.charts)

    def chart(self, name: str) -> "Figure":
        """Draws one of the report's charts, to restyle or to save.

        Your matplotlib settings do not affect it, and are not changed.

        Args:
            name: One of `charts`, such as "roc" or "calibration".

        Returns:
            A new matplotlib Figure, which pyplot does not manage.

        Raises:
            ReportgenError: This report has no chart of that name.

        Example:
            >>> figure = result.chart("roc")
            >>> figure.axes[0].set_title("Churn model, June")
            >>> figure.savefig("roc.png", bbox_inches="tight")
        """
        charts = self._document.charts
        if name not in charts:
            fix = suggest(str(name), charts) if charts else "Its `output.sections` show none."
            raise ReportgenError(f"This report has no chart {quote(str(name))}. {fix}")
        return workers.DRAWERS.submit(workers.draw_figure, charts[name], self._report.theme).result()

    def __repr__(self) -> str:
        rows = self._report.evaluation.facts.rows.used
        return f"<reportgen.Result {self._report.title!r}: {rows:,} rows, passed={self.passed}>"

    def _repr_html_(self) -> str:
        # In a frame, so that the report's styles and the notebook's keep apart.
        page, style = escape(html.page(self._new_document())), "width:100%;height:48rem;border:0"
        return f'<iframe srcdoc="{page}" title="Evaluation report" style="{style}"></iframe>'

    @cached_property
    def _document(self) -> "Document":
        """Only read, never rendered."""
        return self._new_document()

    def _new_document(self) -> "Document":
        from reportgen.render.document import Document

        return Document(self._report)


def evaluate(
    config: str | os.PathLike[str] | Mapping[str, Any], data: object = None, *, accept: bool = False
) -> Result:
    """Evaluates the models that a config describes. Nothing is written.

    Args:
        config: The path of a YAML config, or a dict with the same keys.
        data: Predictions to use in place of the config's `data`: a path or URL, or a pandas, Polars or
            Arrow table, which is left as it was.
        accept: Whether later runs are held to this one, once it is written, even if it fails.

    Returns:
        The result. A gate that fails raises nothing: see `Result.passed`.

    Raises:
        ReportgenError: The config or data is wrong, or a server or library is not there.

    Example:
        >>> config = {
        ...     "task": "binary",
        ...     "truth": "churned",
        ...     "labels": {"positive": "yes"},
        ...     "models": [{"score": "probability"}],
        ...     "gates": [{"metric": "roc_auc", "at_least": 0.8}],
        ... }
        >>> reportgen.evaluate(config, data=predictions).passed
        True
    """
    workers.load_ahead()
    from reportgen.config import load_config

    if isinstance(data, str | os.PathLike):
        settings, table = load_config(config, data=os.fspath(data)), None
    else:
        settings, table = load_config(config), data
    owner = Owner() if isinstance(config, Mapping) else Owner.of(Path(config).expanduser())

    from reportgen import pipeline

    return Result(pipeline.analyze(settings, table, accept=accept), owner)


def write(
    result: Result, out: str | os.PathLike[str] | None = None, formats: Iterable[str] | None = None
) -> list[Path]:
    """Writes a result's report and, the first time, its entry in the config's `history`.

    Args:
        result: What `evaluate` returned.
        out: A local folder. By default, the config's `output.dir`.
        formats: Any of "html", "pdf", "md", "junit" and "figures". By default, the config's
            `output.formats`. results.json, metrics.csv and curves.csv are always written.

    Returns:
        The paths of the files written.

    Raises:
        ReportgenError: An argument or template is wrong, or a disk or library is not there. junit.xml and
            summary.md then report the error, and the exception's notes say what else the folder holds.

    Example:
        >>> reportgen.write(result, "reports/june", formats=["pdf", "junit"])[0]
        PosixPath('reports/june/report.pdf')
    """
    from reportgen.delivery import deliver

    document = result._new_document()
    if formats is None:
        formats = document.config.output.formats
    destination = Destination(
        folder=output_folder(document.config) if out is None else local_path(out, "out"),
        owner=result._owner,
        formats=[formats] if isinstance(formats, str) else list(formats),
    )
    delivered = deliver(document, destination, keep_history=not result._archived)
    if delivered.archived:
        result._archived = True
    if delivered.errors:
        error = delivered.errors[-1]
        for note in delivered.notes:
            error.add_note(note)
        raise error
    for note in delivered.notes:
        warnings.warn(note, stacklevel=2)
    return list(delivered.written)


def verify(
    config: str | os.PathLike[str] | Mapping[str, Any],
    results: str | os.PathLike[str] | Mapping[str, Any],
    data: object = None,
) -> "Verification":
    """Computes stored results again, and says how they differ. Writes nothing.

    Args:
        config: The config that they were made with, as a path or a dict.
        results: The path of a results.json, or its content.
        data: A path or a table, in place of the data that the results name. A report that was made from a
            table needs that table.

    Returns:
        A `Verification`, which is true when they match. `differences` and `notes` say the rest.

    Example:
        >>> check = reportgen.verify("model.yaml", "out/results.json", data=frame)
        >>> assert check, check.differences
    """
    from reportgen.verification import verify_results

    if isinstance(data, str | os.PathLike):
        return verify_results(config, results, path=os.fspath(data))
    return verify_results(config, results, table=data)


def _frame(rows: list[Any], columns: list[str] | None = None) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows, columns=columns)
