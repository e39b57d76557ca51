"""summary.md: page one, for a pull request."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from reportgen.formatting import visible

if TYPE_CHECKING:
    from reportgen.render.document import Document

FILE = "summary.md"
_MARKUP = re.compile(r"[\\`*_\[\]<>|~$#&!]")
_INSIDE_A_LINK = re.compile(r"(?<=@)|(?<=:)(?=//)|(?<=www)(?=\.)")
_WORD_JOINER = "\u2060"  # invisible, and ends what would be taken for a link or a mention


def render(document: "Document") -> dict[str, bytes]:
    text = document.fill("summary.md.j2", finalize=_escaped)
    return {FILE: f"{text}\n".encode()}


def of_error(title: str, message: str, failures: Sequence[str]) -> bytes:
    """Written without a template, since the user's own may be what failed."""
    paragraphs = [f"## {_escaped(title)}", f"**ERROR**: {_escaped(message)}"]
    paragraphs += [f"**FAIL**: {_escaped(failure)}" for failure in failures]
    return ("\n\n".join(paragraphs) + "\n").encode()


def _escaped(value: object) -> str:
    """Users' text must not become a link, a mention, markup or a table's edge."""
    one_line = re.sub(r"\s+", " ", visible(str(value)))
    return _INSIDE_A_LINK.sub(_WORD_JOINER, _MARKUP.sub(r"\\\g<0>", one_line))
