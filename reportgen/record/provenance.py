"""What identifies a run's inputs: its config, the rows that it took, and the software."""

import json
import platform
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.version import VERSION


def config_hash(settings: Mapping[str, Any]) -> str:
    return sha256(json.dumps(dict(settings), sort_keys=True).encode()).hexdigest()


def row_selection(settings: Mapping[str, Any]) -> list[object]:
    """What a config takes from each of its files, which the files' hashes do not tell."""
    samples = settings.get("samples", ())
    owners = [settings, *settings.get("models", ()), *samples]
    sources = [*(owner.get("data") for owner in owners), *samples]
    selections = [(source.get("sheet"), source.get("where")) for source in sources if source]
    return [selection for selection in selections if any(selection)]


def software_versions() -> dict[str, str]:
    return {
        "reportgen": VERSION,
        "Python": platform.python_version(),
        "NumPy": np.__version__,
        "pyarrow": pa.__version__,
    }
