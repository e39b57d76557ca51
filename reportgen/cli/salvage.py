"""Finding the output folder of a config that does not load, by searching its text."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from reportgen.publish.destination import default_folder

_COMMENT = re.compile(r"(^|\s)#.*")
_VALUE = r"""["']?\s*:\s*(?:"([^"\n]*)"|'([^'\n]*)'|([^,}\n]*))"""
_MOST_BYTES = 1_000_000


def likely_folder(config_file: Path, settings: Sequence[str]) -> Path:
    """The folder that `--set`, the config or one that it extends names, or else the default one."""
    for setting in reversed(settings):
        key, _, value = setting.partition("=")
        typed = _value_of("dir", f"dir: {value}" if key.strip() == "output.dir" else value)
        if typed and key.strip().startswith("output"):
            return _path(Path(), typed)

    file, seen = config_file, set()
    while (real := os.path.realpath(file)) not in seen:
        seen.add(real)
        text = _text(file)
        if typed := _value_of("dir", text):
            return _path(file.parent, typed)
        if base := _value_of("extends", text):
            file = _path(file.parent, base)
    return default_folder(config_file.parent, config_file.stem)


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
