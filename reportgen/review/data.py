"""Can this data be trusted? Findings about the rows themselves."""

from reportgen.dataset.plan import ROW_COLUMN
from reportgen.evaluation.evaluation import Evaluation
from reportgen.record.estimates import WHOLE
from reportgen.review.answers import Answers
from reportgen.review.findings import Alert, Raised, rule

MOST_EXCLUDED = 0.05  # of the rows
_FEW_CASES = 30
_TOO_GOOD = 0.999
_IMBALANCED = 0.9  # the largest class's share


@rule(section="data", decisive=True)
def rows_excluded(evaluation: Evaluation, answers: Answers) -> Raised:
    rate = evaluation.estimate("excluded_rate").value
    if rate:
        yield Alert(
            "warning" if rate > MOST_EXCLUDED else "info", {"rows": evaluation.facts.rows, "rate": rate}
        )


@rule(section="data", decisive=True)
def too_good_to_be_true(evaluation: Evaluation, answers: Answers) -> Raised:
    skill = answers.skill.threshold_free or evaluation.estimate("r2")
    if skill.value is not None and skill.value >= _TOO_GOOD and evaluation.facts.rows.used >= _FEW_CASES:
        yield Alert("warning", {"figure": skill})


def _ids_not_counted(evaluation: Evaluation) -> str | None:
    return "the data is too large to look for repeats" if evaluation.facts.repeated_ids is None else None


@rule(section="data", needs="id", obstacle=_ids_not_counted)
def repeated_ids(evaluation: Evaluation, answers: Answers) -> Raised:
    if (
        evaluation.facts.repeated_ids
        and evaluation.config.cluster is None
        and evaluation.facts.cluster != ROW_COLUMN
    ):
        yield Alert("warning", {"repeats": evaluation.facts.repeated_ids, "column": evaluation.config.id})


@rule(section="data")
def few_clusters(evaluation: Evaluation, answers: Answers) -> Raised:
    clusters = evaluation.sizes[WHOLE].clusters
    if clusters is not None and clusters < _FEW_CASES:
        yield Alert("warning", {"column": evaluation.facts.cluster, "limit": _FEW_CASES})


@rule(section="data")
def few_cases(evaluation: Evaluation, answers: Answers) -> Raised:
    by_class = zip(evaluation.sizes[WHOLE].by_class, evaluation.facts.classes, strict=True)
    smallest_first = sorted((round(size), label) for size, label in by_class if size)
    few = {label: size for size, label in smallest_first if size < _FEW_CASES}
    if few:
        yield Alert("warning", {"size": min(few.values()), "labels": list(few), "limit": _FEW_CASES})


@rule(section="data")
def imbalance(evaluation: Evaluation, answers: Answers) -> Raised:
    share, label = max((share, label) for label, share in answers.class_shares.items())
    if _IMBALANCED <= share < 1:
        yield Alert("info", {"label": label, "share": share, "accuracy": answers.skill.tested})


@rule(section="data")
def certain_and_wrong(evaluation: Evaluation, answers: Answers) -> Raised:
    if evaluation.model.clipped:
        yield Alert("info", {"rows": evaluation.model.clipped, "log_loss": evaluation.estimate("log_loss")})


RULES = (rows_excluded, too_good_to_be_true, repeated_ids, few_clusters)
CLASS_RULES = (few_cases, imbalance, certain_and_wrong)  # for a task that has classes
