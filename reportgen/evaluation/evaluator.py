"""What each task gives the shared evaluation."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, TypeAlias

from reportgen.arrays import Bools, Floats
from reportgen.config import Config
from reportgen.dataset.rows import Dataset
from reportgen.evaluation.details import Detail
from reportgen.evaluation.measurements import Measurement, Resampled, read
from reportgen.evaluation.scopes import Scopes
from reportgen.metrics import Metric, family
from reportgen.record.estimates import Key
from reportgen.summaries.distribution import EXACT_LINES
from reportgen.summaries.weights import Size, Weights

Measurements: TypeAlias = dict[Key, Measurement]


class Pairing(NamedTuple):
    """Two models, by position, and the thresholds at which they are compared."""

    model: int
    versus: int
    threshold: float | None = None
    versus_threshold: float | None = None


@dataclass(frozen=True)
class ScopeMeasurements:
    """All that is read from one scope's rows."""

    rows: int
    size: Size
    data: Measurements
    models: list[Measurements]
    agreements: Mapping[Pairing, Floats] = field(default_factory=dict)  # as from `agreement`
    auc_variances: Mapping[tuple[int, int], float] = field(default_factory=dict)  # of differences
    details: tuple[Detail, ...] = ()  # for the whole data only


def agreement(first: Bools, second: Bools, weights: Weights) -> Floats:
    """(mass and squared weights) × (neither, only the second, only the first, both)."""
    return weights.totals(2 * first.view("i1") + second, 4)


class Evaluator(ABC):
    families: ClassVar[tuple[type, ...]]  # the kinds of summary whose metrics apply

    def __init__(self, config: Config, dataset: Dataset) -> None:
        self.config, self.dataset, self.facts = config, dataset, dataset.facts
        self.bounded = self.facts.lines > EXACT_LINES
        self.independent = self.facts.cluster is None
        self.position = {model.name: index for index, model in enumerate(config.models)}
        gated = [
            (self.position[gate.model] if gate.model else 0, self.position[gate.versus])
            for gate in config.gates
            if gate.versus in self.position
        ]
        self.pairs = list(dict.fromkeys([*((0, other) for other in range(1, len(config.models))), *gated]))

    @abstractmethod
    def measure(self, scopes: Scopes) -> Iterator[ScopeMeasurements]:
        """For each scope in turn."""

    def matches(self) -> dict[Pairing, str | None]:
        """Each comparison to make, with the use case that it is for."""
        return {Pairing(*pair): None for pair in self.pairs}

    def metrics(self, reads: type, scopes: Scopes) -> list[Metric]:
        gated = {gate.metric for gate in self.config.gates if gate.slice}
        return [
            metric
            for metric in family(reads)
            if scopes.whole or metric.by_group == "always" or metric.name in gated
        ]

    def read_all(self, view: Resampled[Any], scopes: Scopes, threshold: float | None = None) -> Measurements:
        return {Key(m.name, threshold): read(m, view) for m in self.metrics(type(view.exact), scopes)}
