"""The excluded rows beside the used ones, by a feature."""

from collections.abc import Iterator

import numpy as np

from reportgen.arrays import Floats
from reportgen.dataset.features.binning import COARSE, binning_of
from reportgen.dataset.features.bins import Feature
from reportgen.dataset.features.cells import Column
from reportgen.dataset.features.kinds import reason_to_refuse
from reportgen.dataset.rows import Breakdown, Part


def by_feature(column: Column) -> Breakdown | None:
    """The column's two sets are the used and the excluded rows.

    It is binned anew, since a category whose every row was excluded is none of the feature's.
    """
    if reason_to_refuse(column):
        return None
    feature = Feature.of(column.name, binning_of(column, COARSE, column.sets[0].rows.config.min_group))
    used_cases, excluded_cases = (
        np.bincount(feature.codes(cells.values), cells.rows.cases_in_data, len(feature.bins)).astype(float)
        for cells in column.sets
    )
    sampled = [cells.rows.lines for cells in column.sets if cells.rows.chances is not None]
    return Breakdown(
        column=column.name,
        parts=tuple(_parts(feature, used_cases, excluded_cases)),
        used=float(used_cases.sum()),
        excluded=float(excluded_cases.sum()),
        of_feature=True,
        sampled=min(sampled, default=None),
    )


def _parts(feature: Feature, used: Floats, excluded: Floats) -> Iterator[Part]:
    """The numbers on either side of each cut, and every other bin by itself."""

    def part(name: str, first: int, last: int, cut: float | None = None) -> Part:
        used_cases, excluded_cases = (float(cases[first : last + 1].sum()) for cases in (used, excluded))
        return Part(name=name, cut=cut, used=used_cases, excluded=excluded_cases)

    top = feature.ranges - 1
    for code, found in enumerate(feature.bins):
        if found.kind != "range" or found.value is not None:
            yield part(found.label, code, code)
        if found.low is not None and used[:code].any() and used[code : top + 1].any():
            yield part("at least" if found.includes_low else "above", code, top, found.low)
            yield part("below" if found.includes_low else "at most", 0, code - 1, found.low)
