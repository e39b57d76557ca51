"""From a source in the config to parts that can be read."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial

from reportgen.config.origin import Key, Origin
from reportgen.config.settings import Source
from reportgen.errors import ReportgenError
from reportgen.redaction import VARIABLE, expand, redact
from reportgen.sources.columns import Fingerprint, Need, Opened, Part
from reportgen.sources.decimal_mark import MOST_WITNESSES, DecimalMarks
from reportgen.sources.files import File
from reportgen.sources.fingerprints import hash_content, hashing
from reportgen.sources.formats.detection import check_format, tables_of
from reportgen.sources.local import local_files, public_name
from reportgen.sources.memory import in_memory
from reportgen.sources.names import listed, name_key, positions
from reportgen.sources.partitions import with_partition
from reportgen.sources.parts import TablePart
from reportgen.sources.tables import Request, Table


@dataclass
class _Opened:
    name: str
    parts: Sequence[Part]
    sha256: Callable[[], str]

    def fingerprint(self) -> Fingerprint:
        return Fingerprint(self.name, self.sha256())


@contextmanager
def open_source(source: Source, needs: Sequence[Need], origin: Origin, key: Key) -> Iterator[Opened]:
    """The parts of a file, folder, glob, URL or query. They can be read until the context exits."""
    with ExitStack() as stack:
        request = Request(source, needs, origin, key, stack)
        name, files, tables = _tables(request)
        parts = _parts(tables, request)
        sha256 = stack.enter_context(hashing(files)) if files else cache(partial(hash_content, parts))
        yield _Opened(name, parts, sha256)


@contextmanager
def open_table(table: object, needs: Sequence[Need]) -> Iterator[Opened]:
    """The same for a pandas, Polars or Arrow table, which is never changed."""
    held = in_memory(table)
    parts = _parts([held], Request(Source(), needs, Origin(), ("data",)))
    yield _Opened(held.name, parts, cache(partial(hash_content, parts)))


def peek(source: Source, origin: Origin, key: Key, rows: int = 10_000) -> dict[str, list[str | None]]:
    """The first rows of each named column, as text. Of columns with the same name, the first."""
    with ExitStack() as stack:
        request = Request(source, (), origin, key, stack)
        _, _, tables = _tables(request)
        sample: dict[str, list[str | None]] = {name: [] for name in tables[0].columns if name.strip()}
        for table in tables:
            found = {Need(name, "text", ""): _position(name, table) for name in sample}
            for batch in TablePart(table, found, DecimalMarks(None, "", ())).batches():
                for name, values in sample.items():
                    values += batch.texts[name][: rows - len(values)].to_pylist()
                if all(len(values) >= rows for values in sample.values()):
                    return sample
        return sample


def _position(name: str, table: Table) -> int:
    columns = list(table.columns)
    return columns.index(name) if name in columns else list(map(name_key, columns)).index(name_key(name))


def _tables(request: Request) -> tuple[str, Sequence[File], Sequence[Table]]:
    """The source's public name, the files to hash, and its tables."""
    setting, typed = _location(request)
    check_format(request)
    if request.source.query is not None:
        from reportgen.sources.database import query_result

        result = query_result(typed, request, setting)
        return result.name, (), [result]
    if "://" in expand(typed).removeprefix("file://"):
        from reportgen.sources.remote import downloads

        name, files = redact(typed), downloads(typed, request, setting)
    else:
        name, files = public_name(typed.removeprefix("file://")), local_files(typed, request, setting)
    # Spark writes a file of no bytes for an empty partition.
    filled = [file for file in files if len(files) == 1 or file.path.stat().st_size] or files
    tables = [with_partition(table, file.partition) for file in filled for table in tables_of(file, request)]
    _check_same_columns(tables)
    return name, files, tables


def _location(request: Request) -> tuple[str, str]:
    given = {name: typed for name in ("path", "url") if (typed := getattr(request.source, name))}
    if len(given) != 1:
        raise request.origin.fault(request.key, "give either `path`, or `url` with a `query`.")
    ((setting, typed),) = given.items()
    for variable in VARIABLE.findall(typed):
        if variable not in os.environ or not expand(typed):
            raise request.fault(
                setting, f"the environment variable {variable} is not set. Set it and run again."
            )
    return setting, typed


def _check_same_columns(tables: Sequence[Table]) -> None:
    first, *others = tables
    expected = {name_key(name): name for name in first.columns if name.strip()}
    for table in others:
        found = {name_key(name): name for name in table.columns if name.strip()}
        lacking = [name for folded, name in expected.items() if folded not in found]
        extra = [name for folded, name in found.items() if folded not in expected]
        if lacking or extra:
            changes = [
                f"{verb} {listed(names)}" for verb, names in (("lacks", lacking), ("adds", extra)) if names
            ]
            raise ReportgenError(
                f"{table.name}: its columns differ from those of {first.name}: it {' and '.join(changes)}. "
                "Give all parts the same columns, or choose the files with a pattern such as part-*.csv."
            )


def _parts(tables: Sequence[Table], request: Request) -> list[Part]:
    placed = [(table, positions(request.needs, table.columns, table.name)) for table in tables]
    parts: list[Part] = []
    for own in placed:
        witnesses = [own, *(other for other in placed[:MOST_WITNESSES] if other is not own)]
        parts.append(
            TablePart(*own, DecimalMarks(request.source.decimal, request.setting("decimal"), witnesses))
        )
    return parts
