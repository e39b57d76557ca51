"""Delta tables. Their log says which Parquet files, and which rows of them, are live."""

from typing import TYPE_CHECKING
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from reportgen.errors import ReportgenError
from reportgen.extras import extra_needed
from reportgen.redaction import scrub
from reportgen.sources.files import File
from reportgen.sources.partitions import Placement
from reportgen.sources.tables import Request
from reportgen.sources.texts import as_texts

if TYPE_CHECKING:
    from deltalake import DeltaTable


def live_files(address: str, *, name: str, typed: str) -> dict[str, Placement]:
    """The files of a table's current version, by their paths from its folder."""
    try:
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    except ImportError:
        raise extra_needed(f"{name} (a Delta table)", "delta") from None
    # Plain HTTP is used only if the user has set such an endpoint.
    options = {"allow_http": "true"} if "://" in address else None
    try:
        return _placements(DeltaTable(address, storage_options=options), name)
    except DeltaError as error:
        reason = " ".join(scrub(str(error).replace(address, name), typed).split()).rstrip(".")
        raise _unreadable(name, reason) from None


def _placements(table: "DeltaTable", name: str) -> dict[str, Placement]:
    metadata = table.metadata()
    stored_names = _stored_names(table, name)
    live_rows = _live_rows(table)
    files = pa.table(table.get_add_actions(flatten=True))
    partitions = {
        column: as_texts(files[f"partition.{column}"].combine_chunks()).to_pylist()
        for column in metadata.partition_columns
    }
    placements = {}
    for row, encoded_path in enumerate(files["path"].to_pylist()):
        if ":/" in encoded_path or encoded_path.startswith("/"):
            raise _unreadable(name, "it is a shallow clone, whose files are in another table's folder")
        path = unquote(encoded_path)
        placements[path] = Placement(
            partition={column: values[row] or "" for column, values in partitions.items()},
            stored_names=stored_names,
            live_rows=live_rows.pop(path, None),
        )
    if live_rows:
        raise _unreadable(name, "it marks rows as deleted in a file that it does not list")
    return placements


def _stored_names(table: "DeltaTable", name: str) -> dict[str, str]:
    """With column mapping, files keep a name of their own for each column, so that it can be renamed."""
    mode = table.metadata().configuration.get("delta.columnMapping.mode", "none")
    fields = table.schema().fields
    if mode == "none":
        return {field.name: field.name for field in fields}
    if mode == "name":
        return {field.name: field.metadata["delta.columnMapping.physicalName"] for field in fields}
    raise _unreadable(name, f"its columns are mapped by {mode}")


def _live_rows(table: "DeltaTable") -> dict[str, pa.BooleanArray]:
    """For each file that has a deletion vector, which of its rows remain."""
    if "deletionVectors" not in (table.protocol().reader_features or ()):
        return {}
    folder = unquote(table.table_uri).rstrip("/") + "/"
    vectors = pa.table(table.deletion_vectors())
    return {
        unquote(url.as_py()).removeprefix(folder): selection.values
        for url, selection in zip(vectors["filepath"], vectors["selection_vector"], strict=True)
    }


def _unreadable(name: str, reason: str) -> ReportgenError:
    return ReportgenError(
        f"{name}: cannot read the Delta table ({reason}). "
        "Export it as Parquet, or read it with `url` and `query`."
    )


def without_deleted_rows(file: File, live_rows: pa.BooleanArray, request: Request) -> File:
    """A temporary copy of a Parquet file, with only its live rows."""
    path = request.scratch() / "live.parquet"
    with (
        file.reading("Parquet file"),
        pq.ParquetFile(file.path) as original,
        pq.ParquetWriter(path, original.schema_arrow) as copy,
    ):
        start = 0
        for batch in original.iter_batches():
            copy.write_batch(batch.filter(live_rows[start : start + len(batch)]))
            start += len(batch)
    return File(path, file.name)
