"""How estimates, their labels and their limits are written."""

import unicodedata
from dataclasses import replace
from datetime import datetime

from reportgen import formatting
from reportgen.evaluation.changes import Change
from reportgen.evaluation.evaluation import Evaluation
from reportgen.metrics.metric import Style
from reportgen.record.comparisons import Comparison
from reportgen.record.estimates import Addressed, Estimate, Threshold
from reportgen.record.gates import GateResult
from reportgen.record.group_estimates import RateRatio

NO_BREAK = "\u00a0"

_LONGEST_NAME = 64
_LONGEST_CLASS = 20
_LONGEST_UNIT = 24
_SURNAMES = ("Brier", "Gini", "Youden", "Hand")
# Spelt out, since `strftime` follows the caller's locale.
_MONTHS = "January February March April May June July August September October November December"


def date(when: datetime) -> str:
    return f"{when.day} {_MONTHS.split()[when.month - 1]} {when.year}"


def quoted(name: str) -> str:
    """A user's name for something, short enough for a sentence."""
    name = formatting.shortened(name, _LONGEST_NAME)
    if any(unicodedata.bidirectional(character) in ("R", "AL") for character in name):
        # Isolated, right-to-left text cannot pull the numbers beside it out of order.
        return f"“\u2068{name}\u2069”"
    return f"“{name}”"


def counted(number: float, singular: str, plural: str | None = None) -> str:
    noun = singular if number == 1 else plural or f"{singular}s"
    return f"{formatting.count(number)} {noun}"


def lowered(label: str) -> str:
    """A label for the middle of a sentence. Abbreviations and surnames keep their capitals."""
    is_abbreviation = not label[1:2].islower()
    if is_abbreviation or label.startswith(_SURNAMES):
        return label
    return label[0].lower() + label[1:]


def ends(lower: float | None, upper: float | None, style: str, extra: int = 0) -> str:
    """An interval's two ends, with the digits that tell them apart, as in "0.84 to 0.88"."""
    if lower is None or upper is None:
        return ""
    if style == "score" and not extra and lower < 0.99 and 0.9995 < upper < 1:
        upper = 1  # a wide interval may round outwards, where an estimate may not
    extra = max(extra, formatting.digits_apart(lower, upper, style))
    return f"{formatting.number(lower, style, extra)} to {formatting.number(upper, style, extra)}"


def _to_precision(
    middle: float | None, lower: float | None, upper: float | None, style: Style
) -> list[str] | None:
    """A value and its ends, where the usual digits are too many for the interval, or uneven."""
    if middle is None or lower is None or upper is None:
        return None
    numbers = [middle, lower, upper]
    rounded = formatting.to_precision(numbers, style, lower=lower, upper=upper)
    if rounded or style != "score" or formatting.digits_apart(lower, upper, style):
        return rounded
    # A score loses a decimal as it grows, which must not happen within one estimate.
    decimals = [len(formatting.score(number).partition(".")[2]) for number in numbers]
    if set(decimals) != {2, 3}:
        return None
    return [formatting.score(number, 3 - usual) for number, usual in zip(numbers, decimals, strict=True)]


def value(estimate: Estimate, style: Style) -> str:
    if rounded := _to_precision(estimate.value, estimate.lower, estimate.upper, style):
        return rounded[0]
    extra = formatting.digits_apart(estimate.lower, estimate.upper, style)
    return formatting.number(estimate.value, style, extra)


def interval(estimate: Estimate, style: Style) -> str:
    if estimate.lower is None and estimate.method:
        return "not estimable"
    if rounded := _to_precision(estimate.value, estimate.lower, estimate.upper, style):
        return f"{rounded[1]} to {rounded[2]}"
    return ends(estimate.lower, estimate.upper, style)


def ratio(found: RateRatio) -> tuple[str, str]:
    """The value and the interval of a ratio of two groups' rates."""
    if rounded := _to_precision(found.value, found.lower, found.upper, "score"):
        return rounded[0], f"{rounded[1]} to {rounded[2]}"
    extra = formatting.digits_apart(found.lower, found.upper, "score")
    return formatting.number(found.value, "score", extra), ends(found.lower, found.upper, "score")


def ratio_with_interval(found: RateRatio) -> str:
    """As in "0.74 (0.70 to 0.78)"."""
    text, interval = ratio(found)
    if not interval:
        return text
    return _bracketed(text, interval, caution=found.caution)


