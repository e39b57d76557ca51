"""What a metric declares. Tables, intervals, gates and the glossary all follow from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar, Unpack, get_type_hints

import numpy as np

from reportgen.arrays import Floats

Formula: TypeAlias = Callable[[Any], Any]
Style: TypeAlias = Literal["percent", "score", "count", "amount", "percentage"]
Better: TypeAlias = Literal["higher", "lower"] | None
Function = TypeVar("Function", bound=Formula)


@dataclass(frozen=True)
class Metric:
    name: str
    reads: type  # the kind of summary
    compute: Formula  # over any leading axes; NaN where undefined
    label: str
    formula: str
    meaning: str
    better: Better = "higher"
    range: tuple[float, float] = (0, 1)
    style: Style = "score"
    undefined: str = "there are no rows"  # why, when it is
    baseline: Formula | None = None  # what a model without skill gets
    tested: bool = False  # against that baseline
    parts: Formula | None = None  # a proportion's numerator and denominator
    per_auc: float = 0  # its slope in the ROC AUC, where DeLong's variance carries over
    error_bound: Formula | None = None  # how far merged cells can move it
    all_classes: bool = False  # one value for a multiclass model, not one for each class
    routine: bool = True  # computed for every group, not only where a gate asks

    def __call__(self, summary: Any) -> Floats:
        return evaluated(self.compute, summary)


class Traits(TypedDict, total=False):
    better: Better
    range: tuple[float, float]
    style: Style
    undefined: str
    baseline: Formula
    tested: bool
    per_auc: float
    error_bound: Formula
    all_classes: bool
    routine: bool


METRICS: dict[str, Metric] = {}


def evaluated(formula: Formula, summary: Any) -> Floats:
    """An empty denominator gives NaN, never a warning or an infinity."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        values = np.asarray(formula(summary), float)
    return np.where(np.isfinite(values), values, np.nan)


def metric(label: str, formula: str, **traits: Unpack[Traits]) -> Callable[[Function], Function]:
    """Declare a metric by a function: its name, its docstring as the meaning, and the summary it takes."""

    def declare(function: Function) -> Function:
        _register(function, function, label, formula, dict(traits))
        return function

    return declare


def proportion(label: str, formula: str, **traits: Unpack[Traits]) -> Callable[[Function], Function]:
    """Declare a share of rows, by a function that returns its numerator and denominator."""

    def declare(function: Function) -> Function:
        extra = {"style": "percent", "parts": function, **traits}
        _register(function, lambda summary: np.divide(*function(summary)), label, formula, extra)
        return function

    return declare


def _register(function: Formula, compute: Formula, label: str, formula: str, traits: dict[str, Any]) -> None:
    reads = next(iter(get_type_hints(function).values()))
    meaning = " ".join((function.__doc__ or "").split())
    METRICS[function.__name__] = Metric(function.__name__, reads, compute, label, formula, meaning, **traits)


def family(reads: type) -> list[Metric]:
    return [metric for metric in METRICS.values() if metric.reads is reads]
