"""Finding the output folder of a config that does not load."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from reportgen.publish.destination import default_folder
from reportgen.publish.manifest import MANIFEST, Owner, read_manifest
from reportgen.publish.outputs import SET_ASIDE

_COMMENT = re.compile(r"(^|\s)#.*")
_VALUE = r"""["']?\s*:\s*(?:"([^"\n]*)"|'([^'\n]*)'|([^,}\n]*))"""
_MOST_BYTES = 1_000_000


def likely_folder(config_file: Path, settings: Sequence[str]) -> Path:
    """The folder that `--set` or the config names, else one that it has written to, else the default."""
    named = _in_settings(settings) or _in_config(config_file)
    default = default_folder(config_file.parent, config_file.stem)
    if named or default.is_dir():
        return named or default
    return _written_to_before(config_file) or default


def _in_settings(settings: Sequence[str]) -> Path | None:
    for setting in reversed(settings):
        key, _, value = setting.partition("=")
        if key.strip() == "output.dir" and value and "://" not in value:
            return _path(Path(), value.strip("'\""))
        if key.strip() == "output" and (typed := _value_of("dir", value)):
            return _path(Path(), typed)
    return None


def _in_config(file: Path) -> Path | None:
    seen = set()
    while (real := os.path.realpath(file)) not in seen:
        seen.add(real)
        text = _text(file)
        if typed := _value_of("dir", text):
            return _path(file.parent, typed)
        if base := _value_of("extends", text):
            file = _path(file.parent, base)
    return None


def _written_to_before(config_file: Path) -> Path | None:
    """A folder near the config whose manifest names it, for when the text itself is lost."""
    ours = Owner.of(config_file).file
    with suppress(OSError):
        for pattern in (MANIFEST, f"*/{MANIFEST}", f"*/*/{MANIFEST}"):
            for manifest in sorted(config_file.parent.glob(pattern)):
                folder = manifest.parent
                if folder.suffix != SET_ASIDE and read_manifest(folder).owner.file == ours:
                    return folder
    return None


def _text(file: Path) -> str:
    try:
        if not file.is_file():
            return ""
        with file.open("rb") as stream:
            content = stream.read(_MOST_BYTES)
    except OSError:
        return ""
    # Without its zero bytes, a config that was saved as UTF-16 can be searched too.
    text = content.replace(b"\0", b"").decode(errors="ignore")
    return _COMMENT.sub("", text)


def _value_of(key: str, text: str) -> str | None:
    found = re.search(rf"(?<![\w-]){key}{_VALUE}", text)
    if found is None:
        return None
    value = "".join(filter(None, found.groups())).strip()
    return None if value in ("~", "null") or "://" in value else value


def _path(folder: Path, typed: str) -> Path:
    return folder / os.path.expanduser(typed)  # noqa: PTH111 (never raises)
