"""The figures of an evaluation, as results.json stores them."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, TypeAlias

from pydantic import Field, FiniteFloat

Number: TypeAlias = FiniteFloat | None
Label: TypeAlias = Annotated[str | None, Field(alias="class")]


def known(value: Any) -> float | None:
    return None if value is None or not math.isfinite(value) else float(value) + 0.0


class Key(NamedTuple):
    """Which of a model's figures."""

    metric: str
    threshold: float | None = None
    label: str | None = None
    average: str | None = None


class Scope(NamedTuple):
    """Which rows: all of them, or one group."""

    slice: str | None = None
    group: str | None = None


WHOLE = Scope()


@dataclass(frozen=True)
class Addressed:
    model: str | None
    metric: str
    threshold: Number
    label: Label
    average: str | None
    slice: str | None
    group: str | None

    @property
    def key(self) -> Key:
        return Key(self.metric, self.threshold, self.label, self.average)

    @property
    def scope(self) -> Scope:
        return Scope(self.slice, self.group)


@dataclass(frozen=True)
class Estimate(Addressed):
    value: Number
    lower: Number = None
    upper: Number = None
    undefined: str | None = None  # why there is no value
    method: str | None = None  # of the interval
    numerator: Number = None
    denominator: Number = None
    baseline: Number = None
    p_value: Number = None  # one-sided, for beating the baseline
    corrected: Number = None  # for the optimism of a threshold picked on this data
    error_bound: Number = None  # from bounded summaries
    caution: str | None = None  # why the interval may not hold its level


@dataclass(frozen=True)
class Profile:
    """What a later run needs to know of a model."""

    name: str
    headline_threshold: Number
    profiled: str  # what the shares are of
    edges: list[FiniteFloat]
    shares: list[FiniteFloat]
    effective_rows: FiniteFloat
