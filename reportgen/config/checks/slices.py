"""Faults in the slices and folds."""

from itertools import pairwise

from reportgen.config.checks.common import Faults, repeats
from reportgen.config.origin import Key
from reportgen.config.settings import Config, Slice
from reportgen.messages import quote


def slices_faults(config: Config) -> Faults:
    groupings = {("slices", i): grouping for i, grouping in enumerate(config.slices)}
    for key, grouping in [*groupings.items(), (("folds",), config.folds)]:
        if grouping:
            for i in repeats(grouping.columns):
                yield key, f"names the column {quote(grouping.columns[i])} twice. Keep one."
            yield from slice_faults(key, grouping, config)
    if config.folds and config.folds.reference:
        yield ("folds", "reference"), "is for a slice. Remove it."
    for i in repeats([frozenset(grouping.columns) for grouping in config.slices]):
        yield ("slices", i), f"{quote(' × '.join(config.slices[i].columns))} is listed twice. Keep one."


def slice_faults(key: Key, one: Slice, config: Config) -> Faults:
    if isinstance(one.bands, tuple):
        for low, high in pairwise(one.bands):
            if low >= high:
                yield (*key, "bands"), f"has {high:g} after {low:g}. List each value once, the least first."
    for i in repeats(one.order):
        yield (*key, "order", i), f"{quote(one.order[i])} is listed twice. Keep one."
    if one.reference and not config.task_keys.has_positive_class:
        problem = f"compares the shares of groups that are flagged, and a {config.task} task flags nothing"
        yield (*key, "reference"), f"{problem}. Remove it."
