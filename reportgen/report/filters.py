"""The filters that the sentences use. Users' sentences use them too, so their names stay."""

from collections.abc import Callable, Iterable
from functools import partial

from jinja2 import pass_context
from jinja2.runtime import Context

from reportgen import formatting
from reportgen.record.estimates import Estimate
from reportgen.report import notation
from reportgen.report.notation import NO_BREAK, Notation

# Where a sentence's variables hold the run's Notation. No template can spell this name.
NOTATION = "the run's notation"

_FRACTIONS = {
    "a tenth": 1 / 10,
    "a seventh": 1 / 7,
    "a fifth": 1 / 5,
    "a quarter": 1 / 4,
    "a third": 1 / 3,
    "two fifths": 2 / 5,
    "a half": 1 / 2,
    "two thirds": 2 / 3,
    "three quarters": 3 / 4,
    "nine tenths": 9 / 10,
}


def _listing(items: Iterable[str], most: int = 5) -> str:
    return formatting.listing(list(items), most)


def _names(items: Iterable[str], most: int = 4) -> str:
    return formatting.listing([notation.quoted(item) for item in items], most)


def _p_value(p: float) -> str:
    text = formatting.p_value(p)
    statement = f"p {text}" if text.startswith("<") else f"p = {text}"
    return statement.replace(" ", NO_BREAK)


def _nearest_fraction(share: float) -> str:
    return min(_FRACTIONS, key=lambda name: abs(_FRACTIONS[name] - share))


def _points(difference: float) -> str:
    """The size of a difference between two shares, as in "12.5 points"."""
    return f"{formatting.percent(difference).removesuffix('%')}{NO_BREAK}points"


def _factor(factor: float) -> str:
    """A multiplier to two significant digits, as in "1.6" or "0.47"."""
    return formatting.exact(float(f"{factor:.2g}"))


def _sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def _complement(share: Estimate) -> str:
    """A share told from the other side: an accuracy of 80% is "20.0%" wrong."""
    return formatting.UNDEFINED if share.value is None else formatting.percent(1 - share.value)


def _of_this_run(method: Callable[..., str]) -> Callable[..., str]:
    """A filter that calls a method of whichever run's Notation the sentence is being written for."""

    @pass_context
    def apply(context: Context, *arguments: object, **keywords: object) -> str:
        return method(context[NOTATION], *arguments, **keywords)

    return apply


FILTERS: dict[str, Callable[..., str]] = {
    # Numbers
    **{style: partial(formatting.number, style=style) for style in formatting.STYLES},
    "number": formatting.number,
    "exact": formatting.exact,
    "exact_percent": partial(notation.limit, style="percent"),
    "points": _points,
    "factor": _factor,
    "fraction": _nearest_fraction,
    "counted": notation.counted,
    "weighed": _of_this_run(Notation.weighed),
    "p": _p_value,
    "date": notation.date,
    "in_units": _of_this_run(Notation.in_units),
    "threshold": _of_this_run(Notation.threshold),
    # Names
    "quote": notation.quoted,
    "names": _names,
    "listing": _listing,
    "sentence_case": _sentence_case,
    "lowered": notation.lowered,
    "class_name": _of_this_run(Notation.class_name),
    "metric": _of_this_run(Notation.metric_name),
    # Estimates
    "label": _of_this_run(Notation.label),
    "paired_label": _of_this_run(Notation.paired_label),
    "value": _of_this_run(Notation.value_with_unit),
    "figure": _of_this_run(Notation.value_with_interval),
    "ratio": notation.ratio_with_interval,
    "complement": _complement,
    "like": _of_this_run(Notation.like),
    "rounded_like": _of_this_run(Notation.rounded_like),
    "limit": _of_this_run(Notation.limit_with_unit),
    "gap": _of_this_run(Notation.gap_with_unit),
    "difference": _of_this_run(Notation.gap_with_interval),
    "margin": _of_this_run(Notation.margin_with_unit),
    "gap_interval": _of_this_run(Notation.gap_interval),
}
