"""A run that does not finish leaves no PASS where a machine looks for one.

This imports little, since the failure may be Ctrl-C in the middle of an import.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress

from reportgen.errors import ReportgenError
from reportgen.publish.destination import Destination
from reportgen.publish.manifest import Hashes, holds_one_of, read_manifest
from reportgen.publish.outputs import publish, withdraw
from reportgen.publish.staging import RESULTS
from reportgen.render import junit, markdown

_VERDICT_FILES = {"junit": junit.FILE, "md": markdown.FILE}  # by format
_UNFINISHED = "The run has not finished. It is still going, or it was killed."
_LOCK_WAIT_SECONDS = 5.0  # the failure may itself have been a long wait for the lock


def reason(error: BaseException) -> str:
    """What went wrong, fit to be published: only our own messages are known to hold no secret."""
    if isinstance(error, ReportgenError):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return "Stopped."
    if isinstance(error, MemoryError):
        return "Out of memory."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}."
    return f"reportgen failed ({type(error).__name__}). Its console output says more."


def publish_error(
    destination: Destination, title: str, message: str, gates: Sequence[junit.Case] = ()
) -> list[str]:
    """Makes junit.xml and summary.md report an error, and returns notes for the user. Other files stay.

    Each is written if it was asked for or an earlier run left it. `gates` are those that were judged.
    """
    names = set(_earlier_outputs(destination))
    names |= {name for format_name, name in _VERDICT_FILES.items() if format_name in destination.formats}
    return _replace_verdict(destination, names, title=title, message=message, gates=gates)


def mark_unfinished(destination: Destination, title: str) -> list[str]:
    """Withdraws the last verdict as a run starts, since one that is killed outright cannot do so later."""
    earlier = _earlier_outputs(destination)
    unchanged = [
        name
        for name in _VERDICT_FILES.values()
        if name in earlier and holds_one_of(destination.folder / name, earlier[name])
    ]
    return _replace_verdict(destination, unchanged, title=title, message=_UNFINISHED, gates=())


def _earlier_outputs(destination: Destination) -> Hashes:
    try:
        return read_manifest(destination.folder).hashes
    except OSError:
        return {}


def _replace_verdict(
    destination: Destination, names: Collection[str], *, title: str, message: str, gates: Sequence[junit.Case]
) -> list[str]:
    files = {}
    if junit.FILE in names:
        files[junit.FILE] = junit.of_error(title, message, gates)
    if markdown.FILE in names:
        failures = [gate.reason for gate in gates if gate.outcome == "failure"]
        files[markdown.FILE] = markdown.of_error(title, message, failures)
    if not files:
        return []

    folder, owner = destination.folder, destination.owner
    with suppress(ReportgenError):
        return list(publish(files, folder, owner=owner, beside=True, wait_seconds=_LOCK_WAIT_SECONDS).notes())
    try:
        withdraw(files, folder)
    except OSError:
        return [f"The verdict in {folder} could not be removed. Do not rely on it."]
    return []


def old_outputs_note(destination: Destination) -> list[str]:
    """Says so where a failed run leaves the report of an earlier one."""
    with suppress(OSError):
        if (destination.folder / RESULTS).is_file():
            return [f"The report and results in {destination.folder} are old: they are from an earlier run."]
    return []
