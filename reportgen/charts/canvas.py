"""Approximate widths of text, for the columns of tables."""

import unicodedata
from functools import lru_cache

FULL, HALF = 492, 238
FONT = 8

_ADVANCES = {
    **dict.fromkeys("ijl'|", 0.23),
    **dict.fromkeys(" !,./:;I[]ft", 0.28),
    **dict.fromkeys('()-r"“”', 0.34),
    **dict.fromkeys("cksvxyz", 0.5),
    **dict.fromkeys("mwM%", 0.86),
    **dict.fromkeys("W@…—", 1.0),
}


@lru_cache(maxsize=1024)
def _advance(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return _ADVANCES.get(character, 0.73 if character.isupper() else 0.565 if character.isascii() else 0.62)


def text_width(text: str) -> float:
    """Close to Helvetica's, erring wide."""
    return FONT * sum(map(_advance, text))
