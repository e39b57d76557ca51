"""Keeping a run's outputs whole, as one more folder in the history."""

import os
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from reportgen.publish.manifest import digest
from reportgen.publish.staging import RESULTS, staging, write_all

_ENTRY = re.compile(r"\d{8}T\d{6}Z-(\d{6,})-[0-9a-f]{8}")


def archive(files: Mapping[str, bytes], history: Path, when: datetime) -> Path:
    """The entry appears complete or not at all. Its number orders runs whose times are equal."""
    with staging(history) as stage:
        entries = filter(None, map(_ENTRY.fullmatch, os.listdir(history)))  # noqa: PTH208 (quicker)
        number = 1 + max((int(entry[1]) for entry in entries), default=0)
        entry = history / f"{when.astimezone(UTC):%Y%m%dT%H%M%SZ}-{number:06}-{digest(files[RESULTS])[:8]}"
        write_all(files, stage, entry)
        return stage.replace(entry)
