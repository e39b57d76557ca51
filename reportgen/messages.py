"""Pieces of messages that show what the user typed, without its secrets."""

import difflib
import re
from collections.abc import Iterable

from reportgen.redaction import redact

_LONGEST_VALUE = 80


def without_secrets(text: str) -> str:
    """Redacts each URL within prose or SQL, and keeps the words around it."""
    if re.match(r"[\w+]+://|\$\{", text):  # all of it may be a location, with a space in its password
        return redact(text)
    return re.sub(r"[^\s'\"]+", lambda word: redact(word[0]), text) if "://" in text else text


def quote(text: str) -> str:
    """Short, on one line, and harmless to a terminal."""
    safe = without_secrets(text)  # before cutting: half a URL may no longer look like one
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in safe[:_LONGEST_VALUE])
    return f'"{shown}{"…" * (len(safe) > _LONGEST_VALUE)}"'


def listing(items: Iterable[str], most: int = 12) -> str:
    every = list(items)
    return ", ".join(every[:most]) + f" and {len(every) - most:,} more" * (len(every) > most)


def closest(typed: str, choices: Iterable[str]) -> str:
    """As in `Did you mean "female"?`, or nothing."""
    folded = {name.casefold()[:_LONGEST_VALUE]: name for name in choices}
    nearest = difflib.get_close_matches(typed.casefold()[:_LONGEST_VALUE], folded, n=1)
    return f"Did you mean {quote(folded[nearest[0]])}?" if nearest else ""


def suggest(typed: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or else lists them."""
    names = list(choices)
    return closest(typed, names) or f"Choose from {listing(map(quote, names))}."
