"""How far a distribution has moved."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.metrics.metric import metric


@dataclass(frozen=True, kw_only=True)
class Shares:
    """The share of the rows in each bin, in an earlier sample or run and now."""

    before: Floats
    now: Floats
    rows_before: float
    rows_now: float

    @property
    def used(self) -> int:
        """The number of bins that hold a row."""
        return int(np.count_nonzero(self.before + self.now))


@metric(
    "PSI",
    "Σ (now − before) × ln(now / before)",
    better="lower",
    range=(0, math.inf),
    by_group="never",
)
def psi(shares: Shares) -> float:
    """The population stability index: how far the model's outputs have moved, over their earlier deciles."""
    used = shares.before + shares.now > 0
    # Half a row stands in for an empty bin, whose logarithm would be infinite.
    before = np.where(shares.before > 0, shares.before, 0.5 / shares.rows_before)[used]
    now = np.where(shares.now > 0, shares.now, 0.5 / shares.rows_now)[used]
    return float(np.sum((now - before) * np.log(now / before)))


def psi_noise(bins: int, sizes: tuple[float, float], level: float) -> float:
    """The PSI that chance stays under, for samples of these sizes (Yurdakul and Naranjo, 2020)."""
    from scipy.special import chdtri

    return float((1 / sizes[0] + 1 / sizes[1]) * chdtri(max(bins - 1, 1), 1 - level))
