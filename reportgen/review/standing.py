"""Where the model under review stands against the baseline, and against its rivals."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from reportgen.evaluation.details import Detail, RegressionDetail
from reportgen.evaluation.evaluation import Evaluation
from reportgen.metrics import METRICS
from reportgen.record.estimates import WHOLE, Comparison, Estimate, Key, Scope
from reportgen.review.findings import Raised, Severity, above, below, rule

# "skilled": it tells the classes apart, but makes no fewer errors than the baseline as it is used.
# "unproven": it looks better, on too little data. "unjudged": the truth does not vary.
Standing: TypeAlias = Literal["better", "skilled", "unproven", "no_better", "unjudged"]

_LEAST_GAIN = 0.01  # of the baseline's error
_LEAST_SKILL = 0.04  # on the scale of Gini and kappa


def foremost(evaluation: Evaluation) -> Estimate:
    """The figure that is tested against the baseline."""
    model = evaluation.model
    return (
        evaluation.estimate("rmse")
        if isinstance(model, RegressionDetail)
        else evaluation.estimate("accuracy", model.threshold)
    )


def skill(evaluation: Evaluation) -> Estimate | None:
    """A figure that needs no well-chosen threshold to show that a classifier knows something."""
    keys = (Key("roc_auc"), Key("roc_auc", average="macro"), Key("kappa"))
    found = (evaluation.estimates.get(evaluation.model.name, key) for key in keys)
    return next(filter(None, found), None)


def _shown_ahead(figure: Estimate, level: float) -> bool:
    """The test does not know that a threshold was searched for, so the corrected interval must agree."""
    if figure.p_value is None or figure.p_value >= 1 - level:
        return False
    if figure.corrected is None or figure.value is None or figure.baseline is None:
        return True
    return figure.lower is None or above(figure, figure.baseline + figure.value - figure.corrected)


def of(evaluation: Evaluation) -> Standing:
    figure, ranking = foremost(evaluation), skill(evaluation)
    assert figure.value is not None and figure.baseline is not None
    error, to_beat = figure.value, figure.baseline
    if figure.metric == "accuracy":
        error, to_beat = 1 - error, 1 - to_beat
    if to_beat <= 0:
        return "unjudged"
    ahead = error < to_beat * (1 - _LEAST_GAIN)
    if ahead and _shown_ahead(figure, evaluation.level):
        return "better"
    if ranking is not None and ranking.value is not None:
        chance = ranking.baseline or 0
        lead = (ranking.value - chance) / (1 - chance)
        flawless = ranking.value == 1 and evaluation.facts.rows.used * to_beat >= 5
        if lead >= _LEAST_SKILL and (above(ranking, chance) or flawless):
            return "skilled"
        ahead = ahead or lead >= 0.4
    return "unproven" if ahead else "no_better"


def _when(standing: Standing, severity: Severity, evaluation: Evaluation, **more: object) -> Raised:
    if of(evaluation) == standing:
        threshold = evaluation.model.threshold
        yield (
            severity,
            {"figure": foremost(evaluation), "skill": skill(evaluation), "threshold": threshold, **more},
        )


@rule
def no_better_than_baseline(evaluation: Evaluation, model: Detail) -> Raised:
    return _when("no_better", "critical", evaluation)


@rule
def constant_truth(evaluation: Evaluation, model: Detail) -> Raised:
    return _when("unjudged", "critical", evaluation)


@rule
def baseline_not_shown_beaten(evaluation: Evaluation, model: Detail) -> Raised:
    return _when("unproven", "warning", evaluation)


@rule
def skill_without_accuracy(evaluation: Evaluation, model: Detail) -> Raised:
    # A threshold chosen for a use case is not meant to make the fewest errors.
    chosen = bool(evaluation.config.use_cases) and model.threshold is not None
    return _when("skilled", "info" if chosen else "warning", evaluation, chosen=chosen)


@rule
def beats_baseline(evaluation: Evaluation, model: Detail) -> Raised:
    return _when("better", "info", evaluation)


@rule
def scores_inverted(evaluation: Evaluation, model: Detail) -> Raised:
    auc = skill(evaluation)
    if auc and auc.key == Key("roc_auc") and auc.value is not None:
        if (below(auc, 0.5) and auc.value <= 0.45) or auc.value == 0:
            yield "critical", {"auc": auc, "sure": True}
        elif auc.value <= 0.3:
            yield "warning", {"auc": auc, "sure": False}


@dataclass(frozen=True)
class Contest:
    comparison: Comparison
    ours: Estimate
    theirs: Estimate
    outcome: Literal["better", "worse", "undecided"]  # for the model under review
    slight: bool  # too small to matter much, however sure


def contest(evaluation: Evaluation, comparison: Comparison) -> Contest:
    key, scope = comparison.key, comparison.scope
    ours = evaluation.estimates.get(comparison.model, key, scope)
    theirs = evaluation.estimates.get(
        comparison.versus, key._replace(threshold=comparison.versus_threshold), scope
    )
    assert ours and theirs
    metric, difference = METRICS[key.metric], comparison.difference or 0
    slight = abs(difference) < 0.005 * (abs(theirs.value or 0) if metric.style == "amount" else 1)
    if comparison.p_adjusted is None or comparison.p_adjusted >= 1 - evaluation.level or not metric.better:
        return Contest(comparison, ours, theirs, "undecided", slight)
    ahead = (difference > 0) == (metric.better == "higher")
    return Contest(comparison, ours, theirs, "better" if ahead else "worse", slight)


def contests(evaluation: Evaluation, rival: Detail, scope: Scope = WHOLE) -> list[Contest]:
    """On the figures that matter most, at the two models' headline thresholds. The first decides."""
    model = evaluation.model
    made = {
        comparison.key: comparison
        for comparison in evaluation.comparisons
        if (comparison.model, comparison.versus, comparison.scope) == (model.name, rival.name, scope)
        and (comparison.threshold, comparison.versus_threshold)
        in ((model.threshold, rival.threshold), (None, None))
    }
    accuracy = Key("accuracy", model.threshold)
    keys = dict.fromkeys([model.watched[0], accuracy, *model.headline, *model.watched])
    return [contest(evaluation, made[key]) for key in keys if key in made]


def deciding_contests(evaluation: Evaluation) -> list[Contest]:
    """One for each rival."""
    return [found[0] for rival in evaluation.models[1:] if (found := contests(evaluation, rival))]
