"""The text of a first config: guesses with their reasons, and next steps as comments."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence

import yaml

from reportgen.starter import naming
from reportgen.starter.class_scores import add_up_to_one
from reportgen.starter.guess import Guesses
from reportgen.starter.naming import is_named
from reportgen.starter.survey import Column

_HEADER = """\
# A first config, written by `reportgen init`. Check each line marked "guess", then `reportgen run` it.
# `reportgen check` tests your edits against the data.
"""
_NEXT_STEPS = {
    "binary": [
        "thresholds: [0.2, 0.5, 0.8]",
        "use_cases:",
        "  - {name: Screening, at_least: {recall: 0.95}}",
        "  - {name: Lowest cost, costs: {fp: 1, fn: 5}}",
    ],
    "multiclass": [],
    "regression": ["unit: kg"],
}
_COMMENT_COLUMN = 32
_MOST_GROUPS = 20
_MOST_SUGGESTED = 3


def draft(location: str, note: str, guesses: Guesses, columns: Sequence[Column]) -> str:
    """The config's text. `note` is a comment on the data's location."""
    folds = [column for column in columns if _names_folds(column)]
    used = {guesses.truth.value, guesses.prediction, guesses.score, *guesses.scores.values(), *folds}
    spare = [column for column in columns if column not in used and column.name != naming.CANDIDATE]
    lines = [
        _HEADER,
        _guessed(f"task: {guesses.task.value}", guesses.task.reason),
        *_data(location, note, columns),
        _guessed(f"truth: {_scalar(guesses.truth.value.name)}", guesses.truth.reason),
        *_labels(guesses),
        *_model(guesses, spare),
    ]
    if folds:
        lines.append(_guessed(f"folds: {_names(folds)}", "these name cross-validation folds"))
    lines += ["", '# To go further, remove the "# " before a key and adjust it.']
    lines += [f"# {line}" for line in _suggestions(guesses, spare)]
    return "\n".join(lines) + "\n"


def _data(location: str, note: str, columns: Sequence[Column]) -> Iterator[str]:
    tried = next(
        (sorted(column.labels.values()) for column in columns if column.name == naming.CANDIDATE), []
    )
    if len(tried) < 2:
        yield _commented(f"data: {_scalar(location)}", note)
        return
    yield "data:"
    yield _commented(f"  path: {_scalar(location)}", note)
    yield "  where:"
    reason = f"the first of {len(tried)} tuning candidates, which must not be pooled"
    yield _guessed(
        f"    {naming.CANDIDATE}: {_scalar(tried[0])}", f"{reason}; the last is {_scalar(tried[-1])}"
    )


def _labels(guesses: Guesses) -> Iterator[str]:
    if guesses.classes:
        yield "labels:"
        if guesses.positive:
            yield _guessed(f"  positive: {_scalar(guesses.positive.value)}", guesses.positive.reason)
        yield _guessed(f"  classes: {_list(guesses.classes)}", "the labels found; any other is an error")


def _model(guesses: Guesses, spare: Sequence[Column]) -> Iterator[str]:
    yield "models:"
    first, *others = _model_keys(guesses)
    yield first.replace("    ", "  - ", 1)
    yield from others
    if guesses.task.value == "multiclass":
        return
    key = "score" if guesses.task.value == "binary" else "prediction"
    rivals = [
        column
        for column in spare
        if column.is_continuous and is_named(column.name, *naming.SCORE, *naming.PREDICTION)
    ]
    for column in rivals[:_MOST_SUGGESTED]:
        yield _commented(f"  # - {key}: {_scalar(column.name)}", "another model, to compare with")


def _model_keys(guesses: Guesses) -> Iterator[str]:
    if guesses.score:
        yield _guessed(f"    score: {_scalar(guesses.score.name)}", "higher means more likely positive")
        yield _probability(holds=guesses.score.is_share, test="all lie between 0 and 1")
    elif guesses.scores:
        yield _guessed("    scores:", "these columns are named for the classes")
        for label, column in guesses.scores.items():
            yield f"      {_scalar(label)}: {_scalar(column.name)}"
        yield _probability(holds=add_up_to_one(guesses.scores.values()), test="add up to 1")
    if guesses.prediction:
        yield _guessed(f"    prediction: {_scalar(guesses.prediction.name)}", "by its name")


def _probability(*, holds: bool, test: str) -> str:
    if holds:
        return _guessed("    probability: true", f"the scores {test}")
    # Left to the user, since it would also let through a few broken rows among probabilities.
    return f"    # probability: false  # the scores do not {test}; set this if that is as it should be"


def _suggestions(guesses: Guesses, spare: Sequence[Column]) -> Iterator[str]:
    yield "title: Model review"
    if guesses.task.value != "binary" or guesses.score:
        yield from _NEXT_STEPS[guesses.task.value]
    varied = [column.name for column in spare if len(column.labels) != 1]
    for key, pattern in {"id": naming.ID, "weight": naming.WEIGHT, "time": naming.TIME}.items():
        if named := [name for name in varied if is_named(name, pattern)]:
            yield f"{key}: {_scalar(named[0])}"
    if slices := [column.name for column in spare if _could_be_slice(column)]:
        yield f"slices: {_list(slices[:_MOST_SUGGESTED])}"
    yield "gates:"
    yield f"  - {{metric: {_metric_to_gate(guesses)}, at_least: 0.8}}"


def _could_be_slice(column: Column) -> bool:
    has_few_groups = 2 <= len(column.labels) <= _MOST_GROUPS and not column.is_continuous
    return has_few_groups and not is_named(column.name, naming.ID, naming.TIME)


def _metric_to_gate(guesses: Guesses) -> str:
    if guesses.task.value == "regression":
        return "r2"
    return "roc_auc" if guesses.score else "accuracy"


def _names_folds(column: Column) -> bool:
    is_resample = column.name in ("id", "id2") and all(
        re.fullmatch(naming.RESAMPLE_LABEL, key) for key in column.labels
    )
    return len(column.labels) > 1 and (is_resample or is_named(column.name, naming.FOLD))


def _guessed(line: str, reason: str) -> str:
    return _commented(line, f"guess: {reason}")


def _commented(line: str, comment: str) -> str:
    return f"{line:{_COMMENT_COLUMN - 2}}  # {comment}" if comment else line


def _names(columns: Sequence[Column]) -> str:
    return _scalar(columns[0].name) if len(columns) == 1 else _list(column.name for column in columns)


def _list(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(_scalar, texts))}]"


def _scalar(text: str) -> str:
    """On one line, and in quotes unless every YAML reader would take it as this text."""
    is_simple = re.fullmatch(r"[\w./][\w./-]*", text) and text[0] not in "0123456789"
    if is_simple and yaml.safe_load(text) == text:
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=math.inf).rstrip("\n")
