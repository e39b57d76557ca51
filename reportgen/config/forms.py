"""Keys that may be typed in more than one form: as a single value, a list or a mapping.

The form that was typed picks the member of the union, so that a fault is reported against that one alone.
"""

from pydantic import BaseModel, Discriminator, Tag

SINGLE, LIST, MAPPING = Tag("<single>"), Tag("<list>"), Tag("<mapping>")
TAGS = frozenset(tag.tag for tag in (SINGLE, LIST, MAPPING))  # pydantic puts them in an error's location


def _form(value: object) -> str:
    if isinstance(value, dict | BaseModel):
        return MAPPING.tag
    return LIST.tag if isinstance(value, list | tuple) else SINGLE.tag


def by_form(expected: str) -> Discriminator:
    """`expected` says, for a message, which forms will do."""
    return Discriminator(_form, custom_error_type="form", custom_error_message=expected)
