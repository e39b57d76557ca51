"""Which model? The one under review against each rival."""

from collections import defaultdict

from reportgen.evaluation.evaluation import Evaluation
from reportgen.record.estimates import Comparison, Key, Scope
from reportgen.review.answers import Answers
from reportgen.review.answers.comparison import Contest, ModelComparison
from reportgen.review.findings import Alert, Raised, beyond_chance, rule
from reportgen.review.task import TaskReview

_SLIGHT = 0.005  # half a point or, for an amount, that share of the rival's


def judge_models(evaluation: Evaluation, task: TaskReview) -> ModelComparison:
    """For each rival and scope, a contest on each metric that matters. The primary metric is first."""
    model = evaluation.model
    rival_thresholds = {rival.name: rival.threshold for rival in evaluation.models[1:]}
    at_headline: dict[tuple[str, Scope], dict[Key, Comparison]] = defaultdict(dict)
    for comparison in evaluation.comparisons:
        if comparison.model == model.name:
            thresholds = (comparison.threshold, comparison.versus_threshold)
            if thresholds in ((model.threshold, rival_thresholds[comparison.versus]), (None, None)):
                at_headline[comparison.versus, comparison.scope][comparison.key] = comparison

    tested = Key(task.baseline_metric, model.threshold)
    keys = dict.fromkeys([model.watched[0], tested, *model.headline, *model.watched])
    contests = {}
    for scope in evaluation.sizes:
        for rival in rival_thresholds:
            made = at_headline[rival, scope]
            contests[rival, scope] = [_contest(evaluation, made[key]) for key in keys if key in made]
    return ModelComparison(contests=contests)


def _contest(evaluation: Evaluation, comparison: Comparison) -> Contest:
    their_key = comparison.key._replace(threshold=comparison.versus_threshold)
    ours = evaluation.estimates.get(comparison.model, comparison.key, comparison.scope)
    theirs = evaluation.estimates.get(comparison.versus, their_key, comparison.scope)
    assert ours and theirs
    metric, difference = evaluation.metrics[comparison.metric], comparison.difference
    if difference is None or theirs.value is None:
        return Contest(comparison=comparison, ours=ours, theirs=theirs, outcome="undecided", slight=False)

    scale = abs(theirs.value) if metric.style == "amount" else 1
    slight = abs(difference) < _SLIGHT * scale
    if not metric.better or not beyond_chance(comparison.p_adjusted, evaluation):
        return Contest(comparison=comparison, ours=ours, theirs=theirs, outcome="undecided", slight=slight)
    ahead = difference > 0 if metric.better == "higher" else difference < 0
    return Contest(
        comparison=comparison, ours=ours, theirs=theirs, outcome="better" if ahead else "worse", slight=slight
    )


@rule(section="comparison", decisive=True)
def rival_better(evaluation: Evaluation, answers: Answers) -> Raised:
    lost = [c for c in answers.comparison.deciding if c.outcome == "worse" and not c.slight]
    if lost:
        widest = max(lost, key=lambda contest: abs(contest.comparison.difference or 0))
        yield Alert("warning", {"contest": widest, "more": len(lost) - 1})


RULES = (rival_better,)
