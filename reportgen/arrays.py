"""Array types, a bit mixer, and the sum that joins the summaries of two batches of rows."""

from dataclasses import fields, replace
from typing import Any, Self, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Summary = TypeVar("Summary")


def mixed(bits: NDArray[np.uint64], seed: int = 0) -> NDArray[np.uint64]:
    """Hashes that look uniform: one step of SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = bits + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))


def add(first: Summary, second: Summary) -> Summary:
    """Add with `+`, but tuples by position and dicts by key. None is the summary of no rows."""
    left: Any = first
    right: Any = second
    if left is None or right is None:
        return second if left is None else first
    if isinstance(left, tuple):
        return cast(Summary, tuple(add(a, b) for a, b in zip(left, right, strict=True)))
    if isinstance(left, dict):
        return cast(Summary, {key: add(left.get(key), right.get(key)) for key in {**left, **right}})
    return cast(Summary, left + right)


class Additive:
    """Makes a dataclass add field by field."""

    def __add__(self, other: Self) -> Self:
        this: Any = self
        sums = {f.name: add(getattr(self, f.name), getattr(other, f.name)) for f in fields(this)}
        return cast(Self, replace(this, **sums))
