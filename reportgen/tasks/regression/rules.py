"""Findings about the errors of a predicted number."""

from reportgen.evaluation.details import RegressionDetail
from reportgen.evaluation.evaluation import Evaluation
from reportgen.review.findings import Raised, above, below, rule


@rule
def biased(evaluation: Evaluation, model: RegressionDetail) -> Raised:
    bias, rmse = evaluation.estimate("bias"), evaluation.estimate("rmse").value or 0
    size = abs(bias.value or 0)
    # A constant offset has no interval, and needs none.
    if size > 0.2 * rmse and (above(bias, 0) or below(bias, 0) or size > 0.999 * rmse):
        yield "warning", {"bias": bias}


@rule
def rsq_above_r2(evaluation: Evaluation, model: RegressionDetail) -> Raised:
    rsq, r2 = evaluation.estimate("rsq"), evaluation.estimate("r2")
    if rsq.value is not None and r2.value is not None and rsq.value >= 0.5 and rsq.value - r2.value >= 0.1:
        yield "warning", {"rsq": rsq, "r2": r2}


@rule
def error_grows(evaluation: Evaluation, model: RegressionDetail) -> Raised:
    low, high = model.low_mae or 0, model.high_mae or 0
    if model.growth_shown and max(low, high) >= 1.5 * min(low, high):
        yield "warning", {"low": low, "high": high}


@rule
def few_rows_dominate(evaluation: Evaluation, model: RegressionDetail) -> Raised:
    # Under normal errors the worst 1% of rows hold about 8% of the squared error.
    rows = evaluation.facts.rows.used
    if rows >= 20 and model.worst_share >= max(0.3, 12 * model.worst_rows):
        values = {"rows": round(rows * model.worst_rows), "share": model.worst_share}
        yield "warning", {**values, "rmse": evaluation.estimate("rmse"), "mae": evaluation.estimate("mae")}


@rule
def rsq_unstable(evaluation: Evaluation, model: RegressionDetail) -> Raised:
    rsq, rows = evaluation.estimate("rsq"), evaluation.facts.rows.used
    wide = rsq.lower is not None and rsq.upper is not None and rsq.upper - rsq.lower > 0.3
    if rsq.value is None or rows <= 30 or wide:
        yield "info", {"rsq": rsq, "rows": rows, "wide": wide}
