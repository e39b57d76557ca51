"""Where each setting was written, for messages, relative paths and the record of a run."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from reportgen.errors import ReportgenError
from reportgen.redaction import redact

Key: TypeAlias = tuple[str | int, ...]


def dotted(key: Key) -> str:
    """As in `models[0].score`."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{redact(step)}" for step in key)
    return "".join(steps).removeprefix(".")


@dataclass(frozen=True)
class Place:
    label: str  # "penguins.yaml:7", "--set" or "config"
    folder: Path  # what a relative path written here starts from


@dataclass(frozen=True)
class Origin:
    name: str = "report"  # the config file's stem
    places: Mapping[Key, Place] = field(default_factory=lambda: {(): Place("config", Path())})
    # The settings as typed, after `extends` and overrides, without secrets or the output folder.
    document: Mapping[str, Any] = field(default_factory=dict)
    # The command line's changes as KEY=VALUE, without secrets, so that `verify` can repeat them.
    overrides: tuple[str, ...] = ()

    def place(self, key: Key) -> Place:
        """The place of the key or, where it was left out, of its nearest parent."""
        return next(self.places[key[:n]] for n in range(len(key), -1, -1) if key[:n] in self.places)

    def describe(self, key: Key) -> str:
        """As in `penguins.yaml:7: models[0].score`."""
        return ": ".join(filter(None, [self.place(key).label, dotted(key)]))

    def fault(self, key: Key, message: str) -> ReportgenError:
        return ReportgenError(f"{self.describe(key)}: {message}")

    def path(self, key: Key, typed: str) -> Path:
        # Path.expanduser raises for a name such as `~$book.xlsx`.
        return self.place(key).folder / os.path.expanduser(typed)  # noqa: PTH111
