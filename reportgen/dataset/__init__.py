"""From a config and its data to clean rows, and the facts about them."""

from reportgen.dataset.opening import open_dataset
from reportgen.dataset.rows import Dataset, Facts, Rows

__all__ = ["Dataset", "Facts", "Rows", "open_dataset"]
