"""What all of a config's mappings have in common."""

from collections.abc import Iterator
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from reportgen.redaction import redact


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, hide_input_in_errors=True)

    shorthand: ClassVar[str | None] = None  # the key meant by a bare value in place of the mapping
    synonyms: ClassVar[dict[str, str]] = {}

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        for name, value in super().__repr_args__():
            yield name, redact(value) if isinstance(value, str) else value
