"""Precision, NPV and alerts where the positive class is rarer or commoner than here, by Bayes' rule."""

import math
from collections.abc import Iterator, Sequence

from reportgen.evaluation.details import Detail
from reportgen.metrics.combining import Span, ratio, total
from reportgen.record.estimates import Estimate, Key, known
from reportgen.record.lookup import Estimates
from reportgen.record.prevalence import AtPrevalence


def at_prevalences(
    prevalences: Sequence[float], models: Sequence[Detail], estimates: Estimates
) -> Iterator[AtPrevalence]:
    """For each model and threshold. A queue is left out: its size is fixed, so its recall would change."""
    for model in models:
        for threshold in model.points:
            if isinstance(threshold, str):
                continue
            recall = _span(estimates[model.name, Key("recall", threshold)])
            false_positive_rate = _span(estimates[model.name, Key("false_positive_rate", threshold)])
            for prevalence in prevalences:
                found, false_alarms = recall.times(prevalence), false_positive_rate.times(1 - prevalence)
                missed = recall.complement().times(prevalence)
                cleared = false_positive_rate.complement().times(1 - prevalence)
                precision, npv = _share(found, beside=false_alarms), _share(cleared, beside=missed)
                alerts = total(found, false_alarms).times(1000)
                yield AtPrevalence(
                    model=model.name,
                    prevalence=prevalence,
                    threshold=threshold,
                    precision=known(precision.value),
                    precision_lower=known(precision.lower),
                    precision_upper=known(precision.upper),
                    npv=known(npv.value),
                    npv_lower=known(npv.lower),
                    npv_upper=known(npv.upper),
                    alerts_per_1000=known(alerts.value),
                    alerts_per_1000_lower=known(alerts.lower),
                    alerts_per_1000_upper=known(alerts.upper),
                    found_per_1000=known(1000 * found.value),
                )


def _span(estimate: Estimate) -> Span:
    return Span.of(estimate.value, estimate.lower, estimate.upper)


def _share(part: Span, *, beside: Span) -> Span:
    """part / (part + beside), through their ratio."""
    odds = ratio(part, beside)
    if math.isnan(odds.value):
        return Span.of(None, None, None)
    return Span(*(1.0 if math.isinf(one) else one / (1 + one) for one in odds))
