"""Findings about a binary model's thresholds and scores."""

from reportgen.evaluation.evaluation import Evaluation
from reportgen.review.answers import Answers
from reportgen.review.findings import Alert, Raised, below, rule
from reportgen.tasks.binary.details import BinaryDetail
from reportgen.tasks.binary.operating_points import Job, operating_points

_MOST_UNEXPLAINED = 0.001  # of the predictions
_LEAST_PREVALENCE_CHANGE = 0.1  # as a share of the earlier prevalence


def _model(evaluation: Evaluation) -> BinaryDetail:
    assert isinstance(evaluation.model, BinaryDetail)
    return evaluation.model


def _idle_thresholds(answers: Answers, job: Job) -> Raised:
    points = operating_points(answers)
    idle = [point.threshold for point in points.shown if point.suits == job]
    if idle:
        yield Alert("warning" if points.headline.suits == job else "info", {"thresholds": idle})


@rule(section="thresholds")
def threshold_flags_nothing(evaluation: Evaluation, answers: Answers) -> Raised:
    return _idle_thresholds(answers, "nothing")


@rule(section="thresholds")
def threshold_flags_everything(evaluation: Evaluation, answers: Answers) -> Raised:
    return _idle_thresholds(answers, "everything")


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


@rule(section="ranking", obstacle=_no_scores)
def scores_inverted(evaluation: Evaluation, answers: Answers) -> Raised:
    auc = evaluation.estimate("roc_auc")
    if auc.value is None:
        return
    if (below(auc, 0.5) and auc.value <= 0.45) or auc.value == 0:
        yield Alert("critical", {"auc": auc, "sure": True})
    elif auc.value <= 0.3:
        yield Alert("warning", {"auc": auc, "sure": False})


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
