"""Every file of a run, in memory."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import yaml

from reportgen.errors import UnavailableError
from reportgen.report import exports
from reportgen.report.page import Page
from reportgen.report.pdf import Job, Printed
from reportgen.report.story import Story


@dataclass(frozen=True)
class Rendered:
    files: dict[str, bytes]
    warnings: tuple[str, ...] = ()
    no_pdf: UnavailableError | None = None  # then the HTML stands in for it


def render(
    story: Story, results: Mapping[str, Any], formats: Collection[str], print_pdf: Callable[[Job], Printed]
) -> Rendered:
    records = {"results.json": exports.results_json(results)}
    files: dict[str, bytes] = {}
    page = Page(story) if set(formats) - {"junit"} else None
    printed = no_pdf = None
    if page and "pdf" in formats:
        config = yaml.safe_dump(results["provenance"]["config"], sort_keys=False, allow_unicode=True).encode()
        try:
            printed = print_pdf(
                Job(page.html(printed=True), {**records, "config.yaml": config}, story.created)
            )
            files["report.pdf"] = printed.pdf
        except UnavailableError as error:
            no_pdf = error
    if page and ("html" in formats or no_pdf):
        files = {"report.html": page.html().encode(), **files}
    if page and "md" in formats:
        files["summary.md"] = page.markdown().encode()
    if "junit" in formats:
        files["junit.xml"] = exports.junit_xml(story)
    records["metrics.csv"] = exports.table_csv(list(results["metrics"][0]), results["metrics"])
    records["curves.csv"] = exports.table_csv(
        exports.CURVE_COLUMNS, list(exports.curve_records(story.evaluation))
    )
    figures = page.figures() if page and "figures" in formats else {}
    return Rendered({**files, **records, **figures}, printed.warnings if printed else (), no_pdf)
