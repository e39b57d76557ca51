"""Replicates of a summary, drawn from the summary and not from the rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Floats
from reportgen.summaries.scores import ScoreTable
from reportgen.summaries.weights import effective_size


def redrawn(table: ScoreTable, replicates: int, seed: int) -> ScoreTable | None:
    """As if the rows were drawn with replacement. A cell is its effective number of equally heavy rows."""
    filled = table.mass > 0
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
        units = int(np.count_nonzero(self.mass))
        picks = np.random.default_rng(self.seed).integers(0, max(units, 1), (self.replicates, units))
        picks += np.arange(self.replicates)[:, None] * units
        return np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(float)

    def __call__(self, sums: Floats) -> Floats:
        """(buckets, ...) to (replicates, ...)."""
        return np.tensordot(self._times_drawn, sums[self.mass > 0], 1)
