"""Every file of a run, in memory."""

from collections.abc import Collection
from dataclasses import dataclass

import yaml

from reportgen.errors import UnavailableError
from reportgen.render import csv as exports, html as page, junit, markdown
from reportgen.render.document import Document
from reportgen.render.printing import Job, StartPdf


@dataclass(frozen=True)
class Rendered:
    files: dict[str, bytes]
    warnings: tuple[str, ...] = ()
    no_pdf: UnavailableError | None = None  # then the HTML stands in for it


def render(document: Document, formats: Collection[str], start_pdf: StartPdf) -> Rendered:
    report, results = document.report, document.results
    record = {"results.json": exports.results_json(results)}
    printing = None
    if "pdf" in formats:
        config = yaml.safe_dump(results["provenance"]["config"], sort_keys=False, allow_unicode=True).encode()
        printing = start_pdf(
            Job(page.html(document, printed=True), {**record, "config.yaml": config}, report.created)
        )
    files = {"report.html": page.html(document).encode()} if {"html", "pdf"} & set(formats) else {}
    others = markdown.render(document) if "md" in formats else {}
    others |= junit.render(document) if "junit" in formats else {}
    others |= record | {
        "metrics.csv": exports.table_csv(list(results["metrics"][0]), results["metrics"]),
        "curves.csv": exports.table_csv(
            exports.CURVE_COLUMNS, list(exports.curve_records(report.evaluation))
        ),
    }
    others |= page.figures(document) if "figures" in formats else {}
    if printing is None:
        return Rendered(files | others)
    try:
        printed = printing()
    except UnavailableError as error:
        return Rendered(files | others, no_pdf=error)
    return Rendered(
        (files if "html" in formats else {}) | {"report.pdf": printed.pdf} | others, printed.warnings
    )
