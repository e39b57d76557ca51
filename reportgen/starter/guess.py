"""From the columns of a file to the task, the truth and the model, each with its reason."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from reportgen.config import Source, Task
from reportgen.dataset.labels import label_key
from reportgen.dataset.texts import natural
from reportgen.messages import quote
from reportgen.sources.names import listed
from reportgen.starter import naming
from reportgen.starter.class_scores import class_scores
from reportgen.starter.naming import is_named, sureness, words
from reportgen.starter.survey import Column, mean_by_label

T = TypeVar("T")

_MOST_NUMBERED_CLASSES = 20  # more whole numbers are a quantity, unless they count up from 0 or 1


class NoGuessError(Exception):
    """The text says what could not be told."""


@dataclass(frozen=True)
class Guess(Generic[T]):
    value: T
    reason: str


@dataclass(frozen=True)
class Guesses:
    task: Guess[Task]
    truth: Guess[Column]
    prediction: Column | None
    score: Column | None = None
    scores: dict[str, Column] = field(default_factory=dict)  # those named for a class, in binary too
    classes: tuple[str, ...] = ()
    positive: Guess[str] | None = None


def guess(source: Source, columns: Sequence[Column]) -> Guesses:
    columns = [column for column in columns if not _is_bookkeeping(column)]
    truth = _truth(columns)
    others = [column for column in columns if column is not truth.value]
    scores = class_scores(truth.value, others)
    others = [column for column in others if column not in scores.values()]
    with_its_labels = [column for column in others if _shares_labels(column, truth.value)]
    prediction = _surest(with_its_labels, naming.PREDICTION)
    classes = _classes(truth.value, prediction, scores)
    labels = tuple(classes.values())

    if len(classes) == 1:
        raise NoGuessError(f"the task, since {quote(truth.value.name)} holds only {listed(labels)}")
    if len(classes) == 2:
        score, positive = _score_and_positive(source, truth.value, classes, scores, prediction, others)
        return Guesses(
            task=Guess("binary", "there are two classes"),
            truth=truth,
            prediction=prediction,
            score=score,
            scores=scores,
            classes=labels,
            positive=positive,
        )
    if len(scores) < len(classes):
        scores = {}
    predicts_classes = prediction is not None and not _is_quantity(truth.value, classes)
    if len(classes) > 2 and (scores or predicts_classes):
        task: Guess[Task] = Guess("multiclass", f"there are {len(classes)} classes")
        return Guesses(task=task, truth=truth, prediction=prediction, scores=scores, classes=labels)
    predicted_value = _surest([column for column in others if column.is_numeric], naming.PREDICTION)
    if truth.value.is_numeric and predicted_value:
        task = Guess("regression", "the truth is a number with many values")
        return Guesses(task=task, truth=truth, prediction=predicted_value)
    raise NoGuessError(f"which column predicts {quote(truth.value.name)}")


def _classes(truth: Column, prediction: Column | None, scores: dict[str, Column]) -> dict[str, str]:
    """Labels by their keys: those with a score column in the file's order, then the others sorted."""
    scored = {label_key(label): label for label in scores}
    predicted = prediction.labels if prediction else {}
    seen = predicted | truth.labels
    return scored | {key: seen[key] for key in sorted(seen, key=natural) if key not in scored}


def _is_quantity(truth: Column, classes: dict[str, str]) -> bool:
    are_codes = truth.lowest in (0, 1) and truth.highest - truth.lowest + 1 == len(classes)
    is_long = truth.is_numeric and len(classes) > _MOST_NUMBERED_CLASSES
    return truth.is_continuous or (is_long and not are_codes)


def _score_and_positive(
    source: Source,
    truth: Column,
    classes: dict[str, str],
    scores: dict[str, Column],
    prediction: Column | None,
    others: Sequence[Column],
) -> tuple[Column | None, Guess[str]]:
    """Of a binary task. They are guessed together, since a higher score must mean the positive class."""
    customary = _customary_positive(classes)
    if scores:
        label = customary if customary and customary in scores else next(iter(scores))
        return scores[label], Guess(label, "the score is named for it; change the two together")
    score = _score(others, prediction)
    if score is None and prediction is None:
        raise NoGuessError(f"which column predicts {quote(truth.name)}")
    if customary:  # even if it scores lower: that is a fault for the report to show
        return score, Guess(customary, "the usual name of a positive class")
    if score is None:
        rarer = min(classes, key=lambda key: truth.counts[key])
        return None, Guess(classes[rarer], "the rarer class")
    means = mean_by_label(source, truth, score)
    higher = max(classes, key=lambda key: means.get(key, float("-inf")))
    return score, Guess(classes[higher], "its rows score higher on average; check that they should")


