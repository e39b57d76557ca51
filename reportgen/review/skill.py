"""Is the model any use? Where it stands against the baseline."""

from reportgen.evaluation.evaluation import Evaluation
from reportgen.record.estimates import Estimate
from reportgen.review.answers import Answers
from reportgen.review.answers.skill import Skill, SkillOutcome
from reportgen.review.findings import Alert, Raised, above, rule
from reportgen.review.task import TaskReview

_LEAST_GAIN = 0.01  # as a share of the baseline's error
# On the scale of Gini and kappa, where chance is 0 and perfection 1.
_LEAST_SKILL = 0.04
_PROMISING_SKILL = 0.4
_FEWEST_BASELINE_ERRORS = 5  # for a flawless ranking, which has no interval, to count as skill


def judge_skill(evaluation: Evaluation, task: TaskReview) -> Skill:
    tested = evaluation.estimate(task.baseline_metric, evaluation.model.threshold)
    candidates = (evaluation.estimates.get(evaluation.model.name, key) for key in task.threshold_free)
    threshold_free = next(filter(None, candidates), None)
    outcome = _outcome(evaluation, tested, threshold_free)
    return Skill(outcome=outcome, tested=tested, threshold_free=threshold_free)


def _outcome(evaluation: Evaluation, tested: Estimate, threshold_free: Estimate | None) -> SkillOutcome:
    assert tested.value is not None and tested.baseline is not None
    error, baseline_error = tested.value, tested.baseline
    if evaluation.metrics[tested.metric].better == "higher":
        error, baseline_error = 1 - error, 1 - baseline_error
    if baseline_error <= 0:
        return "unjudged"

    looks_better = error < baseline_error * (1 - _LEAST_GAIN)
    if looks_better and _shown_to_beat_baseline(tested, evaluation.level):
        return "better"

    if threshold_free is not None and threshold_free.value is not None:
        chance = 0 if threshold_free.baseline is None else threshold_free.baseline
        lead = (threshold_free.value - chance) / (1 - chance)
        baseline_errors = evaluation.facts.rows.used * baseline_error
        flawless = threshold_free.value == 1 and baseline_errors >= _FEWEST_BASELINE_ERRORS
        if lead >= _LEAST_SKILL and (above(threshold_free, chance) or flawless):
            return "skilled"
        if lead >= _PROMISING_SKILL:
            return "unproven"
    return "unproven" if looks_better else "no_better"


def _shown_to_beat_baseline(tested: Estimate, level: float) -> bool:
    """The test does not know that a threshold was searched for, so the corrected interval must agree."""
    if tested.p_value is None or tested.p_value >= 1 - level:
        return False
    if tested.corrected is None or tested.value is None or tested.baseline is None:
        return True
    optimism = tested.value - tested.corrected
    return tested.lower is None or above(tested, tested.baseline + optimism)


def _evidence(evaluation: Evaluation, skill: Skill) -> dict[str, object]:
    return {"figure": skill.tested, "skill": skill.threshold_free, "threshold": evaluation.model.threshold}


@rule(section="data")
def no_better_than_baseline(evaluation: Evaluation, answers: Answers) -> Raised:
    if answers.skill.outcome == "no_better":
        yield Alert("critical", _evidence(evaluation, answers.skill))


@rule(section="data")
def constant_truth(evaluation: Evaluation, answers: Answers) -> Raised:
    if answers.skill.outcome == "unjudged":
        yield Alert("critical", _evidence(evaluation, answers.skill))


@rule(section="data")
def baseline_not_shown_beaten(evaluation: Evaluation, answers: Answers) -> Raised:
    if answers.skill.outcome == "unproven":
        yield Alert("warning", _evidence(evaluation, answers.skill))


@rule(section="data")
def skill_without_accuracy(evaluation: Evaluation, answers: Answers) -> Raised:
    if answers.skill.outcome == "skilled":
        # A threshold chosen for a use case is not meant to make the fewest errors.
        chosen = bool(evaluation.config.use_cases) and evaluation.model.threshold is not None
        yield Alert(
            "info" if chosen else "warning", {**_evidence(evaluation, answers.skill), "chosen": chosen}
        )


@rule(section="data")
def beats_baseline(evaluation: Evaluation, answers: Answers) -> Raised:
    if answers.skill.outcome == "better":
        yield Alert("info", _evidence(evaluation, answers.skill))


RULES = (
    no_better_than_baseline,
    constant_truth,
    baseline_not_shown_beaten,
    skill_without_accuracy,
    beats_baseline,
)
