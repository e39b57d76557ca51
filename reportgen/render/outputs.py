"""Every file of a run, in memory."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import yaml

from reportgen.errors import UnavailableError
from reportgen.render import exports
from reportgen.render.page import Page
from reportgen.render.pdf import Job, StartPdf
from reportgen.report.report import Report


@dataclass(frozen=True)
class Rendered:
    files: dict[str, bytes]
    warnings: tuple[str, ...] = ()
    no_pdf: UnavailableError | None = None  # then the HTML stands in for it


def render(
    report: Report, results: Mapping[str, Any], formats: Collection[str], start_pdf: StartPdf
) -> Rendered:
    record = {"results.json": exports.results_json(results)}
    page = Page(report) if set(formats) - {"junit"} else None
    printing = None
    if page and "pdf" in formats:
        config = yaml.safe_dump(results["provenance"]["config"], sort_keys=False, allow_unicode=True).encode()
        printing = start_pdf(Job(page.html(printed=True), {**record, "config.yaml": config}, report.created))
    files = {"report.html": page.html().encode()} if page and {"html", "pdf"} & set(formats) else {}
    others = {"summary.md": page.markdown().encode()} if page and "md" in formats else {}
    others |= {"junit.xml": exports.junit_xml(report)} if "junit" in formats else {}
    others |= record | {
        "metrics.csv": exports.table_csv(list(results["metrics"][0]), results["metrics"]),
        "curves.csv": exports.table_csv(
            exports.CURVE_COLUMNS, list(exports.curve_records(report.evaluation))
        ),
    }
    others |= page.figures() if page and "figures" in formats else {}
    if printing is None:
        return Rendered(files | others)
    try:
        printed = printing()
    except UnavailableError as error:
        return Rendered(files | others, no_pdf=error)
    return Rendered(
        (files if "html" in formats else {}) | {"report.pdf": printed.pdf} | others, printed.warnings
    )
