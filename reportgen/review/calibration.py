"""Can a classifier's probabilities be taken at face value?"""

from typing import Literal

from reportgen.evaluation.evaluation import Evaluation
from reportgen.record.estimates import Estimate
from reportgen.review.answers import Answers
from reportgen.review.answers.calibration import Calibration
from reportgen.review.answers.groups import WeakSpots
from reportgen.review.findings import Alert, Raised, above, below, rule

# Within these, a departure from the ideal of 1 does not matter.
_FAIR_RATIO = (1 / 1.1, 1.1)
_FAIR_SLOPE = (0.8, 1.25)
_LEAST_EXCESS_LOSS = 1.01  # times the baseline's


def judge_calibration(evaluation: Evaluation, groups: WeakSpots) -> Calibration | None:
    if not evaluation.model.facts.probability:
        return None
    ratio = evaluation.estimate("observed_over_expected")
    slope = evaluation.estimate("calibration_slope")

    level_fault: Literal["overstated", "understated"] | None = None
    if _is_off(ratio, _FAIR_RATIO):
        level_fault = "overstated" if below(ratio, 1) else "understated"
    spread_fault: Literal["extreme", "timid"] | None = None
    if _is_off(slope, _FAIR_SLOPE):
        spread_fault = "extreme" if below(slope, 1) else "timid"

    close = _is_within(ratio, _FAIR_RATIO) and _is_within(slope, _FAIR_SLOPE)
    return Calibration(
        ratio=ratio, slope=slope, level_fault=level_fault, spread_fault=spread_fault, close=close
    )


def _is_off(estimate: Estimate, fair: tuple[float, float]) -> bool:
    """Whether the value lies outside the fair range, and the interval excludes the ideal."""
    if estimate.value is None or fair[0] < estimate.value < fair[1]:
        return False
    return below(estimate, 1) or above(estimate, 1)


def _is_within(estimate: Estimate, fair: tuple[float, float]) -> bool:
    return above(estimate, fair[0]) and below(estimate, fair[1])


def _no_probabilities(evaluation: Evaluation) -> str | None:
    return None if evaluation.model.facts.probability else "the model gives no probabilities"


@rule(section="calibration", obstacle=_no_probabilities)
def miscalibrated(evaluation: Evaluation, answers: Answers) -> Raised:
    if answers.calibration and answers.calibration.faulty:
        yield Alert("warning", vars(answers.calibration))


@rule(section="calibration", obstacle=_no_probabilities)
def probabilities_below_baseline(evaluation: Evaluation, answers: Answers) -> Raised:
    for loss in (evaluation.estimate("brier"), evaluation.estimate("log_loss")):
        if loss.baseline and above(loss, _LEAST_EXCESS_LOSS * loss.baseline):
            yield Alert("warning", {"figure": loss})
            return


RULES = (miscalibrated, probabilities_below_baseline)
