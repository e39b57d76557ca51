"""How far apart the extreme groups of a slice are, in the rates that fairness is judged on."""

import math

from reportgen.dataset.rows import Grouping
from reportgen.evaluation.groups import GroupEstimates
from reportgen.metrics import Metric, confusion
from reportgen.record.estimates import Key, Threshold, known
from reportgen.record.group_estimates import Gaps


def gaps_at(groups: GroupEstimates, grouping: Grouping, model: str, threshold: Threshold) -> Gaps:
    def extremes(metric: Metric) -> tuple[float, float]:
        judged = groups.judged(model, Key(metric.name, threshold), grouping)
        values = [group.value for group in judged if group.value is not None]
        return (min(values), max(values)) if len(values) > 1 else (math.nan, math.nan)

    def spread(metric: Metric) -> float | None:
        lowest, highest = extremes(metric)
        return known(highest - lowest)

    least_flagged, most_flagged = extremes(confusion.flagged_rate)
    return Gaps(
        model=model,
        slice=grouping.name,
        threshold=threshold,
        recall_gap=spread(confusion.recall),
        false_positive_rate_gap=spread(confusion.false_positive_rate),
        flagged_rate_ratio=known(least_flagged / most_flagged) if most_flagged else None,
        use_case=threshold if isinstance(threshold, str) else None,
    )
