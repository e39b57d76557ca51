"""Finds the files that a path, folder or glob on this machine stands for."""

import glob
import os
import re
from pathlib import Path, PurePath
from typing import NoReturn
from urllib.parse import unquote

from reportgen.messages import closest, quote
from reportgen.redaction import expand, redact, scrub
from reportgen.sources.files import File
from reportgen.sources.folders import Selection, data_members, is_hidden, is_pattern
from reportgen.sources.partitions import Placement
from reportgen.sources.tables import Request

# The start of file:///home/p.csv, file://localhost/home/p.csv or file:///C:/p.csv.
_FILE_URL = re.compile(r"file://(localhost(?=/))?(/(?=[a-z]:/))?", re.IGNORECASE)


def as_path(location: str) -> str:
    """The path of a file:// URL. Any other location stays as it is."""
    if start := _FILE_URL.match(location):
        return unquote(location[start.end() :])
    return location


def is_remote(location: str) -> bool:
    return "://" in as_path(location)


def public_name(typed: str) -> str:
    """A path as it may be published: as typed, unless that would show this machine's folders."""
    path = PurePath(redact(as_path(typed)))
    if not (path.is_absolute() or typed.startswith("~") or ".." in path.parts):
        return path.as_posix()
    for index, step in enumerate(path.parts):
        if "*" in step or "${" in step:
            return "/".join(path.parts[index:])
    return "/".join(path.parts[-1:])


def local_files(typed: str, request: Request, setting: str) -> dict[File, Placement]:
    """The files in their order, each with its place in the data set."""
    name = public_name(typed)
    try:
        path = request.origin.path((*request.key, setting), as_path(expand(typed))).absolute()
        if path.is_file():  # so p[1].csv is a file before it is a glob
            return {File(path, name, is_original=True): Placement()}
        root = next(folder for folder in (path, *path.parents) if folder.is_dir())
        pattern = None if root == path else path.relative_to(root).as_posix()
        if pattern and not is_pattern(pattern):
            raise request.fault(setting, _no_file(path, typed))
        # Resolved, since a link may lead into a Delta table.
        selection = Selection(root=root.resolve(), pattern=pattern, name=name, typed=typed)
        members = data_members(_Disk(), selection)
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or scrub(str(error), typed)
        raise request.fault(setting, f"cannot read {quote(name)} ({reason}).") from None
    if not members and pattern and "*" not in pattern:
        raise request.fault(setting, _no_file(path, typed))
    if not members:
        raise request.fault(setting, f"no data files in {quote(name)}. Check the path.")
    return {
        File(root / member, selection.name_of(member), is_original=True): placement
        for member, placement in members.items()
    }


def _no_file(path: Path, typed: str) -> str:
    if path.exists():
        return f"{quote(public_name(typed))} is a pipe or device. Save the data to a file first."
    # A similar name would give away what a variable holds.
    beside = [] if "${" in typed else _Disk().names_in(path.parent)
    hint = closest(path.name, beside)
    hint = hint or "A path starts from its config's folder, or on the command line from the working one."
    return f"no file {quote(redact(typed))}. {hint}"


class _Disk:
    """This machine's files, as a `Tree`."""

    def names_in(self, folder: PurePath) -> list[str]:
        try:
            return [path.name for path in Path(folder).iterdir()]
        except OSError:
            return []

    def files_below(self, folder: PurePath) -> dict[PurePath, int]:
        sizes: dict[PurePath, int] = {}
        for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
            folders[:] = [name for name in folders if not is_hidden(name)]
            sizes |= {Path(parent, name): _size(Path(parent, name)) for name in names}
        return sizes

    def matches(self, folder: PurePath, pattern: str) -> dict[PurePath, int | None]:
        found = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (Path.glob skips links)
        paths = [Path(folder, each) for each in found]
        return {path: None if path.is_dir() else _size(path) for path in paths}

    def address(self, folder: PurePath) -> str:
        return str(folder)


def _size(path: Path) -> int:
    """A broken link counts with its own size, so that reading it fails aloud."""
    return (path.stat() if path.exists() else path.lstat()).st_size


def _raise(error: OSError) -> NoReturn:
    raise error
