"""Replacing one run's outputs in a folder with the next run's."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

from reportgen.errors import UnavailableError
from reportgen.publish.manifest import MANIFEST, Manifest, digest, encode, holds_one_of, read_manifest
from reportgen.publish.renames import Renames
from reportgen.publish.staging import RESULTS, staging, write_all


class Moved(NamedTuple):
    old: Path
    new: Path


@dataclass(frozen=True)
class Published:
    written: tuple[Path, ...]
    removed: tuple[Path, ...]  # outputs of an earlier run that this one did not write
    kept: tuple[Path, ...]  # the same, but left in place because the user has changed them
    moved: tuple[Moved, ...]  # the user's files that held a name we had to write


def publish(files: Mapping[str, bytes], folder: Path, beside: bool = False) -> Published:
    """Writes all of the files or, on failure, none. Names are relative, as in `figures/roc.svg`.

    They replace the earlier outputs there, unless they are to stand `beside` them.
    """
    with staging(folder) as stage:
        write_all(files, stage / "new", folder)

        old = read_manifest(folder)
        new = {name: [digest(content)] for name, content in files.items()}
        either = old | {name: hashes + old.get(name, []) for name, hashes in new.items()}
        stale = [name for name in old if name not in new and (folder / name).is_file()]
        removed = [name for name in stale if not beside and holds_one_of(folder / name, old[name])]
        kept = {name: old[name] for name in stale if name not in removed}
        moved = [Moved(path, _free_name(path)) for path in sorted(set(_in_the_way(folder, files, either)))]
        write_all({MANIFEST: encode(either)}, stage / "during", folder)
        write_all({MANIFEST: encode(kept | new)}, stage / "after", folder)

        renames = Renames(backups=stage)
        renames.replace(folder / MANIFEST, stage / "during" / MANIFEST)
        for move in moved:
            renames.move(*move)
        for name in removed:
            renames.remove(folder / name)
        # Whoever sees new results sees everything that belongs with them.
        for name in sorted(files, key=lambda name: name == RESULTS):
            renames.replace(folder / name, stage / "new" / name)
        renames.carry_out()

        with suppress(OSError):  # the manifest in place is right too, only longer
            (stage / "after" / MANIFEST).replace(folder / MANIFEST)
        for subfolder in {(folder / name).parent for name in old.keys() - new.keys()} - {folder}:
            with suppress(OSError):  # it is not empty
                subfolder.rmdir()
    return Published(_paths(folder, files), _paths(folder, removed), _paths(folder, kept), tuple(moved))


def _paths(folder: Path, names: Iterable[str]) -> tuple[Path, ...]:
    return tuple(folder / name for name in names)


def _in_the_way(folder: Path, names: Iterable[str], ours: Manifest) -> Iterator[Path]:
    for name in names:
        path = folder / name
        if path.is_dir():
            raise UnavailableError(f"{path}: cannot write here, since it is a folder. Move it away.")
        if os.path.lexists(path) and not holds_one_of(path, ours[name]):
            yield path
        if os.path.lexists(path.parent) and not path.parent.is_dir():
            yield path.parent


def _free_name(path: Path) -> Path:
    names = (path.with_name(f"{path.stem}.kept-{number}{path.suffix}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))
