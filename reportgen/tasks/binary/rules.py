"""Findings about thresholds and probabilities."""

from reportgen.evaluation.details import BinaryDetail, MulticlassDetail
from reportgen.evaluation.evaluation import Evaluation
from reportgen.review.findings import Raised, above, below, rule
from reportgen.tasks.binary.operating_points import operating_points


@rule
def requirement_not_met(evaluation: Evaluation, model: BinaryDetail) -> Raised:
    for choice, case in zip(model.choices, evaluation.config.use_cases, strict=False):
        if choice.threshold is None:
            names = [*case.at_least, *case.at_most, *filter(None, [case.maximize])]
            reached = [evaluation.estimate(name, choice.nearest) for name in dict.fromkeys(names)]
            yield "critical", {"case": case, "threshold": choice.nearest, "reached": reached}


@rule
def costs_not_lowered(evaluation: Evaluation, model: BinaryDetail) -> Raised:
    for choice in model.choices:
        cost = choice.cost if choice.cost_corrected is None else choice.cost_corrected
        nobody, everybody = choice.cost_flagging_nobody or 0, choice.cost_flagging_everybody or 0
        if cost is not None and cost >= min(nobody, everybody):
            yield (
                "warning",
                {"choice": choice, "cost": cost, "rule": "nobody" if nobody <= everybody else "everybody"},
            )


@rule
def threshold_flags_nothing(evaluation: Evaluation, model: BinaryDetail) -> Raised:
    if idle := [point.threshold for point in operating_points(evaluation, model) if point.suits == "nothing"]:
        yield "warning" if model.threshold in idle else "info", {"thresholds": idle}


@rule
def threshold_flags_everything(evaluation: Evaluation, model: BinaryDetail) -> Raised:
    if idle := [
        point.threshold for point in operating_points(evaluation, model) if point.suits == "everything"
    ]:
        yield "warning" if model.threshold in idle else "info", {"thresholds": idle}


@rule
def threshold_dominated(evaluation: Evaluation, model: BinaryDetail) -> Raised:
    beaten = [point for point in operating_points(evaluation, model) if point.beaten_by]
    if beaten:
        yield "info", {"point": next((p for p in beaten if p.threshold == model.threshold), beaten[0])}


@rule
def prediction_not_a_threshold(evaluation: Evaluation, model: BinaryDetail) -> Raised:
    if model.unexplained > 0.001:
        yield "warning", {"share": model.unexplained}


def calibration(evaluation: Evaluation) -> dict[str, object]:
    """Each fault is given only where it is both shown and large enough to matter."""
    ratio, slope = evaluation.estimate("observed_over_expected"), evaluation.estimate("calibration_slope")
    level = spread = None
    if ratio.value is not None and not 1 / 1.1 < ratio.value < 1.1:
        level = "overstated" if below(ratio, 1) else "understated" if above(ratio, 1) else None
    if slope.value is not None and not 0.8 < slope.value < 1.25:
        spread = "extreme" if below(slope, 1) else "timid" if above(slope, 1) else None
    close = above(ratio, 1 / 1.1) and below(ratio, 1.1) and above(slope, 0.8) and below(slope, 1.25)
    return {"ratio": ratio, "slope": slope, "level_fault": level, "spread_fault": spread, "close": close}


@rule
def miscalibrated(evaluation: Evaluation, model: BinaryDetail | MulticlassDetail) -> Raised:
    if model.facts.probability:
        verdict = calibration(evaluation)
        if verdict["level_fault"] or verdict["spread_fault"]:
            yield "warning", verdict


@rule
def probabilities_below_baseline(evaluation: Evaluation, model: BinaryDetail | MulticlassDetail) -> Raised:
    figures = map(evaluation.estimate, ("brier", "log_loss") if model.facts.probability else ())
    if worse := [figure for figure in figures if figure.baseline and above(figure, 1.01 * figure.baseline)]:
        yield "warning", {"figure": worse[0]}
