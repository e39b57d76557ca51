"""The slider with which a reader of the HTML tries other thresholds."""

from collections.abc import Iterator

from reportgen import formatting
from reportgen.report.blocks import Slider
from reportgen.report.report import Report
from reportgen.tasks.binary.details import Explorer
from reportgen.tasks.binary.sections.model import binary_model

_SLIDER_COUNTS = ("tp", "fn", "fp", "tn")
_SLIDER_METRICS = ("recall", "precision", "specificity", "accuracy", "f1", "flagged_rate")


def blocks(report: Report) -> Iterator[Slider]:
    if explorer := binary_model(report).explorer:
        yield _slider(report, explorer)


def _slider(report: Report, explorer: Explorer) -> Slider:
    metrics = report.evaluation.metrics
    labels = {name: metrics[name].label for name in _SLIDER_METRICS}
    texts = {"threshold": list(explorer.thresholds)}
    for name in (*_SLIDER_COUNTS, *_SLIDER_METRICS):
        texts[name] = [
            formatting.number(value, metrics[name].style) for value in explorer.metrics[name].tolist()
        ]
    for number, (use_case, costs) in enumerate(explorer.costs.items()):
        labels[f"cost{number}"] = f"{report.say('use_cases.cost_axis')}: {use_case}"
        texts[f"cost{number}"] = [formatting.amount(cost) for cost in costs.tolist()]
    negative, positive = report.say.classes
    return Slider(start=explorer.start, classes=(positive, negative), labels=labels, texts=texts)
