"""What results of version 0.1.0 do not store, worked out from what they do."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from reportgen.dataset.groups.bands import band_start
from reportgen.dataset.rows import MISSING, OTHER, Grouping
from reportgen.record.results import Results


def groupings_of(results: Results) -> list[Grouping]:
    """From the groups that the estimates name. All count as slices, which is all that matching needs."""
    groups: dict[str, dict[str, None]] = defaultdict(dict)
    for estimate in results.metrics:
        if estimate.slice is not None and estimate.group is not None:
            groups[estimate.slice][estimate.group] = None
    return [_with_cuts(name, tuple(names)) for name, names in groups.items()]


def _with_cuts(name: str, groups: tuple[str, ...]) -> Grouping:
    grouping = Grouping(kind="slice", name=name, groups=groups, columns=tuple(name.split(" × ")), cuts={})
    values: dict[str, set[str]] = defaultdict(set)
    for group in set(groups) - {OTHER}:
        for column, value in zip(grouping.columns, group.split(" × "), strict=False):
            values[column].add(value)
    cuts = {column: _cuts(names - {MISSING}) for column, names in values.items()}
    return replace(grouping, cuts={column: found for column, found in cuts.items() if found})


def _cuts(names: Collection[str]) -> tuple[float, ...]:
    """Where each band after the first starts, if these are the names of bands."""
    if not any(" " in name for name in names):  # plain numbers
        return ()
    try:
        return tuple(sorted(map(band_start, names))[1:])
    except ValueError:
        return ()
