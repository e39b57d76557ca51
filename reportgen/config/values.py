"""The kinds of single value that settings hold. A ValueError's text becomes the message."""

from itertools import combinations
from typing import Annotated, TypeAlias

from pydantic import AfterValidator, Field, FiniteFloat

from reportgen.config import limits
from reportgen.messages import quote

METRIC_ALIASES = {
    "sensitivity": "recall",
    "tpr": "recall",
    "true_positive_rate": "recall",
    "tnr": "specificity",
    "true_negative_rate": "specificity",
    "fpr": "false_positive_rate",
    "ppv": "precision",
    "auc": "roc_auc",
    "auroc": "roc_auc",
    "auc_roc": "roc_auc",
    "c_statistic": "roc_auc",
    "pr_auc": "average_precision",
    "auprc": "average_precision",
    "auc_pr": "average_precision",
    "logloss": "log_loss",
    "cross_entropy": "log_loss",
    "brier_score": "brier",
    "cohen_kappa": "kappa",
}


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("is blank. Give it a value, or leave it out.")
    return text


def _metric(name: str) -> str:
    return METRIC_ALIASES.get(name, name)


def _metric_limits(typed: dict[str, float]) -> dict[str, float]:
    for first, second in combinations(typed, 2):
        if _metric(first) == _metric(second):
            raise ValueError(f'"{first}" and "{second}" are the same metric. Keep one.')
    return {_metric(name): limit for name, limit in typed.items()}


def _delimiter(typed: str) -> str:
    character = "\t" if typed in ("tab", r"\t") else typed
    if len(character) != 1 or not character.isascii() or character in '"\r\n':
        raise ValueError(f'{quote(typed)} cannot separate fields. Give one character such as ";", or tab.')
    return character


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, UnicodeError):
        raise ValueError(f"no text encoding {quote(name)}. Try utf-8, cp1252 or utf-16.") from None
    return name


def _bands(count: int) -> int:
    if count == 1:
        raise ValueError("1 band is the whole data set. Give 2 or more, or 0 to keep the values as they are.")
    return count


# Drops the repeats from a list, and keeps its order.
Distinct = AfterValidator(lambda items: tuple(dict.fromkeys(items)))

Text: TypeAlias = Annotated[str, AfterValidator(_not_blank)]
Name: TypeAlias = Annotated[str, Field(max_length=limits.NAME_LENGTH), AfterValidator(_not_blank)]
Prose: TypeAlias = Annotated[str, Field(max_length=limits.PROSE_LENGTH)]
Metric: TypeAlias = Annotated[Name, AfterValidator(_metric)]
MetricLimits: TypeAlias = Annotated[dict[Name, FiniteFloat], AfterValidator(_metric_limits)]
Delimiter: TypeAlias = Annotated[str, AfterValidator(_delimiter)]
Encoding: TypeAlias = Annotated[str, AfterValidator(_encoding)]
Share: TypeAlias = Annotated[float, Field(gt=0, lt=1)]
Positive: TypeAlias = Annotated[FiniteFloat, Field(gt=0)]
Bands: TypeAlias = Annotated[int, Field(ge=0, le=limits.BANDS), AfterValidator(_bands)]
Thresholds: TypeAlias = Annotated[
    tuple[FiniteFloat, ...], Field(min_length=1, max_length=limits.THRESHOLDS), Distinct
]
