"""Findings about single classes and pairs of them."""

from reportgen.evaluation.evaluation import Evaluation
from reportgen.record.estimates import Estimate
from reportgen.review.answers import Answers
from reportgen.review.findings import Alert, Raised, below, rule
from reportgen.tasks.multiclass.mistakes import confusion_matrix, confusions


def _occurring(evaluation: Evaluation) -> list[str]:
    rows = confusion_matrix(evaluation).sum(axis=1)
    return [label for label, count in zip(evaluation.facts.classes, rows, strict=True) if count]


def _predicted(evaluation: Evaluation) -> set[str]:
    rows = confusion_matrix(evaluation).sum(axis=0)
    return {label for label, count in zip(evaluation.facts.classes, rows, strict=True) if count}


def _recalls(evaluation: Evaluation) -> list[Estimate]:
    """Of the classes that occur, the lowest first."""
    recalls = (evaluation.estimate("recall", label=label) for label in _occurring(evaluation))
    values = {recall: recall.value for recall in recalls if recall.value is not None}
    return sorted(values, key=lambda recall: values[recall])


@rule(section="classes")
def classes_never_predicted(evaluation: Evaluation, answers: Answers) -> Raised:
    predicted = _predicted(evaluation)
    ignored = [label for label in _occurring(evaluation) if label not in predicted]
    if ignored:
        yield Alert("warning", {"labels": ignored})


@rule(section="classes")
def classes_mostly_missed(evaluation: Evaluation, answers: Answers) -> Raised:
    predicted = _predicted(evaluation)
    missed = [recall for recall in _recalls(evaluation) if recall.label in predicted and below(recall, 0.5)]
    if missed:
        yield Alert("warning", {"recalls": missed})


@rule(section="classes")
def classes_absent(evaluation: Evaluation, answers: Answers) -> Raised:
    classes, occurring = evaluation.facts.classes, set(_occurring(evaluation))
    absent = [label for label in classes if label not in occurring]
    if absent:
        yield Alert("info", {"labels": absent, "covered": len(occurring), "total": len(classes)})


@rule(section="classes")
def most_confused(evaluation: Evaluation, answers: Answers) -> Raised:
    mistakes = confusions(answers).mistakes
    if mistakes:
        yield Alert("info", {"mistakes": mistakes[:2], "weakest": _recalls(evaluation)[0]})


RULES = (classes_never_predicted, classes_mostly_missed, classes_absent, most_confused)
