"""The record of which files in a folder are ours: for each name, the hashes of what we wrote there.

While files are being replaced a name has its old hash and its new one, so a kill leaves the record right.
"""

import hashlib
import json
from pathlib import Path, PureWindowsPath
from typing import TypeAlias

MANIFEST = ".reportgen-manifest.json"

Manifest: TypeAlias = dict[str, list[str]]


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def holds_one_of(path: Path, hashes: list[str]) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() in hashes


def encode(manifest: Manifest) -> bytes:
    return json.dumps(manifest, indent=2, sort_keys=True).encode() + b"\n"


def read_manifest(folder: Path) -> Manifest:
    """What is damaged is left out, so those files count as the user's and none is lost."""
    try:
        entries = json.loads((folder / MANIFEST).read_bytes()).items()
    except (FileNotFoundError, ValueError, AttributeError):
        return {}
    return {name: hashes for name, hashes in entries if _stays_inside(name) and isinstance(hashes, list)}


def _stays_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # knows both separators, and drives
    return bool(path.parts) and not path.anchor and ".." not in path.parts and "\0" not in name
