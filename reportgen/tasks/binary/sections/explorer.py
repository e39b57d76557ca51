"""The slider with which a reader of the HTML tries other thresholds."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.report.blocks import Series, Slider
from reportgen.report.report import Report
from reportgen.tasks.binary.details import BinaryDetail, Explorer

_COUNTS = ("tp", "fn", "fp", "tn")
_LISTED = ("recall", "precision", "specificity", "accuracy", "f1", "flagged_rate")
_ONLY_ON_CURVES = ("false_positive_rate", "net_benefit")
_CURVES_BESIDE = (("false_positive_rate", "recall"), ("recall", "precision"))
_MOST_MODELS_IN_FULL = 6  # the page has room for so many with all their thresholds


def blocks(report: Report) -> Iterator[Slider]:
    models = [model for model in report.evaluation.models if isinstance(model, BinaryDetail)]
    stride = math.ceil(len(models) / _MOST_MODELS_IN_FULL)
    sliders = [
        _slider(report, model, _thinned(model, model.explorer, stride)) for model in models if model.explorer
    ]
    if sliders:
        first, *rivals = sliders
        labels = {name: label for slider in sliders for name, label in slider.labels.items()}
        yield replace(first, rivals=rivals, labels=labels)


def _slider(report: Report, model: BinaryDetail, explorer: Explorer) -> Slider:
    say, metrics, measured = report.say, report.evaluation.metrics, explorer.metrics
    names = [name for name in (*_COUNTS, *_LISTED, *_ONLY_ON_CURVES) if name in measured]
    series = {name: Series(values=measured[name], style=metrics[name].style) for name in names}
    with np.errstate(invalid="ignore"):  # where nothing is flagged
        series["lift"] = Series(values=measured["recall"] / measured["flagged_rate"], style="amount")
    labels = {name: say.metric_label(name) for name in _LISTED}
    for use_case, costs in explorer.costs.items():
        series[f"cost:{use_case}"] = Series(values=costs, style="amount")
        labels[f"cost:{use_case}"] = say("slider.cost", use_case=use_case)
    negative, positive = say.classes
    low_is_positive = model.facts.sign < 0
    return Slider(
        model=report.say.model(model.name),
        is_of_rival=model is not report.evaluation.model,
        rule=say("slider.rule", lower=low_is_positive),
        classes=(positive, negative),
        thresholds=explorer.thresholds,
        start=explorer.start,
        series=series,
        labels=labels,
        undefined=say("words.undefined"),
        empty_gaps=_empty_gaps(explorer, low_is_positive=low_is_positive),
        beside=_CURVES_BESIDE,
    )


def _empty_gaps(explorer: Explorer, *, low_is_positive: bool) -> list[int]:
    """The gaps before, between and after the thresholds in which no score lies."""
    tp, fn, fp, tn = (explorer.metrics[name] for name in _COUNTS)
    below, above = (tp + fp, fn + tn) if low_is_positive else (fn + tn, tp + fp)
    mass: Floats = np.concatenate([below[:1], np.abs(np.diff(tp)) + np.abs(np.diff(fp)), above[-1:]])
    return np.flatnonzero(mass == 0).tolist()


def _thinned(model: BinaryDetail, explorer: Explorer, stride: int) -> Explorer:
    """Every so many thresholds, and those that the report names."""
    cheapest = [found.text for found in model.cheapest.values()]
    named = {*explorer.named, *cheapest, explorer.thresholds[explorer.start], explorer.thresholds[-1]}
    kept = [n for n, threshold in enumerate(explorer.thresholds) if n % stride == 0 or threshold in named]
    return replace(
        explorer,
        thresholds=tuple(explorer.thresholds[n] for n in kept),
        start=kept.index(explorer.start),
        metrics={name: values[kept] for name, values in explorer.metrics.items()},
        costs={name: values[kept] for name, values in explorer.costs.items()},
    )
