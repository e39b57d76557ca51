"""The author's opinion and actions."""

from bisect import bisect_right
from collections.abc import Iterator

from reportgen.report import page_room
from reportgen.report.blocks import Block, Table
from reportgen.report.prose import Opinion, Paragraph, Span
from reportgen.report.report import Report

# These follow templates/author.css.
_OPINION = page_room.Setting(size=10, width=470)
_AROUND_OPINION = 38  # its label, padding and margin
_MOST_LINES = 5  # so that the verdict and the findings keep their room


def opinion(report: Report) -> Opinion | None:
    text = (report.evaluation.config.about.opinion or "").strip()
    if not text:
        return None
    lines = "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())
    opening = _opening(lines)
    return Opinion(
        label=report.say("author.opinion"),
        caveat=report.say("author.caveat", failed=not report.review.passed),
        text=text,
        opening=opening,
        continued="" if opening == lines else report.say("author.continued"),
    )


def opinion_height(shown: Opinion | None) -> float:
    """What it takes of page one, in points."""
    if shown is None:
        return 0
    return _AROUND_OPINION + _height(f"{shown.opening} {shown.continued}")


def _height(text: str) -> float:
    return sum(map(_OPINION.height, text.splitlines()))


def _opening(text: str) -> str:
    """The text, or as many of its words as page one has room for."""
    room = (_MOST_LINES + 0.5) * _OPINION.height("a line")
    if _height(text) <= room:
        return text
    fits = bisect_right(range(len(text)), room, key=lambda length: _height(text[:length])) - 1
    start = text[:fits]
    last_gap = max(start.rfind(" "), start.rfind("\n"))
    whole_words = start[:last_gap] if last_gap > fits / 2 else start  # some scripts have no spaces
    return f"{whole_words} …"


def opinion_blocks(report: Report) -> Iterator[Block]:
    """All of an opinion that page one has only the opening of."""
    shown = opinion(report)
    if shown and shown.continued:
        paragraphs = filter(None, map(str.strip, shown.text.split("\n\n")))
        yield from (Paragraph([Span(paragraph)]) for paragraph in paragraphs)


def action_blocks(report: Report) -> Iterator[Block]:
    if actions := report.evaluation.config.about.actions:
        columns = [report.say(f"author.{name}") for name in ("action", "owner", "due")]
        rows = [list(map(report.cell, (item.action, item.owner, item.due))) for item in actions]
        yield Table(caption=report.say("author.actions"), columns=columns, rows=rows, text_columns=3)
