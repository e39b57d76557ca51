"""Laying one tree over another, for `extends` and for a new data path on the command line."""

import re
from typing import Any

from reportgen.config.settings import Config, Source
from reportgen.config.shapes import field_shapes, is_settings
from reportgen.config.tree import Node

_FILE_OPTIONS = {"format", "sheet", "delimiter", "decimal", "encoding"}
_OPTIONS_OF_EXTENSION = {
    **dict.fromkeys(["csv", "tsv", "tab", "psv", "txt"], ("decimal", "encoding")),
    **dict.fromkeys(["json", "jsonl", "ndjson"], ("encoding",)),
    **dict.fromkeys(["xlsx", "xlsm", "xlsb", "xls", "ods"], ("sheet", "decimal")),
    **dict.fromkeys(["parquet", "pq", "parq", "arrow", "arrows", "feather", "ipc"], ()),
}


def merge(base: Node | None, over: Node, shape: Any = Config) -> Node:
    """Mappings are merged, and anything else is replaced. Both trees are spelled out."""
    if base is None or not isinstance(base.value, dict) or not isinstance(over.value, dict):
        return over
    outdated = _outdated(base.plain(), over.plain()) if shape is Source else set()
    entries = {name: child for name, child in base.value.items() if name not in outdated}
    shapes = field_shapes(shape) if is_settings(shape) else {}
    for name, child in over.value.items():
        entries[name] = merge(entries.get(name), child, shapes.get(name))
    return Node(entries, over.place)


def _outdated(old: dict[str, Any], new: dict[str, Any]) -> set[str]:
    """The keys of a source that do not apply once it points somewhere else."""
    if "url" in new:
        return {"path", *_FILE_OPTIONS} if "path" in old else set()
    if "path" not in new:
        return set()
    extension = _extension(new["path"])
    if "path" not in old or extension == _extension(old["path"]) or extension not in _OPTIONS_OF_EXTENSION:
        return {"url", "query", "params"}
    return {"url", "query", "params", *_FILE_OPTIONS.difference(_OPTIONS_OF_EXTENSION[extension])}


def _extension(path: object) -> str:
    name = str(path).lower()
    if "://" in name:
        name = name.partition("?")[0]
    return re.sub(r"\.(gz|bz2|xz|zst|lz4|zip)$", "", name).rpartition(".")[2]
