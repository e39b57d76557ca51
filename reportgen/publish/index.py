"""The index of several configs' verdicts, which later runs of any one of them keep true."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.errors import ReportgenError
from reportgen.publish.manifest import path_from, read_manifest
from reportgen.publish.outputs import Published, publish, withdraw
from reportgen.render import index

if TYPE_CHECKING:
    from reportgen.report.words import Words

_ENTRIES = ".reportgen-index.json"


def publish_index(entries: Sequence[index.Entry], home: Path, say: "Words | None") -> Published:
    """Where the index cannot be written, the earlier one is removed."""
    record = json.dumps([asdict(entry) for entry in entries], indent=2).encode()
    try:
        return publish({index.FILE: index.render(entries, say), _ENTRIES: record}, home, beside=True)
    except ReportgenError:
        with suppress(OSError):
            withdraw([index.FILE, _ENTRIES], home)
        raise


def has_index(home: Path) -> bool:
    return index.FILE in read_manifest(home).hashes and (home / index.FILE).is_file()


def is_listed(folder: Path, home: Path) -> bool:
    return any(entry.folder == path_from(home, folder) for entry in _entries(home))


def way_back(folder: Path, home: Path) -> index.WayBack:
    return index.WayBack(to_index=path_from(folder, home / index.FILE), to_folder=path_from(home, folder))


def update_index(entry: index.Entry, home: Path, say: "Words | None") -> None:
    """Replaces the entry for the same folder, if there is an index in `home` that lists it."""
    entries = _entries(home)
    if any(listed.folder == entry.folder for listed in entries):
        publish_index([entry if listed.folder == entry.folder else listed for listed in entries], home, say)


def _entries(home: Path) -> list[index.Entry]:
    try:
        entries = [index.Entry(**fields) for fields in json.loads((home / _ENTRIES).read_bytes())]
    except (OSError, ValueError, TypeError):
        return []
    return entries if has_index(home) else []
