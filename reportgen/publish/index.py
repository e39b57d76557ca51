"""The index of several configs' verdicts, which later runs of any one of them keep true."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from reportgen.errors import ReportgenError
from reportgen.publish.manifest import read_manifest
from reportgen.publish.outputs import Published, publish, withdraw
from reportgen.render import index

_ENTRIES = ".reportgen-index.json"


def publish_index(entries: Sequence[index.Entry], home: Path) -> Published:
    """Where the index cannot be written, the earlier one is removed."""
    record = json.dumps([asdict(entry) for entry in entries], indent=2).encode()
    files = {index.FILE: index.render(entries), _ENTRIES: record}
    try:
        return publish(files, home, beside=True)
    except ReportgenError:
        with suppress(OSError):
            withdraw(files, home)
        raise


def has_index(home: Path) -> bool:
    return index.FILE in read_manifest(home).hashes and (home / index.FILE).is_file()


def update_index(entry: index.Entry, home: Path) -> None:
    """Replaces the entry for the same folder, if there is an index in `home` that lists it."""
    try:
        entries = [index.Entry(**fields) for fields in json.loads((home / _ENTRIES).read_bytes())]
    except (OSError, ValueError, TypeError):
        return
    updated = [entry if listed.folder == entry.folder else listed for listed in entries]
    if updated != entries and has_index(home):
        publish_index(updated, home)
