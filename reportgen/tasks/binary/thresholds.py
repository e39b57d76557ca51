"""Choosing the thresholds at which a binary model is judged. Judging them may take other rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import ROUND_FLOOR, ROUND_HALF_EVEN, Context
from functools import partial

import numpy as np

from reportgen import formatting
from reportgen.arrays import Floats
from reportgen.config import Config, UseCase
from reportgen.dataset.rows import ModelFacts
from reportgen.evaluation.wanted import Wanted
from reportgen.metrics import Registry, search
from reportgen.record.use_cases import Choice
from reportgen.summaries.counts import Confusion
from reportgen.summaries.scores import ScoreTable
from reportgen.tasks.binary.assuring import Assurer, ClusteredTable
from reportgen.tasks.binary.details import Assurance
from reportgen.tasks.binary.suggestion import suggest_threshold

DEFAULT_THRESHOLDS = (0.2, 0.5, 0.8)
_PREDICTION = "prediction"


@dataclass(frozen=True, kw_only=True)
class ModelThresholds:
    """One model's thresholds. None stands for its prediction column."""

    shown: dict[float | None, str]  # ascending, each with a text that reproduces its counts
    listed: tuple[float | None, ...]  # by the config, or by default
    every: tuple[float | None, ...]  # those shown, and those that are only asked for
    headline: float | None
    choices: tuple[Choice, ...]  # by use case
    assurances: Mapping[str, Assurance] = field(
        default_factory=dict
    )  # of use cases whose limits are met here
    suggested: float | None = None  # leads the report where our default is useless; never a gate's

    @property
    def numbers(self) -> list[float]:
        return [threshold for threshold in self.every if threshold is not None]

    @property
    def searched(self) -> list[float]:
        return [choice.nearest for choice in self.choices if choice.searched and choice.nearest is not None]


