"""Replicates of a summary, drawn from the summary and not from the rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Floats
from reportgen.summaries.scores import ScoreTable
from reportgen.summaries.weights import effective_size

# Drawing n of n units gives intervals that are too narrow where units are few. Drawing n - 3, scaled up,
# widens a 95% interval about as much as Student's t on n - 1 degrees of freedom does.
_LEFT_UNDRAWN = 3


def redrawn(table: ScoreTable, replicates: int, seed: int) -> ScoreTable | None:
    """Replicates of a table, as if its rows were drawn with replacement.

    A cell stands for its effective number of equally heavy rows.
    """
    filled = table.squares > 0  # a weight whose square underflows has no effective rows
    if not replicates or not filled.any():
        return None
    # Single precision drops the rounding that scaling all weights leaves, which could change a draw.
    sizes = effective_size(table.mass, table.squares)[filled]
    sizes = sizes.astype(np.float32).astype(float)
    rows = round(sizes.sum())
    draws = np.random.default_rng(seed).multinomial(rows, sizes / sizes.sum(), replicates)
    mass = np.zeros((replicates, *table.mass.shape))
    mass[:, filled] = draws * (table.mass[filled] / sizes * (sizes.sum() / rows))
    return replace(table, mass=mass)


@dataclass(frozen=True)
class BucketDraws:
    """One draw of the buckets with replacement. It serves every model, which pairs their replicates."""

    mass: Floats  # (buckets,)
    replicates: int
    seed: int

    @cached_property
    def _times_drawn(self) -> Floats:
        """(replicates, filled buckets), scaled to stand for all of them."""
        units = int(np.count_nonzero(self.mass))
        drawn = max(units - _LEFT_UNDRAWN, 1)
        picks = np.random.default_rng(self.seed).integers(0, units, (self.replicates, drawn))
        # Each replicate gets its own range, so that one bincount serves them all.
        picks += np.arange(self.replicates)[:, None] * units
        times = np.bincount(picks.ravel(), minlength=self.replicates * units)
        return times.reshape(self.replicates, units) * (units / drawn)

    def __call__(self, sums: Floats) -> Floats:
        """Sums by bucket, as (buckets, ...), to their totals in each replicate, as (replicates, ...)."""
        return np.tensordot(self._times_drawn, sums[self.mass > 0], 1)
