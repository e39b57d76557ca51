"""Does the model meet its use cases, on new data too?"""

from reportgen.evaluation.evaluation import Evaluation
from reportgen.metrics import Metric
from reportgen.review.answers import Answers
from reportgen.review.findings import Alert, Raised, rule
from reportgen.tasks.binary.details import Assurance, BinaryDetail

# A limit could be missed by enough to matter: by five points, or by one if that doubles the errors it allows.
_WIDE_SHORTFALL = 0.05
_NARROW_SHORTFALL = 0.01
_SHORTFALL_OF_A_COUNT = 0.5  # as a share of the limit


def _model(evaluation: Evaluation) -> BinaryDetail:
    assert isinstance(evaluation.model, BinaryDetail)
    return evaluation.model


@rule(section="use_cases", needs="use_cases")
def requirement_not_met(evaluation: Evaluation, answers: Answers) -> Raised:
    model = _model(evaluation)
    for choice, case in zip(model.choices, evaluation.config.use_cases, strict=False):
        if choice.is_met:
            continue
        metrics = [case.maximize] if case.maximize else list({**case.at_least, **case.at_most})
        of_all_models = (other for other in evaluation.choices if other.name == case.name)
        values = {
            "case": case,
            "choice": choice,
            "threshold": choice.nearest,
            "reached": [evaluation.estimate(metric, choice.nearest) for metric in metrics],
            "assurance": model.assurances.get(case.name),  # where only the confidence is lacking
            "met_by": [other.model for other in of_all_models if other.is_met],
        }
        yield Alert("warning" if choice.missed == "within chance" else "critical", values, about=[case.name])


@rule(section="use_cases", needs="use_cases")
def requirement_unsure(evaluation: Evaluation, answers: Answers) -> Raised:
    model = _model(evaluation)
    for choice, case in zip(model.choices, evaluation.config.use_cases, strict=False):
        assurance = model.assurances.get(case.name)
        if choice.threshold is None or assurance is None or assurance.sure:
            continue
        reached = evaluation.estimate(assurance.metric, choice.threshold)
        values = {
            "case": case,
            "choice": choice,
            "threshold": choice.threshold,
            "assurance": assurance,
            "reached": reached,
            "replaced_by": _replacement(evaluation, answers),
            "tp": evaluation.estimate("tp", choice.threshold).value,
            "fp": evaluation.estimate("fp", choice.threshold).value,
        }
        matters = _could_matter(assurance, evaluation.metrics[assurance.metric])
        yield Alert("warning" if matters else "info", values, about=[case.name])


def _replacement(evaluation: Evaluation, answers: Answers) -> str | None:
    """The rival that is clearly the better choice, so that this model is not worth tuning."""
    best = answers.comparison.best
    lost = (duel for duel in answers.comparison.duels if best in duel.models and duel.winner == best)
    if best != evaluation.model.name and any(not duel.contest.slight for duel in lost):
        return best
    return None


def _could_matter(assurance: Assurance, metric: Metric) -> bool:
    """Whether the limit could well be missed by enough to change a decision."""
    shortfall = abs(assurance.bound - assurance.limit)
    if metric.grows_with_rows:
        return shortfall >= max(_SHORTFALL_OF_A_COUNT * abs(assurance.limit), 1)
    is_floor = assurance.bound < assurance.limit
    allowed_errors = 1 - assurance.limit if is_floor else assurance.limit
    return shortfall >= min(_WIDE_SHORTFALL, max(allowed_errors, _NARROW_SHORTFALL))


@rule(section="use_cases", needs="use_cases")
def costs_not_lowered(evaluation: Evaluation, answers: Answers) -> Raised:
    model = _model(evaluation)
    for choice, case in zip(model.choices, evaluation.config.use_cases, strict=False):
        cost, to_beat = choice.expected_cost, choice.cost_without_a_model
        if cost is None or to_beat is None or cost < to_beat:
            continue
        costs = {other.model: other.expected_cost for other in evaluation.choices if other.name == case.name}
        saving = {
            name: their_cost
            for name, their_cost in costs.items()
            if their_cost is not None and their_cost < to_beat
        }
        cheapest = model.cheapest.get(case.name)
        values = {
            "case": case,
            "choice": choice,
            "cost": cost,
            "rule": "nobody" if to_beat == choice.cost_flagging_nobody else "everybody",
            "cheaper_with": sorted(saving, key=lambda name: saving[name]),
            "cheapest": cheapest if cheapest and cheapest.cost < to_beat else None,
        }
        yield Alert("warning", values, about=[choice.name])


RULES = (requirement_not_met, requirement_unsure, costs_not_lowered)
