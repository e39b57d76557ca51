"""Finds the files that a path, folder or glob stands for."""

import glob
import re
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath, PurePosixPath
from urllib.parse import unquote

from reportgen.messages import closest, quote
from reportgen.redaction import expand, redact, scrub
from reportgen.sources.files import COMPRESSED, File
from reportgen.sources.formats.detection import READERS
from reportgen.sources.tables import Request

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def is_pattern(text: str) -> bool:
    return re.search(r"[*?[]", text) is not None


def public_name(typed: str) -> str:
    """A path as it may be published: as typed, unless that would show this machine's folders."""
    path = PurePath(redact(typed))
    if not (path.is_absolute() or typed.startswith("~") or ".." in path.parts):
        return path.as_posix()
    starred = (index for index, step in enumerate(path.parts) if "*" in step or "${" in step)
    return "/".join(path.parts[next(starred, -1) :])


def local_files(typed: str, request: Request, setting: str) -> list[File]:
    location, name = expand(typed).removeprefix("file://"), public_name(typed.removeprefix("file://"))
    try:
        path = request.origin.path((*request.key, setting), location).absolute()
        if path.is_file():  # so p[1].csv is a file before it is a glob
            return [File(path, name)]
        root = next(folder for folder in (path, *path.parents) if folder.is_dir())
        pattern = "**/*" if root == path else path.relative_to(root).as_posix()
        found = glob.glob(pattern, root_dir=root, recursive=True) if is_pattern(pattern) else []  # noqa: PTH207
        folders = [each for each in found if root != path and "**" not in pattern and (root / each).is_dir()]
        found += [str(inner.relative_to(root)) for each in folders for inner in (root / each).rglob("*")]
        members = data_members((each for each in found if (root / each).is_file()), pattern)
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or scrub(str(error), typed)
        raise request.fault(setting, f"cannot read {quote(name)} ({reason}).") from None
    if members:
        folder = name if root == path else ""
        return [member_file(root / member, folder, member, typed) for member in members]
    if root == path or "*" in pattern:
        raise request.fault(setting, f"no data files in {quote(name)}. Check the path, or set `format`.")
    if path.exists():
        raise request.fault(setting, f"{quote(name)} is a pipe or device. Save the data to a file first.")
    beside = root.glob("*") if root == path.parent and location == typed else ()
    hint = closest(path.name, [file.name for file in beside])
    hint = hint or "A path starts from its config's folder, or on the command line from the working one."
    raise request.fault(setting, f"no file {quote(redact(typed))}. {hint}")


def data_members(found: Iterable[str], pattern: str) -> Sequence[str]:
    """In natural order, without what tools leave beside the data: _SUCCESS, .crc, a README, a lock file."""

    def is_aside(member: PurePath) -> bool:
        hidden = any(step.startswith((".", "_", "~$")) and "=" not in step for step in member.parts)
        return (hidden and not pattern.startswith((".", "_"))) or member.stem.lower() == "readme"

    def may_be_data(member: PurePath) -> bool:
        """Hive and Athena name their parts without an extension, or with only .gz."""
        inner = PurePath(member.stem) if member.suffix[1:].lower() in COMPRESSED else member
        return not inner.suffix or inner.suffix[1:].lower() in READERS

    members = [member for member in map(PurePath, set(found)) if not is_aside(member)]
    if pattern.endswith("**/*"):
        members = list(filter(may_be_data, members))
    return sorted((member.as_posix() for member in members), key=_natural)


def member_file(path: Path, folder: str, member: str, typed: str) -> File:
    steps = (step.split("=", 1) for step in PurePosixPath(member).parts[:-1] if "=" in step)
    partition = {unquote(key): unquote(value).replace(_NULL_PARTITION, "") for key, value in steps}
    shown = scrub(member, typed) if not folder and "${" in PurePath(typed).name else member
    return File(path, f"{folder.rstrip('/')}/{shown}" if folder else shown, partition)


def _natural(name: str) -> tuple[list[str | int], str]:
    return [int(run) if index % 2 else run for index, run in enumerate(re.split(r"([0-9]+)", name))], name
