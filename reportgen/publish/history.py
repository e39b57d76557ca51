"""Keeping a run's outputs whole, as one more entry of the history."""

from collections.abc import Mapping
from datetime import datetime

from reportgen.publish.staging import staging, write_all
from reportgen.record.location import RESULTS, Bucket, Folder, Location, next_entry
from reportgen.sources.stores import store_errors


def archive(files: Mapping[str, bytes], history: Location, created: datetime) -> str:
    """Add the files as a new entry, and return its name."""
    if isinstance(history, Bucket):
        return _upload(files, history, created)
    return _move_in(files, history, created)


def _move_in(files: Mapping[str, bytes], history: Folder, created: datetime) -> str:
    """The entry appears complete or not at all."""
    with staging(history.path) as stage:
        entry = next_entry(history.names(), results=files[RESULTS], created=created)
        write_all(files, stage, history.path / entry)
        stage.replace(history.path / entry)
    return entry


def _upload(files: Mapping[str, bytes], history: Bucket, created: datetime) -> str:
    """Each object appears whole. The results go first, so an upload that is cut short is no damaged entry."""
    entry = next_entry(history.names(), results=files[RESULTS], created=created)
    with store_errors(history.typed, action="add this run to the history"):
        for name in sorted(files, key=lambda name: name != RESULTS):
            history.store.pipe_file(f"{history.path}/{entry}/{name}", files[name])
    return entry