def _bracketed(value: str, interval: str, *, caution: str | None) -> str:
    return f"{value} (roughly {interval})" if caution else f"{value} ({interval})"


def gap(difference: float | Comparison | Change | None, style: Style) -> str:
    """A difference, with its sign. One of percentages is in points."""
    if isinstance(difference, Comparison | Change):
        return _gap_and_ends(difference, style)[0]
    return _signed(difference, formatting.number(difference, style))


def gap_interval(difference: Comparison | Change, style: Style) -> str:
    if difference.lower is None:
        return ""
    _, lower, upper = _gap_and_ends(difference, style)
    return f"{lower} to {upper}"


def _gap_and_ends(difference: Comparison | Change, style: Style) -> list[str]:
    numbers = (difference.difference, difference.lower, difference.upper)
    texts = _to_precision(*numbers, style) or [formatting.number(number, style) for number in numbers]
    return [_signed(number, text) for number, text in zip(numbers, texts, strict=True)]


def _signed(number: float | None, text: str) -> str:
    text = text.removesuffix("%")
    is_positive = number is not None and number > formatting.ROUNDING_ERROR and text.strip("0.")
    return f"+{text}" if is_positive else text


def limit(number: float, style: Style, difference: bool = False) -> str:
    """A limit from the config, with the digits that it was given."""
    if abs(number) >= 1000 and number == round(number):
        text = f"{number:,.0f}"
    else:
        scaled = 100 * number if style == "percent" else number
        text = formatting.exact(float(f"{scaled:.12g}"))
    if _is_in_percent(style) and not difference:
        text += "%"
    return formatting.with_minus_sign(text)


def _is_in_percent(style: Style) -> bool:
    return style in ("percent", "percentage")


