"""Where the rows come from: files, folders, URLs, databases and tables, as labels, texts and numbers."""

from reportgen.sources.columns import Batch, Fingerprint, Need, Opened, Part
from reportgen.sources.opening import column_names, open_source, open_table, peek

__all__ = [
    "Batch",
    "Fingerprint",
    "Need",
    "Opened",
    "Part",
    "column_names",
    "open_source",
    "open_table",
    "peek",
]
