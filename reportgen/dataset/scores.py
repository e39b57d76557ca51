"""The range of the numbers: what a column may hold, and whether a model's scores are probabilities."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Additive, Bools, add
from reportgen.config.origin import Key
from reportgen.config.settings import Config
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.plan import ColumnPlan
from reportgen.messages import quote

ROUNDING = 1e-6  # a few steps of float32 beyond 0 or 1
ROUNDING_OF_A_CLASS = 0.005  # probabilities printed with two decimals
MOST_ROUNDING_OF_A_SUM = 0.1
LARGEST_SCORE = 1e150
LARGEST_VALUE = 1e50  # the variance of a weighted squared error holds six such factors


@dataclass(frozen=True)
class ScoreRange:
    least: float
    greatest: float

    def __add__(self, other: "ScoreRange") -> "ScoreRange":
        return ScoreRange(min(self.least, other.least), max(self.greatest, other.greatest))


@dataclass(frozen=True)
class ScoreSurvey(Additive):
    """In chunks of one model's scores."""

    improbable: int
    single_precision: int
    range: ScoreRange | None


def survey_scores(chunk: Chunk, columns: Sequence[str], declared: bool | None) -> ScoreSurvey:
    improbable, extent = False, None
    for column in columns:
        scores = chunk.numbers[column]
        own = ScoreRange(float(scores.min()), float(scores.max()))
        extent = add(extent, own)
        if own.least < -ROUNDING or own.greatest > 1 + ROUNDING:
            improbable = True
            _check_size(chunk, column, LARGEST_SCORE, "Use a smaller scale, such as the logarithm.")
            if declared:
                problem = "is not a probability. Scale it to [0, 1], or set `probability: false`."
                wide = scores.astype(np.float64)
                _refuse(chunk, column, (wide < -ROUNDING) | (wide > 1 + ROUNDING), problem)
    if len(columns) > 1 and not improbable and declared is not False:
        improbable = not _add_to_one(chunk, columns, bool(declared))
    single = any(chunk.numbers[column].dtype == np.float32 for column in columns)
    return ScoreSurvey(int(improbable), int(single), extent)


def check_values(chunk: Chunk, plan: ColumnPlan) -> None:
    """Weights, and the truth and predictions of a regression."""
    config = plan.config
    if config.weight:
        _refuse(
            chunk, config.weight, chunk.numbers[config.weight] < 0, "is negative. A weight must be 0 or more."
        )
        _check_size(
            chunk, config.weight, LARGEST_VALUE, "Only the weights' ratios matter, so divide them all."
        )
    if config.task == "regression":
        for column in filter(None, [config.truth, *(model.prediction for model in plan.models)]):
            _check_size(
                chunk, column, LARGEST_VALUE, "Use a larger unit, or a blank if it marks a missing value."
            )


def check_thresholds(config: Config, n: int) -> None:
    """For a model whose scores are probabilities."""
    for key, threshold in _thresholds(config, n):
        if threshold is not None and not 0 <= threshold <= 1:
            fix = (
                f"For {threshold:g}%, write {threshold / 100:g}"
                if 1 < threshold <= 100
                else "Use one in that range"
            )
            raise config.origin.fault(
                key,
                f"the threshold {threshold:g} is outside [0, 1], but the scores of "
                f"{quote(config.models[n].name)} are probabilities. {fix}. For other scores, set "
                "`probability: false` on the model, or give each model its own `thresholds`.",
            )


def _thresholds(config: Config, n: int) -> Iterator[tuple[Key, float | None]]:
    model = config.models[n]
    key: Key = ("thresholds",) if model.thresholds is None else ("models", n, "thresholds")
    listed = config.thresholds if model.thresholds is None else model.thresholds
    yield from (((*key, i), threshold) for i, threshold in enumerate(listed or ()))
    yield from ((("use_cases", i, "threshold"), case.threshold) for i, case in enumerate(config.use_cases))
    for i, gate in enumerate(config.gates):
        if model.name in (gate.model or config.models[0].name, gate.versus):
            yield ("gates", i, "threshold"), gate.threshold


def _add_to_one(chunk: Chunk, columns: Sequence[str], declared: bool) -> bool:
    sums = np.zeros(chunk.size)
    for column in columns:
        sums += chunk.numbers[column]
    wrong = np.abs(sums - 1) > min(ROUNDING_OF_A_CLASS * len(columns), MOST_ROUNDING_OF_A_SUM) + ROUNDING
    if declared and wrong.any():
        row = wrong.argmax()
        problem = f"this row's {len(columns)} class probabilities add up to {sums[row]:.6g}, not 1."
        raise chunk.fault(
            row, columns[0], f"{problem} List every class in `scores`, or set `probability: false`."
        )
    return not wrong.any()


def _check_size(chunk: Chunk, column: str, largest: float, fix: str) -> None:
    values = chunk.numbers[column]
    if values.dtype != np.float32:  # which ends near 3e38
        _refuse(
            chunk, column, np.abs(values) > largest, f"is too large to compute with (over {largest:g}). {fix}"
        )


def _refuse(chunk: Chunk, column: str, wrong: Bools, problem: str) -> None:
    if wrong.any():
        row = wrong.argmax()
        raise chunk.fault(row, column, f"{str(chunk.numbers[column][row]).removesuffix('.0')} {problem}")
