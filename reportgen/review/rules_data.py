"""Findings about the rows themselves."""

from reportgen.evaluation.details import BinaryDetail, Detail, MulticlassDetail
from reportgen.evaluation.evaluation import Evaluation
from reportgen.record.estimates import WHOLE, Key
from reportgen.review.findings import Raised, rule
from reportgen.review.standing import foremost, skill

_FEW_CASES = 30


def class_shares(evaluation: Evaluation) -> dict[str, float]:
    classes = evaluation.facts.classes
    if isinstance(evaluation.model, BinaryDetail):
        prevalence = evaluation.estimate("prevalence").value or 0
        return dict(zip(classes, (1 - prevalence, prevalence), strict=True))
    return {label: evaluation.estimate("prevalence", label=label).value or 0 for label in classes}


@rule
def rows_excluded(evaluation: Evaluation, model: Detail) -> Raised:
    rate = evaluation.estimate("excluded_rate").value
    if rate:
        yield "warning" if rate > 0.05 else "info", {"rows": evaluation.facts.rows, "rate": rate}


@rule
def too_good_to_be_true(evaluation: Evaluation, model: Detail) -> Raised:
    figure = skill(evaluation) or evaluation.estimate("r2")
    if figure.value is not None and figure.value >= 0.999 and evaluation.facts.rows.used >= _FEW_CASES:
        yield "warning", {"figure": figure}


@rule
def few_cases(evaluation: Evaluation, model: BinaryDetail | MulticlassDetail) -> Raised:
    by_class = zip(evaluation.sizes[WHOLE].by_class, evaluation.facts.classes, strict=True)
    sizes = sorted((round(size), label) for size, label in by_class if size)
    if few := [(size, label) for size, label in sizes if size < _FEW_CASES]:
        yield "warning", {"size": few[0][0], "labels": [label for _, label in few], "limit": _FEW_CASES}


@rule
def imbalance(evaluation: Evaluation, model: BinaryDetail | MulticlassDetail) -> Raised:
    share, label = max((share, label) for label, share in class_shares(evaluation).items())
    if 0.9 <= share < 1:
        yield "info", {"label": label, "share": share, "accuracy": foremost(evaluation)}


@rule
def repeated_ids(evaluation: Evaluation, model: Detail) -> Raised:
    if evaluation.facts.repeated_ids and not evaluation.facts.cluster:
        yield "warning", {"repeats": evaluation.facts.repeated_ids, "column": evaluation.config.id}


@rule
def few_clusters(evaluation: Evaluation, model: Detail) -> Raised:
    if evaluation.clusters is not None and evaluation.clusters < _FEW_CASES:
        yield "warning", {"column": evaluation.facts.cluster, "limit": _FEW_CASES}


@rule
def certain_and_wrong(evaluation: Evaluation, model: BinaryDetail | MulticlassDetail) -> Raised:
    if model.clipped:
        yield "info", {"rows": model.clipped, "log_loss": evaluation.estimates[model.name, Key("log_loss")]}
