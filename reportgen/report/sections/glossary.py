"""What each metric and term means, for those that the report mentions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass

from reportgen.metrics import Metric
from reportgen.metrics.stability import psi
from reportgen.report.blocks import Cell, Table
from reportgen.report.report import Report

# The fields of blocks and charts that hold no words for a reader.
_UNREAD = frozenset(("name", "id", "code", "about", "section", "anchor", "style", "trace"))


def table(report: Report, shown: Sequence[object]) -> Table:
    """`shown` holds the rest of the report: page one, sections or blocks."""
    say, text = report.say, "\n".join(_texts_in(shown)).casefold()
    metrics = [metric for metric in _measured(report) if _mentions(text, say.metric_name(metric.name))]
    terms = [name for name in say.entries_in("glossary") if _mentions(text, say(f"glossary.{name}"))]
    entries = [(metric.name, say.metric_label(metric.name), *say.definition(metric)) for metric in metrics]
    entries += [
        (name, say(f"glossary.{name}"), say.if_worded(f"formulas.{name}"), say(f"meanings.{name}"))
        for name in terms
    ]
    entries.sort(key=lambda entry: entry[1].casefold())
    has_confusion_counts = any(metric.needs_threshold for metric in metrics)
    return Table(
        caption="",
        columns=[say("appendix.term"), say("appendix.formula"), say("appendix.meaning")],
        rows=[
            [Cell(label, anchor=f"glossary-{name}"), Cell(formula), Cell(meaning)]
            for name, label, formula, meaning in entries
        ],
        text_columns=3,
        note=say("appendix.counts") if has_confusion_counts else "",
    )


def _measured(report: Report) -> list[Metric]:
    """The metrics that this run has figures for. Another's name would be a plain word, as "bias" can be."""
    evaluation = report.evaluation
    names = [estimate.metric for estimate in evaluation.estimates]
    names += [gate.metric for gate in report.review.gates]
    return [evaluation.metrics[name] for name in dict.fromkeys([*names, psi.name])]


def _mentions(text: str, label: str) -> bool:
    word = label.casefold()
    return word in text and re.search(rf"(?<!\w){re.escape(word)}s?(?!\w)", text) is not None


def _texts_in(part: object) -> Iterator[str]:
    if isinstance(part, str):
        yield part
    elif isinstance(part, Mapping):
        yield from _texts_in(list(part.values()))
    elif isinstance(part, list | tuple):
        for item in part:
            yield from _texts_in(item)
    elif is_dataclass(part):
        for field in fields(part):
            yield from _texts_in(getattr(part, field.name)) if field.name not in _UNREAD else ()