@dataclass(frozen=True, kw_only=True)
class ThresholdRules:
    """What the config says of one model's thresholds, before any score is seen."""

    model: ModelFacts
    listed: tuple[float, ...]  # where there are none, the quartiles of the scores are taken
    use_cases: tuple[UseCase, ...]
    asked: tuple[float, ...]
    metrics: Registry
    level: float
    left_to_us: bool  # the config names no threshold and no use case

    @classmethod
    def of(cls, config: Config, wanted: Wanted, position: int, model: ModelFacts) -> "ThresholdRules":
        by_default = DEFAULT_THRESHOLDS if model.probability else ()
        return cls(
            model=model,
            listed=config.models[position].thresholds or config.thresholds or by_default,
            use_cases=config.use_cases,
            asked=tuple(wanted.thresholds),
            metrics=wanted.metrics,
            level=config.intervals.level,
            left_to_us=not (config.models[position].thresholds or config.thresholds or config.use_cases),
        )

    @property
    def fixed(self) -> list[float]:
        """The thresholds that are given by their value."""
        of_use_cases = [case.threshold for case in self.use_cases if case.threshold is not None]
        return [*self.listed, *of_use_cases, *self.asked]

    @property
    def depend_on_scores(self) -> bool:
        searching = any(case.threshold is None for case in self.use_cases)
        return self.model.has_scores and (searching or not self.listed)

    def choose(self, table: ScoreTable | None, clustered: ClusteredTable | None = None) -> ModelThresholds:
        """Settle the thresholds on these scores. A model without scores has only its prediction."""
        if table is None:
            only = (None,)
            return ModelThresholds(
                shown={None: _PREDICTION}, listed=only, every=only, headline=None, choices=()
            )
        listed = self.listed or self._quartiles(table)
        settled = [self._choice(case, table, clustered) for case in self.use_cases]
        choices = tuple(choice for choice, _ in settled)
        chosen = [choice.nearest for choice in choices if choice.nearest is not None]
        texts = {threshold: self._text(threshold, table) for threshold in {*listed, *chosen}}
        suggested = None
        if self.left_to_us:
            own_cuts = partial(cuts, model=self.model)
            suggested = suggest_threshold(table, own_cuts, probability=self.model.probability)
        if suggested is not None:
            texts[suggested] = formatting.exact(suggested)
        shown: dict[float | None, str] = {threshold: texts[threshold] for threshold in sorted(texts)}
        if self.model.has_prediction:
            shown[None] = _PREDICTION
        usual = 0.5 if 0.5 in listed else listed[0]
        return ModelThresholds(
            shown=shown,
            listed=listed,
            every=tuple(dict.fromkeys([*shown, *self.fixed])),
            headline=chosen[0] if chosen else usual,
            choices=choices,
            assurances={choice.name: assurance for choice, assurance in settled if assurance},
            suggested=suggested,
        )

    def _quartiles(self, table: ScoreTable) -> tuple[float, ...]:
        quartiles = table.distribution().quantiles(np.array([0.25, 0.5, 0.75]))
        return tuple(self._as_written(score) for score in np.unique(quartiles))

    def _choice(
        self, case: UseCase, table: ScoreTable, clustered: ClusteredTable | None
    ) -> tuple[Choice, Assurance | None]:
        nearest, met, assurance = case.threshold, True, None
        if nearest is None:
            with_odds = self.model.probability and needs_odds(case, self.metrics)
            best, meets = search.choose(search.sweep(table, with_odds=with_odds), case, self.metrics)
            cell, met = int(best), bool(meets)
            if met and (case.at_least or case.at_most):
                assurer = Assurer(
                    case=case,
                    table=table,
                    clustered=clustered,
                    metrics=self.metrics,
                    level=self.level,
                    written=partial(self._written, table),
                )
                cell, assurance = assurer.assure(cell)
                met = assurance.sure or not case.confident
            nearest = self._as_written(table.scores[cell])
        choice = Choice(
            name=case.name,
            model=self.model.name,
            threshold=nearest if met else None,
            nearest=nearest,
            searched=case.threshold is None,
            corrected={},
        )
        return choice, assurance

    def _written(self, table: ScoreTable, cell: int) -> tuple[float, str]:
        threshold = self._as_written(table.scores[cell])
        return threshold, self._text(threshold, table)

    def _as_written(self, score: float) -> float:
        """A float32 score of 0.7 is the threshold 0.7, and not 0.699999988."""
        return float(str(np.float32(score))) if self.model.single_precision else float(score) + 0.0

    def _text(self, threshold: float, table: ScoreTable) -> str:
        if threshold not in self.fixed:
            cell = int(np.searchsorted(table.scores, cuts(threshold, self.model)))
            threshold = printable(table, cell, self.model)
        return formatting.exact(threshold)


def cuts(thresholds: Floats | list[float] | float, model: ModelFacts) -> Floats:
    """Thresholds in the scores' own precision, so that a float32 score of 0.7 meets 0.7."""
    with np.errstate(over="ignore"):
        return np.asarray(thresholds, np.float32 if model.single_precision else float).astype(float)


def needs_odds(case: UseCase, metrics: Registry) -> bool:
    """Whether the goal names a metric that takes the threshold as a probability."""
    names = (case.maximize, *case.at_least, *case.at_most)
    return any(metrics[name].needs_odds for name in names if name)


def printable(table: ScoreTable, cell: int, model: ModelFacts) -> float:
    """The threshold of fewest digits, from three, that flags this cell and not the one below."""
    score = float(table.scores[cell])
    below = table.highest[cell - 1] if cell else -np.inf
    for digits in range(3, 17):
        for rounding in (ROUND_HALF_EVEN, ROUND_FLOOR):
            short = float(Context(digits, rounding).create_decimal_from_float(score))
            if below < cuts(short, model) <= score:
                return short
    return score


def confusion_at(table: ScoreTable, thresholds: Floats | float, model: ModelFacts) -> Confusion:
    confusion = table.at(cuts(thresholds, model))
    return replace(confusion, odds=search.odds(thresholds)) if model.probability else confusion
