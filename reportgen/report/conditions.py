"""A segment's conditions in words, as in "channel is app and amount is 200 or more"."""

from typing import TYPE_CHECKING

from reportgen import formatting
from reportgen.record.segments import Condition
from reportgen.report.words import Words

if TYPE_CHECKING:
    from reportgen.evaluation.segments.records import WeakSegment


def in_words(say: Words, segment: "WeakSegment") -> str:
    return say.listing(_condition(say, condition) for condition in segment.conditions)


def _condition(say: Words, condition: Condition) -> str:
    low, high = (None if end is None else formatting.exact(end) for end in (condition.low, condition.high))
    return say(f"conditions.{_kind(condition)}", **vars(condition) | {"low": low, "high": high})


def _kind(condition: Condition) -> str:
    if condition.missing:
        return "missing"
    if condition.category is not None:
        return "category"
    if condition.low is None:
        return "any" if condition.high is None else "up_to"
    if condition.high is None:
        return "from"
    return "value" if condition.low == condition.high else "between"
