"""Which reader a file gets."""

import re
from collections.abc import Sequence
from importlib import import_module

from reportgen.messages import quote
from reportgen.sources.files import File
from reportgen.sources.tables import Request, Table

# The module of each extension or `format`. It has `tables(file, request)`, and is imported when first used.
READERS = {
    **dict.fromkeys(["csv", "tsv", "tab", "psv", "txt"], "delimited"),
    **dict.fromkeys(["parquet", "pq", "parq"], "parquet"),
    **dict.fromkeys(["arrow", "feather", "ipc", "arrows"], "feather"),
    **dict.fromkeys(["json", "jsonl", "ndjson"], "records"),
    **dict.fromkeys(["excel", "xlsx", "xlsm", "xlsb", "xls", "ods"], "workbook"),
}
# For a name that does not tell, as a download link's often does not.
_SIGNATURES = {
    "parquet": rb"PAR1",
    "feather": rb"ARROW1|\xff{4}",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "records": rb'\s*(\[\s*)?\{\s*"',
}


def check_format(request: Request) -> str | None:
    """The `format` that the config sets, if any, as a key of READERS."""
    typed = request.source.format
    if typed is None:
        return None
    name = typed.lower().lstrip(".")
    if name not in READERS:
        raise request.fault(
            "format",
            f"unknown format {quote(typed)}. Use csv, parquet, arrow, json or xlsx, or remove this key.",
        )
    return name


def tables_of(file: File, request: Request) -> Sequence[Table]:
    reader = READERS.get(check_format(request) or file.extension()) or _by_signature(file)
    if request.source.sheet is not None and reader != "workbook":
        raise request.fault("sheet", f"{file.name} is not a workbook. Remove this key.")
    tables: Sequence[Table] = import_module(f"{__package__}.{reader}").tables(file, request)
    return tables


def _by_signature(file: File) -> str:
    with file.open() as stream:
        start = stream.read(64)
    for reader, signature in _SIGNATURES.items():
        if re.match(signature, start):
            return reader
    return "delimited"
