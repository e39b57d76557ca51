"""Looking estimates up."""

import math
from collections.abc import Iterable, Iterator

from reportgen.dataset.rows import Grouping
from reportgen.metrics.intervals import critical_value
from reportgen.record.estimates import WHOLE, Estimate, Key, Scope


class Estimates:
    def __init__(self, estimates: Iterable[Estimate]) -> None:
        self._by_address = {
            (estimate.model, estimate.key, estimate.scope): estimate for estimate in estimates
        }

    def __iter__(self) -> Iterator[Estimate]:
        return iter(self._by_address.values())

    def __getitem__(self, address: tuple[str | None, Key]) -> Estimate:
        """For the whole data."""
        return self._by_address[*address, WHOLE]

    def get(self, model: str | None, key: Key, scope: Scope = WHOLE) -> Estimate | None:
        return self._by_address.get((model, key, scope))

    def by_group(self, model: str | None, key: Key, grouping: Grouping) -> list[Estimate]:
        found = (self.get(model, key, Scope(grouping.name, group)) for group in grouping.groups)
        return [estimate for estimate in found if estimate]


def standard_error(estimate: Estimate, level: float, side: int = 0) -> float:
    """What an interval implies: its lower half (-1), its upper half (1) or both (0)."""
    if estimate.value is None or estimate.lower is None or estimate.upper is None:
        return math.nan
    below, above = max(0, estimate.value - estimate.lower), max(0, estimate.upper - estimate.value)
    return (below, (below + above) / 2, above)[side + 1] / critical_value(level)
