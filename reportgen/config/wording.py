"""Pieces of messages that show what the user typed, without its secrets."""

import difflib
import json
import re
from collections.abc import Iterable

from reportgen.config.secrets import redact

_LONGEST_VALUE = 80
_MOST_CHOICES = 12


def without_secrets(text: str) -> str:
    """Redacts each URL within prose or SQL, and keeps the words around it."""
    if re.match(r"[\w+]+://|\$\{", text):  # all of it may be a location, with a space in its password
        return redact(text)
    return re.sub(r"[^\s'\"]+", lambda word: redact(word[0]), text) if "://" in text else text


def quote(text: str) -> str:
    safe = without_secrets(text)  # before cutting: half a URL may no longer look like one
    return json.dumps(safe[:_LONGEST_VALUE] + "…" * (len(safe) > _LONGEST_VALUE), ensure_ascii=False)


def suggest(typed: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or else lists them."""
    names = list(choices)
    folded = {name.casefold()[:_LONGEST_VALUE]: name for name in names}
    if nearest := difflib.get_close_matches(typed.casefold()[:_LONGEST_VALUE], folded, n=1):
        return f"Did you mean {quote(folded[nearest[0]])}?"
    more = f" and {len(names) - _MOST_CHOICES} more" * (len(names) > _MOST_CHOICES)
    return f"Choose from {', '.join(map(quote, names[:_MOST_CHOICES]))}{more}."
