"""Users' texts as parts of charts' names, which are also file names."""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import sha256

_LONGEST = 40


def name_part(text: str, *, among: Iterable[str]) -> str:
    """The text as lower_case_words, and its digest where that would not tell it from the others."""
    slug = _slug(text)
    if slug and not any(other != text and _slug(other) == slug for other in among):
        return slug
    digest = sha256(text.encode(errors="backslashreplace")).hexdigest()[:8]
    return f"{slug}-{digest}"  # a slug has no hyphen, so this is no other text's slug


def _slug(text: str) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())
    return "_".join(words)[:_LONGEST]