class Notation:
    """Writes one run's estimates, with its own metrics, unit, classes and thresholds."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self.classes = evaluation.facts.classes  # as the report calls them
        self.weighted = evaluation.config.weight is not None
        self.by_weight = " by weight" if self.weighted else ""
        self.mass_heading = "Weight" if self.weighted else "Rows"
        self._stand_ins: dict[str, str] = {}
        # Long names would swamp every sentence, and numbers be taken for counts. Page one has the names.
        awkward = any(len(name) > _LONGEST_CLASS or name.lstrip("+-").isdigit() for name in self.classes)
        if awkward and evaluation.config.labels.positive is not None:
            self.classes = ("negative", "positive")
            self._stand_ins = dict(zip(evaluation.facts.classes, self.classes, strict=True))

    def class_name(self, name: str) -> str:
        return self._stand_ins.get(name) or quoted(name)

    def weighed(self, mass: float, singular: str, plural: str | None = None) -> str:
        """A mass, as in "24 false alarms" or, where it is a sum of weights, "false alarms weighing 9,150"."""
        if not self.weighted or not mass:
            return counted(mass, singular, plural)
        return f"{plural or singular + 's'} weighing {formatting.count(mass)}"

    def metric_name(self, metric: str) -> str:
        """A metric's label for the middle of a sentence."""
        return lowered(self._evaluation.metrics[metric].label)

    def threshold(self, threshold: Threshold, model: str | None = None) -> str:
        """A threshold of the named model, by default of the one under review."""
        if threshold is None:
            return "prediction"
        evaluation = self._evaluation
        detail = next((other for other in evaluation.models if other.name == model), evaluation.model)
        if threshold in detail.points:
            return detail.points[threshold]
        if isinstance(threshold, str):
            return quoted(threshold)
        if any(gate.threshold == threshold for gate in evaluation.config.gates):
            return formatting.exact(threshold)
        # An earlier run's searched threshold is a raw score, with every digit.
        return formatting.exact(float(f"{threshold:.4g}"))

    def label(self, estimate: Addressed, threshold: bool = True) -> str:
        """What an estimate is of, as in "Recall at 0.5" or "Macro F1"."""
        metric = self._evaluation.metrics[estimate.metric]
        label = metric.label + (self.by_weight if metric.is_count and not metric.of_data else "")
        if estimate.average:
            label = f"{estimate.average.title().replace('_', '-')} {lowered(label)}"
        if estimate.label is not None:
            label = f"{label} for {quoted(estimate.label)}"
        if threshold and isinstance(estimate.threshold, str):
            label = f"{label} for {quoted(estimate.threshold)}"
        elif threshold and estimate.threshold is not None:
            label = f"{label} at {self.threshold(estimate.threshold, estimate.model)}"
        return label

    def label_of_gate(self, gate: GateResult) -> str:
        """What a gate judges. A use case's name stands for its threshold, and "every class" for a class."""
        judged = replace(gate, label=None) if gate.each_class else gate
        return self.label(judged, threshold=not gate.use_case)

    def paired_label(self, ours: Estimate, theirs: Estimate) -> str:
        """A label that names both thresholds where they differ, as in "Recall at 0.13 against 0.2"."""
        if ours.threshold == theirs.threshold:
            return self.label(ours)
        our_threshold = self.threshold(ours.threshold, ours.model)
        their_threshold = self.threshold(theirs.threshold, theirs.model)
        return f"{self.label(ours, threshold=False)} at {our_threshold} against {their_threshold}"

    def unit(self, metric: str, difference: bool = False) -> str:
        """The unit of a metric's values or differences with a space before it, or nothing."""
        style = self._style(metric)
        if style == "amount":
            return self._truth_unit()
        if difference and _is_in_percent(style):
            return f"{NO_BREAK}points"
        return ""

    # Without units, for tables, whose headings have them.

    def value(self, estimate: Estimate) -> str:
        return value(estimate, self._style(estimate.metric))

    def interval(self, estimate: Estimate) -> str:
        return interval(estimate, self._style(estimate.metric))

    def marked_interval(self, estimate: Estimate) -> str:
        """With a dagger where it may not hold its level. `Report.caution_note` explains that."""
        is_rough = estimate.caution and estimate.lower is not None
        return f"{self.interval(estimate)}†" if is_rough else self.interval(estimate)

    def gap(self, difference: float | Comparison | Change | None, metric: str) -> str:
        return gap(difference, self._style(metric))

    def gap_interval(self, difference: Comparison | Change, metric: str) -> str:
        return gap_interval(difference, self._style(metric))

    def limit(self, number: float, metric: str, difference: bool = False) -> str:
        return limit(number, self._style(metric), difference)

    # With units, for sentences.

    def value_with_unit(self, estimate: Estimate) -> str:
        if estimate.value is None:
            return formatting.UNDEFINED
        return self.value(estimate) + self.unit(estimate.metric)

    def value_with_interval(self, estimate: Estimate) -> str:
        """The whole estimate, as in "92.3% (79.7% to 97.3%)", or why it is undefined."""
        if estimate.value is None:
            return f"{formatting.UNDEFINED} ({estimate.undefined})"
        if estimate.lower is None:
            return self.value_with_unit(estimate)
        return _bracketed(self.value_with_unit(estimate), self.interval(estimate), caution=estimate.caution)

    def gap_with_unit(self, difference: float | Comparison | Change | None, metric: str) -> str:
        return self.gap(difference, metric) + self.unit(metric, difference=True)

    def gap_with_interval(self, difference: Comparison | Change) -> str:
        """The whole difference, as in "+5.8 points (+4.1 to +7.5)"."""
        metric = difference.metric if isinstance(difference, Comparison) else difference.now.metric
        text, interval = self.gap_with_unit(difference, metric), self.gap_interval(difference, metric)
        return f"{text} ({interval})" if interval else text

    def limit_with_unit(self, number: float, metric: str) -> str:
        return self.limit(number, metric) + self.unit(metric)

    def margin_with_unit(self, number: float, metric: str) -> str:
        """A round difference, as in "0.5 points"."""
        text = self.limit(number, metric, difference=True)
        unit = self.unit(metric, difference=True)
        return text + (
            unit.removesuffix("s") if text == "1" and _is_in_percent(self._style(metric)) else unit
        )

    def like(self, number: float | None, estimate: Addressed) -> str:
        """A number in the style and the unit of an estimate, such as its baseline."""
        return formatting.number(number, self._style(estimate.metric)) + self.unit(estimate.metric)

    def rounded_like(self, number: float, estimate: Estimate) -> str:
        """As `like`, with no more digits than the estimate's interval warrants."""
        rounded = _to_precision(number, estimate.lower, estimate.upper, self._style(estimate.metric))
        return rounded[0] + self.unit(estimate.metric) if rounded else self.like(number, estimate)

    def in_units(self, number: float) -> str:
        """A number on the scale of the truth."""
        return formatting.amount(number) + self._truth_unit()

    def _truth_unit(self) -> str:
        unit = self._evaluation.config.unit
        return NO_BREAK + formatting.shortened(unit, _LONGEST_UNIT) if unit else ""

    def _style(self, metric: str) -> Style:
        return self._evaluation.metrics[metric].style
