"""Findings about the errors of a predicted number."""

from reportgen.evaluation.evaluation import Evaluation
from reportgen.review.answers import Answers
from reportgen.review.findings import Alert, Raised, above, below, rule
from reportgen.tasks.regression.details import RegressionDetail

_LEAST_BIAS = 0.2  # of the RMSE
_LEAST_GROWTH = 1.5  # from one end third of the predictions to the other


def _model(evaluation: Evaluation) -> RegressionDetail:
    assert isinstance(evaluation.model, RegressionDetail)
    return evaluation.model


@rule(section="errors")
def biased(evaluation: Evaluation, answers: Answers) -> Raised:
    bias, rmse = evaluation.estimate("bias"), evaluation.estimate("rmse").value
    if bias.value is None or rmse is None:
        return
    size = abs(bias.value)
    constant_offset = size > 0.999 * rmse  # which has no interval, and needs none
    if size > _LEAST_BIAS * rmse and (above(bias, 0) or below(bias, 0) or constant_offset):
        yield Alert("warning", {"bias": bias})


@rule(section="errors")
def rsq_above_r2(evaluation: Evaluation, answers: Answers) -> Raised:
    rsq, r2 = evaluation.estimate("rsq"), evaluation.estimate("r2")
    if rsq.value is not None and r2.value is not None and rsq.value >= 0.5 and rsq.value - r2.value >= 0.1:
        yield Alert("warning", {"rsq": rsq, "r2": r2})


@rule(section="errors")
def error_grows(evaluation: Evaluation, answers: Answers) -> Raised:
    model = _model(evaluation)
    low, high = model.low_mae, model.high_mae
    if low is None or high is None:
        return
    if model.growth_shown and max(low, high) >= _LEAST_GROWTH * min(low, high):
        yield Alert("warning", {"low": low, "high": high})


@rule(section="errors")
def few_rows_dominate(evaluation: Evaluation, answers: Answers) -> Raised:
    model, rows = _model(evaluation), evaluation.facts.rows.used
    # Under normal errors the worst 1% of rows hold about 8% of the squared error.
    if rows >= 20 and model.worst_share >= max(0.3, 12 * model.worst_rows):
        values = {
            "rows": model.worst_count,
            "share": model.worst_share,
            "rmse": evaluation.estimate("rmse"),
            "mae": evaluation.estimate("mae"),
        }
        yield Alert("warning", values)


@rule(section="errors")
def rsq_unstable(evaluation: Evaluation, answers: Answers) -> Raised:
    rsq, rows = evaluation.estimate("rsq"), evaluation.facts.rows.used
    wide = rsq.lower is not None and rsq.upper is not None and rsq.upper - rsq.lower > 0.3
    if rsq.value is None or rows <= 30 or wide:
        yield Alert("info", {"rsq": rsq, "rows": rows, "wide": wide})


RULES = (biased, rsq_above_r2, error_grows, few_rows_dominate, rsq_unstable)
