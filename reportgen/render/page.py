"""The composed report as HTML, Markdown and separate figures."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from reportgen.formatting import shortened, visible
from reportgen.render.columns import fit_columns
from reportgen.render.images import data_url, logo_url
from reportgen.report import templating
from reportgen.report.blocks import Block, Figure, Pair
from reportgen.report.compose import compose
from reportgen.report.page_one import page_one
from reportgen.report.report import Report
from reportgen.report.sections import criteria


def _as_typed(value: Any) -> Any:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _markdown(text: str) -> str:
    """Users' text must not become a link, a mention, markup or a table's edge."""
    text = re.sub(r"[\\`*_\[\]<>|~$#&!]", r"\\\g<0>", " ".join(visible(text).split()))
    return re.sub(r"(?<=@)|(?<=:)(?=//)|(?<=www)(?=\.)", "\u2060", text)


class Page:
    def __init__(self, report: Report) -> None:
        self._config = config = report.evaluation.config
        self._sections = compose(report)
        filters: dict[str, Any] = {
            "svg_url": lambda svg: Markup(data_url(svg.encode(), "image/svg+xml")),
            "shortened": shortened,
            "fit_columns": fit_columns,
        }
        self._jinja = templating.environment(config, filters, autoescape=True, finalize=_as_typed)
        self._context = {
            "summary": page_one(report),
            "sections": self._sections,
            "criteria": [row for table in criteria.blocks(report) for row in table.rows],
            "logo": logo_url(config),
            "accent": config.output.accent,
            "paper": config.output.paper,
            "created": f"{report.created:%Y-%m-%dT%H:%M:%SZ}",
        }

    def html(self, printed: bool = False) -> str:
        """The printed page leaves out what only a screen can use."""
        numbers = {"figure": count(1), "table": count(1)}
        with templating.user_faults(self._config):
            return self._jinja.get_template("page.html.j2").render(
                self._context, printed=printed, next_number=lambda kind: next(numbers[kind])
            )

    def markdown(self) -> str:
        jinja = templating.environment(self._config, {}, finalize=lambda value: _markdown(str(value)))
        with templating.user_faults(self._config):
            return jinja.get_template("summary.md.j2").render(self._context) + "\n"

    def figures(self) -> dict[str, bytes]:
        seen: Counter[str] = Counter()
        files = {}
        for figure in _figures([block for section in self._sections for block in section.blocks]):
            for chart in figure.charts:
                seen[figure.name] += 1
                suffix = f"-{seen[figure.name]}" * (seen[figure.name] > 1)
                files[f"figures/{figure.name}{suffix}.svg"] = chart.encode()
        return files


def _figures(blocks: Sequence[Block]) -> Iterator[Figure]:
    for block in blocks:
        if isinstance(block, Pair):
            yield from _figures([*block.left, *block.right])
        elif isinstance(block, Figure):
            yield block


def index_html(runs: Sequence[dict[str, str]]) -> str:
    source = templating.own_text("index.html.j2")
    return (
        Environment(autoescape=True, finalize=_as_typed, trim_blocks=True)
        .from_string(source)
        .render(runs=runs)
    )
