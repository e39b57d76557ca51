"""The config's use of metric names, checked against the registry before any data is read."""

from collections.abc import Iterable

from reportgen.config import Config, Gate
from reportgen.config.origin import Key
from reportgen.dataset.labels import label_key
from reportgen.dataset.rows import Facts, RowCounts
from reportgen.evaluation.evaluator import Evaluator
from reportgen.messages import closest, quote, suggest
from reportgen.metrics import METRICS, Metric, family
from reportgen.summaries.counts import Confusion


def check_metrics(config: Config, evaluator: type[Evaluator]) -> None:
    for index, case in enumerate(config.use_cases):
        for kind, limits in (("at_least", case.at_least), ("at_most", case.at_most)):
            for name, limit in limits.items():
                key = ("use_cases", index, kind, name)
                _check_range(config, key, _named(config, key, name, family(Confusion)), limit)
        if case.maximize:
            wanted = (metric for metric in family(Confusion) if metric.better == "higher")
            _named(config, ("use_cases", index, "maximize"), case.maximize, wanted)
    for index, gate in enumerate(config.gates):
        _check_gate(config, ("gates", index), gate, evaluator)


def _check_gate(config: Config, key: Key, gate: Gate, evaluator: type[Evaluator]) -> None:
    usable = (m for m in METRICS.values() if m.reads in (RowCounts, *evaluator.families))
    metric = _named(config, (*key, "metric"), gate.metric, usable)
    for kind, limit in (("at_least", gate.at_least), ("at_most", gate.at_most)):
        if limit is not None:
            _check_range(config, (*key, kind), metric, limit, difference=bool(gate.versus))
    if metric.reads is not Confusion and (gate.threshold is not None or gate.use_case):
        kind = "use_case" if gate.use_case else "threshold"
        raise config.origin.fault(
            (*key, kind), f"{metric.name} does not depend on a threshold. Remove this key."
        )


def _named(config: Config, key: Key, name: str, usable: Iterable[Metric]) -> Metric:
    names = [metric.name for metric in usable]
    if name not in names:
        fix = (name not in METRICS and closest(name, names)) or f"Use one of: {', '.join(names)}."
        raise config.origin.fault(key, f'"{name}" is not a metric that can be used here. {fix}')
    return METRICS[name]


def _check_range(config: Config, key: Key, metric: Metric, limit: float, difference: bool = False) -> None:
    low, high = metric.range
    if difference:
        low, high = low - high, high - low
    if not low <= limit <= high:
        figure = "a difference in " * difference + metric.name
        span = f"at least {low:g}" if limit < low else f"at most {high:g}"
        fix = f" For {limit:g}%, write {limit / 100:g}." if low <= limit / 100 <= high else ""
        raise config.origin.fault(key, f"{figure} is {span}, so {limit:g} cannot be a limit on it.{fix}")


def check_classes(config: Config, facts: Facts) -> None:
    """Once the data has shown what they are."""
    for index, gate in enumerate(config.gates):
        if gate.label is not None and label_key(gate.label) not in map(label_key, facts.classes):
            message = f"no class {quote(gate.label)}. {suggest(gate.label, facts.classes)}"
            raise config.origin.fault(("gates", index, "class"), message)
