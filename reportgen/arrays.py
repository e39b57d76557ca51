"""Array types, and the sum that joins the summaries of two batches of rows."""

from dataclasses import fields, replace
from typing import Any, Self, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Summary = TypeVar("Summary")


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
