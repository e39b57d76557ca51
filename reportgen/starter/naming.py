"""What people and their tools call the columns of a predictions file."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

# Patterns over a name's words joined by "_". In a list, the earlier is the surer.
SURELY_TRUTH = r"(.+_)?(truth|true|actuals?|observed)(_.+)?|y_?(true|test|obs)|obs|gt|gold(_label)?"
TRUTH = [
    SURELY_TRUTH,
    r"targets?|outcome",
    r"labels?|y",
]
PERHAPS_TRUTH = r"class|response|reference|expected|measured|(.+_)(label|target|outcome)"
PREDICTION = [
    r"(y_?)?(pred(icted|iction)?_)(class|label|value)|y_?(preds?|hat)",
    r"preds?|predict(ed|ions?)?|estimated?|fitted|forecast",
    r"(.+_)?(preds?|predict(ed|ions?)?|hat|forecast)(_.+)?",
]
SCORE = [
    r"(y_?)?(pred(icted|iction)?_)?(scores?|prob(s|as?|abilit(y|ies))?)",
    r"(.+_)?(scores?|prob(s|as?|abilit(y|ies))?)(_.+)?",
    r"(.+_)?(p|risk|logits?|confidence|likelihood|propensity|decision)(_.+)?",
]
FOLD = r"resample|(cv_?|k_?)?folds?(_(id|index|number))?|repeat"
CANDIDATE = ".config"  # the very name of the column in which tidymodels tells tuning candidates apart
RESAMPLE_LABEL = r"(fold|repeat|bootstrap|resample|slice)\d+"  # tidymodels puts these in `id` and `id2`
ID = r"(.+_)?(id|uuid|key)\d?|index|row(_?(index|number))?|unnamed_0"
WEIGHT = r"((case|sample|sampling)_)?weights?"
TIME = r"(.+_)?(date|time|timestamp|datetime|at)"
POSITIVE = r"1|true|t|yes|y|pos|positive"
NEGATIVE = r"0|-1|false|f|no|n|neg|negative"

_SCORE_WORD = r"(?:probability|prediction|predicted|proba|prob|pred|score|logit|class|pr|p|y)"
_PREFIX = re.compile(rf"\.?{_SCORE_WORD}(?:[_. (:-]|(?=\d))", re.IGNORECASE)
_SUFFIX = re.compile(rf"(?:[_. -]{_SCORE_WORD})+$|\)$", re.IGNORECASE)


class Split(NamedTuple):
    """A column's name taken as a class between two affixes, as in `.pred_` `female`."""

    prefix: str
    label: str
    suffix: str


@cache
def words(name: str) -> str:
    """A name's words in lower case, joined by "_": `predictedClass` gives `predicted_class`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))


def is_named(name: str, *patterns: str) -> bool:
    return any(re.fullmatch(pattern, words(name)) for pattern in patterns)


def sureness(name: str, patterns: list[str]) -> int:
    """0 where no pattern fits, and highest where the first does."""
    return next((len(patterns) - i for i, pattern in enumerate(patterns) if is_named(name, pattern)), 0)


def splits(name: str) -> Iterator[Split]:
    """Each way to take a column's name as a class with words for a score around it."""
    start = 0
    while True:
        yield Split(prefix=name[:start], label=name[start:], suffix="")
        if suffix := _SUFFIX.search(name, start):
            yield Split(prefix=name[:start], label=name[start : suffix.start()], suffix=suffix[0])
        if not (prefix := _PREFIX.match(name, start)):
            return
        start = prefix.end()
