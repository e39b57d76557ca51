"""A file on this machine, and what can go wrong in reading its bytes."""

import errno
import gzip
import io
import lzma
import shutil
import zipfile
import zlib
from bz2 import BZ2File
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from reportgen.errors import ReportgenError, UnavailableError
from reportgen.sources.tables import Request


def _only_member(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        return archive.open(_member_name(archive))


def _member_name(archive: zipfile.ZipFile) -> str:
    names = [n for n in archive.namelist() if not n.endswith("/") and not Path(n).name.startswith(".")]
    if len(names) != 1:
        raise zipfile.BadZipFile(f"it holds {len(names)} files, where one is expected")
    return names[0]


_DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    "gz": gzip.open,
    "bz2": BZ2File,
    "xz": lzma.open,
    "zip": _only_member,
    "zst": lambda path: pa.input_stream(path.open("rb"), compression="zstd"),
    "lz4": lambda path: pa.input_stream(path.open("rb"), compression="lz4"),
}
COMPRESSED = tuple(_DECOMPRESSORS)
# An OSError without a number is a library's complaint about the content; RuntimeError is a locked zip's.
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@dataclass(frozen=True)
class File:
    path: Path  # absolute
    name: str  # safe to show
    partition: Mapping[str, str] = field(default_factory=dict, hash=False)  # from folders like year=2024

    @property
    def compression(self) -> str | None:
        suffix = self.path.suffix[1:].lower()
        # A Parquet file is often named for the codec inside it, as in scores.parquet.gz.
        return suffix if suffix in COMPRESSED and not self.signature().startswith(b"PAR1") else None

    def extension(self) -> str:
        """The one that tells the format: "csv" for scores.CSV.gz."""
        inner = Path(self.path.stem) if self.compression else self.path
        if self.compression == "zip":
            with self.reading("zip archive"), zipfile.ZipFile(self.path) as archive:
                inner = Path(_member_name(archive))
        return inner.suffix[1:].lower()

    @contextmanager
    def open(self) -> Iterator[io.BufferedIOBase]:
        """The content, decompressed."""
        with self.reading(f".{self.compression} file" if self.compression else "file"):
            opened = _DECOMPRESSORS[self.compression](self.path) if self.compression else self.path.open("rb")
            with opened as stream:
                yield stream

    def unpacked(self, request: Request) -> "File":
        """For a format that is not read from start to end."""
        if not self.compression:
            return self
        path = request.scratch() / "unpacked"
        with self.open() as stream, path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        return File(path, self.name)

    def signature(self) -> bytes:
        with self.reading("file"), self.path.open("rb") as stream:
            return stream.read(64)

    @contextmanager
    def reading(self, what: str, *also: type[BaseException]) -> Iterator[None]:
        """Tell a damaged file from a failing disk."""
        try:
            yield
        except (*_DAMAGE, pa.ArrowException, *also) as error:
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                mendable = error.errno in (errno.ENOENT, errno.EACCES, errno.EISDIR)
                reason = str(error.strerror).replace(str(self.path), self.name)
                raise (ReportgenError if mendable else UnavailableError)(
                    f"{self.name}: cannot read the file ({reason}). Check that it is there and readable."
                ) from None
            detail = " ".join(str(error).replace(str(self.path), self.name).split())[:200]
            detail = "".join(filter(str.isprintable, detail))
            raise ReportgenError(
                f"{self.name}: not a readable {what} ({detail}). "
                "If it is damaged or cut off, export it again."
            ) from None
