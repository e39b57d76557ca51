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
    if "://" not in text:
        return text
    return re.sub(r"[^\s'\"]+", lambda word: redact(word[0]), text)


def quote(text: str) -> str:
    """Text in quotes: short, on one line, without secrets, and harmless to a terminal."""
    safe = without_secrets(text)  # before cutting: half a URL may no longer look like one
    if len(safe) > _LONGEST_VALUE:
        safe = safe[:_LONGEST_VALUE] + "…"
    shown = "".join(character if character.isprintable() else _escaped(character) for character in safe)
    return f'"{shown}"'


def _escaped(character: str) -> str:
    return character.encode("unicode_escape").decode()


def listing(items: Iterable[str], most: int = 12) -> str:
    """Items between commas, and a count of those beyond the first `most`."""
    every = list(items)
    shown = ", ".join(every[:most])
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


def closest(typed: str, choices: Iterable[str]) -> str:
    """A question that names the nearest choice, as in `Did you mean "female"?`, or nothing."""
    by_lower_case = {name.casefold()[:_LONGEST_VALUE]: name for name in choices}
    nearest = difflib.get_close_matches(typed.casefold()[:_LONGEST_VALUE], by_lower_case, n=1)
    return f"Did you mean {quote(by_lower_case[nearest[0]])}?" if nearest else ""


def suggest(typed: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or else lists them."""
    names = list(choices)
    return closest(typed, names) or f"Choose from {listing(map(quote, names))}."
