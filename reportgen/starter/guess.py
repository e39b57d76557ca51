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
    labels = truth.value.labels
    others = [column for column in columns if column is not truth.value]
    scores = class_scores(truth.value, others)
    others = [column for column in others if column not in scores.values()]
    prediction = _surest(
        [column for column in others if _shares_labels(column, truth.value)], naming.PREDICTION
    )
    spelled = {label_key(label): label for label in scores}
    seen = (prediction.labels if prediction else {}) | labels
    classes = spelled | {key: seen[key] for key in sorted(seen, key=natural) if key not in spelled}

    if len(classes) == 2:
        return _binary(source, truth, classes, scores, prediction, others)
    if len(scores) < max(len(classes), 2):
        scores = {}
    if len(classes) > 2 and (scores or (prediction and not _is_quantity(truth.value, classes))):
        task: Guess[Task] = Guess("multiclass", f"there are {len(classes)} classes")
        return Guesses(task, truth, prediction, scores=scores, classes=tuple(classes.values()))
    name = quote(truth.value.name)
    if len(classes) == 1:
        raise NoGuessError(f"the task, since {name} holds only {listed(list(classes.values()))}")
    if truth.value.is_numeric and (value := _surest([c for c in others if c.is_numeric], naming.PREDICTION)):
        return Guesses(Guess("regression", "the truth is a number with many values"), truth, value)
    raise NoGuessError(f"which column predicts {name}")


def _is_quantity(truth: Column, classes: dict[str, str]) -> bool:
    are_codes = truth.lowest in (0, 1) and truth.highest - truth.lowest + 1 == len(classes)
    is_long = truth.is_numeric and len(classes) > _MOST_NUMBERED_CLASSES
    return truth.is_continuous or (is_long and not are_codes)


def _binary(
    source: Source,
    truth: Guess[Column],
    classes: dict[str, str],
    scores: dict[str, Column],
    prediction: Column | None,
    others: Sequence[Column],
) -> Guesses:
    customary = _customary_positive(classes)
    score: Column | None
    if scores:
        label = customary if customary and customary in scores else next(iter(scores))
        score, positive = scores[label], Guess(label, "the score is named for it; change the two together")
    else:
        found = _score(others, prediction)
        if not (found or prediction):
            raise NoGuessError(f"which column predicts {quote(truth.value.name)}")
        if customary:  # even if it scores lower: that is a fault for the report to show
            positive = Guess(customary, "the usual name of a positive class")
        elif found:
            means = mean_by_label(source, truth.value, found)
            key = max(classes, key=lambda key: means.get(key, float("-inf")))
            positive = Guess(classes[key], "its rows score higher on average; check that they should")
        else:
            positive = Guess(classes[min(classes, key=truth.value.counts.__getitem__)], "the rarer class")
        score = found
    task: Guess[Task] = Guess("binary", "there are two classes")
    return Guesses(task, truth, prediction, score, scores, tuple(classes.values()), positive)


def _customary_positive(classes: dict[str, str]) -> str | None:
    for one, other in (list(classes), reversed(classes)):
        if re.fullmatch(naming.POSITIVE, one) and re.fullmatch(naming.NEGATIVE, other):
            return classes[one]
    return None


def _score(columns: Sequence[Column], prediction: Column | None) -> Column | None:
    numeric = [
        c for c in columns if c.is_numeric and c is not prediction and not is_named(c.name, naming.WEIGHT)
    ]
    if prediction and len(prediction.labels) == 2:
        # Never under a half, though both classes are predicted: that is confidence in either prediction.
        numeric = [column for column in numeric if not (column.is_share and column.lowest >= 0.5)]
    continuous = [column for column in numeric if column.is_continuous]
    shares = [column for column in continuous if column.is_share]
    named = naming.SCORE + naming.PREDICTION
    unnamed = [] if prediction else [group[0] for group in (shares, numeric) if len(group) == 1]
    by_name = _surest(shares, named) or _surest(continuous, named) or _surest(numeric, naming.SCORE)
    return by_name or next(iter(unnamed), None)


def _truth(columns: Sequence[Column]) -> Guess[Column]:
    outputs = [c for c in columns if is_named(c.name, *naming.PREDICTION) or _is_score(c)]
    candidates = [column for column in columns if column not in outputs]
    if named := _surest(candidates, naming.TRUTH):
        return Guess(named, "by its name")

    def share_with_scores(column: Column) -> float:
        scored = 0 if column.is_continuous else len(class_scores(column, columns))
        return scored and min(scored / len(column.labels), 1)

    # Each clue narrows the candidates that the surer ones before it left.
    clues: dict[str, Callable[[Column], float]] = {
        "the scores are named for its values": share_with_scores,
        "the prediction is named for it": lambda c: any(_mentions(o.name, c.name) for o in outputs),
        "it holds the same labels as the prediction": lambda c: any(_shares_labels(o, c) for o in outputs),
        "by its name": lambda c: is_named(c.name, naming.PERHAPS_TRUTH),
        "no other column could be": lambda c: _could_be_truth(c, columns),
    }
    reason = None
    for clue, strength in clues.items():
        strengths = [strength(column) for column in candidates]
        if best := max(strengths, default=0):
            candidates = [column for column, s in zip(candidates, strengths, strict=True) if s == best]
            reason = clue
        if reason and len(candidates) == 1:
            return Guess(candidates[0], reason)
    among = f" ({listed([column.name for column in candidates])} could each be)" if reason else ""
    raise NoGuessError(f"which column holds the truth{among}")


def _could_be_truth(column: Column, columns: Sequence[Column]) -> bool:
    others = [other for other in columns if other is not column and other.is_continuous]
    if len(column.labels) == 2:
        return any(other.is_share or is_named(other.name, *naming.SCORE) for other in others)
    estimates = [other for other in others if is_named(other.name, *naming.PREDICTION)]
    return column.is_numeric and any(column.lowest <= other.mean <= column.highest for other in estimates)


def _is_score(column: Column) -> bool:
    """A test's `score` is a quantity to predict, and `true_score` says so."""
    is_truth = is_named(column.name, naming.TRUTH[0]) and not column.is_share
    return column.is_continuous and is_named(column.name, *naming.SCORE) and not is_truth


def _mentions(output: str, name: str) -> bool:
    return f"_{words(name)}_" in f"_{words(output)}_"


def _shares_labels(prediction: Column, truth: Column) -> bool:
    return not prediction.is_continuous and bool(prediction.labels.keys() & truth.labels.keys())


def _surest(columns: Sequence[Column], patterns: list[str]) -> Column | None:
    named = [column for column in columns if is_named(column.name, *patterns)]
    return max(named, key=lambda column: sureness(column.name, patterns), default=None)


def _is_bookkeeping(column: Column) -> bool:
    if is_named(column.name, *naming.TRUTH, *naming.PREDICTION, naming.PERHAPS_TRUTH, "(label|class)_id"):
        return False
    return column.name == ".config" or is_named(column.name, naming.ID, naming.FOLD)
