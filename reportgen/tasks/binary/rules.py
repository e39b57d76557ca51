"""Findings about a binary model's thresholds and scores."""

from reportgen.evaluation.evaluation import Evaluation
from reportgen.review.answers import Answers
from reportgen.review.findings import Alert, Raised, below, rule
from reportgen.review.skill import FOLLOW_FROM_A_BROKEN_COLUMN
from reportgen.tasks.binary.details import BinaryDetail
from reportgen.tasks.binary.operating_points import Job, operating_points

_MOST_UNEXPLAINED = 0.001  # of the predictions
_INVERTED = 0.45  # a ROC AUC, where it is also shown to be under 0.5
_LOOKS_INVERTED = 0.3
_LEAST_PREVALENCE_CHANGE = 0.1  # as a share of the earlier prevalence


def _model(evaluation: Evaluation) -> BinaryDetail:
    assert isinstance(evaluation.model, BinaryDetail)
    return evaluation.model


def _idle_thresholds(evaluation: Evaluation, answers: Answers, job: Job) -> Raised:
    """Our own defaults are no fault of the model's, so they count only where a criterion asks."""
    points = operating_points(answers)
    # Where the cheapest threshold is an idle one, the finding on the costs says so.
    cheapest = [c.nearest for c in evaluation.model.choices if c.cost is not None and not c.top]
    judged = [point for point in points.shown if point.threshold not in cheapest]
    if f"threshold_flags_{job}" in evaluation.config.fail_on:
        judged = points.every
    idle = [point.threshold for point in judged if point.suits == job]
    if idle:
        grave = points.headline.chosen and points.headline.threshold in idle
        tenths = _model(evaluation).deciles
        values = {"thresholds": idle, "top": tenths[0] if len(tenths) > 1 else None}
        yield Alert("warning" if grave else "info", values)


@rule(section="thresholds")
def threshold_flags_nothing(evaluation: Evaluation, answers: Answers) -> Raised:
    return _idle_thresholds(evaluation, answers, "nothing")


@rule(section="thresholds")
def threshold_flags_everything(evaluation: Evaluation, answers: Answers) -> Raised:
    return _idle_thresholds(evaluation, answers, "everything")


@rule(section="thresholds")
def threshold_dominated(evaluation: Evaluation, answers: Answers) -> Raised:
    points = operating_points(answers)
    beaten = [point for point in [points.headline, *points.shown] if point.beaten_by]
    if beaten:
        yield Alert("info", {"point": beaten[0]})


@rule(section="thresholds")
def prediction_not_a_threshold(evaluation: Evaluation, answers: Answers) -> Raised:
    unexplained = _model(evaluation).unexplained
    if unexplained > _MOST_UNEXPLAINED:
        yield Alert("warning", {"share": unexplained})


def _no_scores(evaluation: Evaluation) -> str | None:
    return None if evaluation.model.facts.has_scores else "the model gives no scores"


@rule(section="data", obstacle=_no_scores)
def scores_inverted(evaluation: Evaluation, answers: Answers) -> Raised:
    auc = evaluation.estimate("roc_auc")
    if auc.value is None:
        return
    sure = (below(auc, 0.5) and auc.value <= _INVERTED) or (auc.value == 0 and auc.upper is None)
    values = {"auc": auc, "sure": sure, "reversed_auc": 1 - auc.value}
    if sure:
        explains = [*FOLLOW_FROM_A_BROKEN_COLUMN, "score_drift", "prediction_not_a_threshold"]
        yield Alert("critical", values, about=[evaluation.model.name], explains=explains)
    elif auc.value <= _LOOKS_INVERTED:
        yield Alert("warning", values, about=[evaluation.model.name])


@rule(section="over_time", needs="history")
def prevalence_changed(evaluation: Evaluation, answers: Answers) -> Raised:
    for change in evaluation.changes:
        if change.now.metric == "prevalence" and change.shown:
            assert change.difference is not None and change.then.value is not None
            if abs(change.difference) >= _LEAST_PREVALENCE_CHANGE * change.then.value:
                yield Alert("warning", {"change": change})


THRESHOLD_RULES = (
    threshold_flags_nothing,
    threshold_flags_everything,
    threshold_dominated,
    prediction_not_a_threshold,
)
SCORE_RULES = (scores_inverted, prevalence_changed)
