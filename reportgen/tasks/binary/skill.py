"""Skill that a binary model's ROC AUC and accuracy can miss, and whether its use cases gain by it."""

import math

import numpy as np

from reportgen.evaluation.evaluation import Evaluation
from reportgen.metrics import significance
from reportgen.record.estimates import WHOLE
from reportgen.record.lookup import standard_error
from reportgen.record.use_cases import Choice
from reportgen.review.answers.skill import TopRows

_TOP_SHARES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1)
_LEAST_ODDS_RATIO = 1.5  # of a top row being positive, to the average row's
_SHARE_OF_ALPHA = 0.2  # this test comes on top of those of the ROC AUC and of accuracy


def skill_at_the_top(evaluation: Evaluation) -> TopRows | None:
    """The top share of rows that is most clearly rich in positives, by exact tests (Bonferroni's bound)."""
    roc, prevalence = evaluation.model.curve("roc"), evaluation.estimate("prevalence").value
    if roc is None or roc.thresholds is None or prevalence is None:
        return None
    negatives, positives = np.array(evaluation.sizes[WHOLE].by_class) / _design_effect(evaluation)
    flagged = prevalence * roc.y + (1 - prevalence) * roc.x
    p_values = {}
    for point in np.unique(np.searchsorted(flagged, _TOP_SHARES)).tolist():
        recall, false_positive_rate = roc.y[point], roc.x[point]
        if recall >= _LEAST_ODDS_RATIO * false_positive_rate:
            tp, fp = recall * positives, false_positive_rate * negatives
            p_values[point] = significance.binomial_tail(tp, tp + fp, positives / (positives + negatives))
    if not p_values:
        return None
    best = min(p_values, key=lambda point: p_values[point])
    if p_values[best] * len(_TOP_SHARES) >= _SHARE_OF_ALPHA * (1 - evaluation.level):
        return None
    return TopRows(
        threshold=float(roc.thresholds[best]),
        share=float(flagged[best]),
        precision=float(prevalence * roc.y[best] / flagged[best]),
        prevalence=prevalence,
    )


def _design_effect(evaluation: Evaluation) -> float:
    """How many clustered rows are worth one independent row, going by the prevalence (Kish, 1965)."""
    size, prevalence = evaluation.sizes[WHOLE], evaluation.estimate("prevalence")
    if size.clusters is None or prevalence.value is None:
        return 1
    variance = standard_error(prevalence, evaluation.level) ** 2
    if math.isnan(variance):
        return max(1, size.rows / size.clusters)
    return max(1, variance * size.rows / (prevalence.value * (1 - prevalence.value)))


def serves_a_use_case(evaluation: Evaluation) -> bool:
    """Whether the model does better than a rule that needs none, in any use case. True without use cases."""
    choices = evaluation.model.choices
    return not choices or any(_gains(evaluation, choice) for choice in choices)


def _gains(evaluation: Evaluation, choice: Choice) -> bool:
    if choice.expected_cost is not None and choice.cost_without_a_model is not None:
        return choice.expected_cost < choice.cost_without_a_model
    separation = evaluation.estimate("youden_j", choice.nearest).value
    return separation is not None and separation > 0
