"""How the report words and formats things. The sentences themselves are in templates/wording.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cache
from types import CodeType
from typing import Any

from reportgen import formatting
from reportgen.evaluation.changes import Change
from reportgen.evaluation.details import BinaryDetail
from reportgen.evaluation.evaluation import Evaluation
from reportgen.metrics import METRICS
from reportgen.record.estimates import Addressed, Comparison, Estimate
from reportgen.report import templating

_LONGEST_NAME = 32
_FRACTIONS = {"a tenth": 1 / 10, "a seventh": 1 / 7, "a fifth": 1 / 5, "a quarter": 1 / 4, "a third": 1 / 3}
_FRACTIONS |= {
    "two fifths": 2 / 5,
    "a half": 1 / 2,
    "two thirds": 2 / 3,
    "three quarters": 3 / 4,
    "nine tenths": 0.9,
}
_MONTHS = "January February March April May June July August September October November December"


@cache
def _own_wording() -> dict[str, dict[str, str]]:
    return tomllib.loads(templating.own_text("wording.toml"))


def date(when: datetime) -> str:
    return f"{when.day} {_MONTHS.split()[when.month - 1]} {when.year}"


def quoted(name: str) -> str:
    name = formatting.shortened(name, _LONGEST_NAME)
    # Isolated, right-to-left text cannot pull the numbers beside it out of order.
    mirrored = any(unicodedata.bidirectional(character) in ("R", "AL") for character in name)
    return f"“\u2068{name}\u2069”" if mirrored else f"“{name}”"


def ends(lower: float | None, upper: float | None, style: str, extra: int = 0) -> str:
    if style == "score" and lower is not None and upper is not None and lower < 0.99 < 0.9995 < upper < 1:
        upper = 1 if not extra else upper  # an interval may round outwards
    extra = max(extra, formatting.digits_apart(lower, upper, style))
    return (
        "" if lower is None else " to ".join(formatting.number(end, style, extra) for end in (lower, upper))
    )


def value(estimate: Estimate) -> str:
    style = METRICS[estimate.metric].style
    return formatting.number(
        estimate.value, style, formatting.digits_apart(estimate.lower, estimate.upper, style)
    )


def interval(estimate: Estimate) -> str:
    missing = "not estimable" if estimate.method else ""
    return ends(estimate.lower, estimate.upper, METRICS[estimate.metric].style) or missing


def gap(number: float | None, metric: str) -> str:
    """A difference, with its sign. Those of percentages are in points."""
    text = formatting.number(number, METRICS[metric].style).removesuffix("%")
    return f"+{text}" if number and number > 1e-10 else text


def gap_interval(difference: Comparison | Change, metric: str) -> str:
    return (
        ""
        if difference.lower is None
        else f"{gap(difference.lower, metric)} to {gap(difference.upper, metric)}"
    )


class Wording:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation, config = evaluation, evaluation.config
        classes = evaluation.facts.classes
        # Long names would swamp every sentence, and numbers be taken for counts. Page one has the names.
        awkward = (len(name) > 20 or name.lstrip("+-").isdigit() for name in classes)
        plain = config.task == "binary" and any(awkward)
        self.classes = ("negative", "positive") if plain else classes
        self._plain = dict(zip(classes, self.classes, strict=True)) if plain else {}
        with templating.user_faults(config):
            theirs = tomllib.loads(templating.user_text(config, "wording.toml") or "")
            self._wording = {
                group: {**texts, **theirs.get(group, {})} for group, texts in _own_wording().items()
            }
        self._jinja = templating.environment(config, self._filters())
        self._jinja.globals.update(
            task=config.task,
            level=f"{100 * config.intervals.level:.10g}%",
            weighted=config.weight is not None,
            negative=self.class_name(classes[0]) if classes else None,
            positive=self.class_name(classes[-1]) if classes else None,
        )

    def __call__(self, key: str, /, **values: Any) -> str:
        group, name = key.split(".")
        with templating.user_faults(self._evaluation.config):
            source = self._wording[group][name]
            if "{" in source:
                if source not in _COMPILED:
                    _COMPILED[source] = self._jinja.compile(source)
                source = self._jinja.template_class.from_code(
                    self._jinja, _COMPILED[source], self._jinja.globals
                ).render(values)
        return re.sub(r" (?=[.,;:] |[.,;:]$)", "", re.sub(r"[ \t\n]+", " ", source).strip())

    def class_name(self, name: str) -> str:
        return self._plain.get(name) or quoted(name)

    def threshold(self, threshold: float | None, model: str | None = None) -> str:
        detail = next((m for m in self._evaluation.models if m.name == model), self._evaluation.model)
        shown = detail.points.get(threshold) if isinstance(detail, BinaryDetail) else None
        if shown or threshold is None:
            return shown or "prediction"
        # An earlier run's searched threshold is a raw score, with every digit.
        typed = any(gate.threshold == threshold for gate in self._evaluation.config.gates)
        return formatting.exact(threshold if typed else float(f"{threshold:.4g}"))

    def label(self, figure: Addressed, threshold: bool = True) -> str:
        """As in "Recall at 0.5" or "Macro F1"."""
        label = METRICS[figure.metric].label
        if figure.average:
            label = f"{figure.average.title().replace('_', '-')} {_lowered(label)}"
        if figure.label is not None:
            label = f"{label} for {quoted(figure.label)}"
        if threshold and figure.threshold is not None:
            label = f"{label} at {self.threshold(figure.threshold, figure.model)}"
        return label

    def paired_label(self, ours: Estimate, theirs: Estimate) -> str:
        """Names both thresholds where they differ, as in "Recall at 0.13 against 0.2"."""
        if ours.threshold == theirs.threshold:
            return self.label(ours)
        thresholds = (self.threshold(figure.threshold, figure.model) for figure in (ours, theirs))
        return f"{self.label(ours, threshold=False)} at {' against '.join(thresholds)}"

    def unit(self, metric: str, difference: bool = False) -> str:
        """With a space before it, where there is one."""
        style, unit = METRICS[metric].style, self._evaluation.config.unit
        if style == "amount" and unit:
            return f"\u00a0{formatting.shortened(unit, 16)}"
        return "\u00a0points" * (difference and style.startswith("percent"))

    def figure(self, estimate: Estimate) -> str:
        """As in "92.3% (79.7% to 97.3%)"."""
        if estimate.value is None:
            return f"{formatting.UNDEFINED} ({estimate.undefined})"
        return (
            value(estimate)
            + self.unit(estimate.metric)
            + f" ({interval(estimate)})" * (estimate.lower is not None)
        )

    def _filters(self) -> dict[str, Callable[..., str]]:
        def like(number: float | None, estimate: Addressed) -> str:
            return formatting.number(number, METRICS[estimate.metric].style) + self.unit(estimate.metric)

        def counted(number: float, singular: str, plural: str | None = None) -> str:
            return f"{formatting.count(number)} {singular if number == 1 else plural or singular + 's'}"

        def names(items: Iterable[str], most: int = 4) -> str:
            return formatting.listing([quoted(item) for item in items], most)

        return {
            **{
                style: lambda number, style=style: formatting.number(number, style)
                for style in formatting.STYLES
            },
            "exact": formatting.exact,
            "counted": counted,
            "listing": lambda items, most=5: formatting.listing(list(items), most),
            "names": names,
            "quote": quoted,
            "class_name": self.class_name,
            "date": date,
            "p": lambda p: f"p\u00a0{'' if p < 0.001 else '= '}{formatting.p_value(p)}".replace(
                " ", "\u00a0"
            ),
            "fraction": lambda share: min(_FRACTIONS, key=lambda name: abs(_FRACTIONS[name] - share)),
            "threshold": self.threshold,
            "label": self.label,
            "paired_label": self.paired_label,
            "lowered": _lowered,
            "metric": lambda name: _lowered(METRICS[name].label),
            "limit": lambda number, name: limit(number, name) + self.unit(name),
            "value": lambda estimate: value(estimate) + self.unit(estimate.metric),
            "figure": self.figure,
            "like": like,
            "in_units": lambda number: formatting.amount(number) + self.unit("rmse"),
            "gap": lambda number, metric: gap(number, metric) + self.unit(metric, difference=True),
            "gap_interval": gap_interval,
        }


_COMPILED: dict[str, CodeType] = {}


def limit(number: float, metric: str, difference: bool = False) -> str:
    """A limit from the config, with the digits that it was given."""
    style = METRICS[metric].style
    text = formatting.exact(float(f"{number * (100 if style == 'percent' else 1):.12g}")).replace("-", "−")
    text = f"{number:,.0f}" if abs(number) >= 1000 and number == round(number) else text
    return text + "%" * (style.startswith("percent") and not difference)


def _lowered(label: str) -> str:
    """For the middle of a sentence. Abbreviations and surnames keep their capitals."""
    keeps = not label[1:2].islower() or label.startswith(("Brier", "Gini", "Youden", "Hand"))
    return label if keeps else label[0].lower() + label[1:]