def _customary_positive(classes: dict[str, str]) -> str | None:
    for one, other in (list(classes), reversed(classes)):
        if re.fullmatch(naming.POSITIVE, one) and re.fullmatch(naming.NEGATIVE, other):
            return classes[one]
    return None


def _score(columns: Sequence[Column], prediction: Column | None) -> Column | None:
    """By its name or, where nothing else predicts, the only column that could be one."""
    numeric = [column for column in columns if column.is_numeric and column is not prediction]
    numeric = [column for column in numeric if not is_named(column.name, naming.WEIGHT)]
    if prediction and len(prediction.labels) == 2:
        # Never under a half, though both classes are predicted: that is confidence in either prediction.
        numeric = [column for column in numeric if not (column.is_share and column.lowest >= 0.5)]
    continuous = [column for column in numeric if column.is_continuous]
    shares = [column for column in continuous if column.is_share]
    names = naming.SCORE + naming.PREDICTION
    by_name = _surest(shares, names) or _surest(continuous, names) or _surest(numeric, naming.SCORE)
    if by_name or prediction:
        return by_name
    return next((group[0] for group in (shares, numeric) if len(group) == 1), None)


def _truth(columns: Sequence[Column]) -> Guess[Column]:
    outputs = [column for column in columns if is_named(column.name, *naming.PREDICTION) or _is_score(column)]
    candidates = [column for column in columns if column not in outputs]
    if named := _surest(candidates, naming.TRUTH):
        return Guess(named, "by its name")

    def share_with_scores(column: Column) -> float:
        if column.is_continuous or not column.labels:
            return 0
        return min(len(class_scores(column, columns)) / len(column.labels), 1)

    def is_in_an_outputs_name(column: Column) -> bool:
        return any(_mentions(output.name, column.name) for output in outputs)

    def has_an_outputs_labels(column: Column) -> bool:
        return any(_shares_labels(output, column) for output in outputs)

    # Each clue narrows the candidates that the surer ones before it left.
    clues: dict[str, Callable[[Column], float]] = {
        "the scores are named for its values": share_with_scores,
        "the prediction is named for it": is_in_an_outputs_name,
        "it holds the same labels as the prediction": has_an_outputs_labels,
        "by its name": lambda column: is_named(column.name, naming.PERHAPS_TRUTH),
        "no other column could be": lambda column: _could_be_truth(column, columns),
    }
    reason = None
    for clue, strength in clues.items():
        strengths = {column: strength(column) for column in candidates}
        if best := max(strengths.values(), default=0):
            candidates = [column for column in candidates if strengths[column] == best]
            reason = clue
        if reason and len(candidates) == 1:
            return Guess(candidates[0], reason)
    among = f" ({listed([column.name for column in candidates])} could each be)" if reason else ""
    raise NoGuessError(f"which column holds the truth{among}")


def _could_be_truth(column: Column, columns: Sequence[Column]) -> bool:
    others = [other for other in columns if other is not column and other.is_continuous]
    if len(column.labels) == 2:
        return any(other.is_share or is_named(other.name, *naming.SCORE) for other in others)
    predictions = [other for other in others if is_named(other.name, *naming.PREDICTION)]
    return column.is_numeric and any(column.lowest <= other.mean <= column.highest for other in predictions)


def _is_score(column: Column) -> bool:
    """A test's `score` is a quantity to predict, and `true_score` says so."""
    is_truth = is_named(column.name, naming.SURELY_TRUTH) and not column.is_share
    return column.is_continuous and is_named(column.name, *naming.SCORE) and not is_truth


def _mentions(output: str, name: str) -> bool:
    return f"_{words(name)}_" in f"_{words(output)}_"


def _shares_labels(prediction: Column, truth: Column) -> bool:
    return not prediction.is_continuous and bool(prediction.labels.keys() & truth.labels.keys())


def _surest(columns: Sequence[Column], patterns: list[str]) -> Column | None:
    """The column whose name fits the earliest pattern."""
    named = [column for column in columns if is_named(column.name, *patterns)]
    return max(named, key=lambda column: sureness(column.name, patterns), default=None)


def _is_bookkeeping(column: Column) -> bool:
    if is_named(column.name, *naming.TRUTH, *naming.PREDICTION, naming.PERHAPS_TRUTH, "(label|class)_id"):
        return False
    return column.name == naming.CANDIDATE or is_named(column.name, naming.ID, naming.FOLD)
