"""Findings about single classes and pairs of them."""

from math import sqrt
from statistics import median

from reportgen.evaluation.evaluation import Evaluation
from reportgen.evaluation.groups import FEWEST_ROWS
from reportgen.metrics import significance
from reportgen.record.estimates import WHOLE, Estimate, Key
from reportgen.record.lookup import standard_error
from reportgen.review.answers import Answers
from reportgen.review.findings import Alert, Raised, above, below, rule
from reportgen.tasks.multiclass.details import Mistake
from reportgen.tasks.multiclass.mistakes import confusion_matrix, confusions, occurring, recalls

_RARE = 0.5  # of an equal share of the rows
_FAR_LESS = 2 / 3  # of the other classes' median recall
_ALPHA = 0.01  # over all the classes
# A class's ROC AUC against the rest.
_NO_SKILL = 0.55
_SHARP = 0.9
# One kind of error against the average kind.
_COMMON = 1.5
_ROOT_GAP = 1.5  # three standard errors, since the root of a count has one of a half


def _predicted(evaluation: Evaluation) -> set[str]:
    rows = confusion_matrix(evaluation).sum(axis=0)
    return {label for label, count in zip(evaluation.facts.classes, rows, strict=True) if count}


def _is_rare(answers: Answers, label: str) -> bool:
    shares = answers.class_shares
    return shares[label] < _RARE / len(shares)


def _scores_excuse(evaluation: Evaluation, answers: Answers, label: str) -> bool:
    """Whether sound scores could lose the class, merely because another one's is always the largest."""
    auc = evaluation.estimates.get(evaluation.model.name, Key("roc_auc", label=label))
    if auc is None or below(auc, _NO_SKILL):
        return False
    return _is_rare(answers, label) or not above(auc, _SHARP)


def _rows(evaluation: Evaluation, label: str) -> float:
    """The effective rows of a class."""
    return evaluation.sizes[WHOLE].by_class[evaluation.facts.classes.index(label)]


def _taken_for(evaluation: Evaluation, label: str) -> str:
    """The other class that its rows are most often given."""
    classes = evaluation.facts.classes
    row = dict(zip(classes, confusion_matrix(evaluation)[classes.index(label)], strict=True))
    return max((other for other in classes if other != label), key=lambda other: row[other])


@rule(section="classes")
def classes_never_predicted(evaluation: Evaluation, answers: Answers) -> Raised:
    predicted = _predicted(evaluation)
    ignored = [label for label in occurring(evaluation) if label not in predicted]
    if not ignored:
        return
    ignored.sort(key=lambda label: -answers.class_shares[label])
    grave = [
        label
        for label in ignored
        if _rows(evaluation, label) >= FEWEST_ROWS and not _scores_excuse(evaluation, answers, label)
    ]
    first = (grave or ignored)[0]
    values = {
        "labels": ignored,
        "share": sum(answers.class_shares[label] for label in ignored),
        "label": first,
        "taken_for": _taken_for(evaluation, first),
        "by_scores": evaluation.model.facts.has_scores and not grave,
    }
    yield Alert("warning" if grave else "info", values, about=ignored)


@rule(section="classes")
def classes_mostly_missed(evaluation: Evaluation, answers: Answers) -> Raised:
    predicted, by_recall = _predicted(evaluation), recalls(evaluation)
    missed = [recall for recall in by_recall if recall.label in predicted and below(recall, 0.5)]
    if not missed:
        return
    grave = [recall for recall in missed if _stands_out(evaluation, answers, recall, by_recall)]
    missed = [*grave, *(recall for recall in missed if recall not in grave)]
    labels = [recall.label for recall in missed if recall.label is not None]
    values = {"recalls": missed, "label": labels[0], "taken_for": _taken_for(evaluation, labels[0])}
    yield Alert("warning" if grave else "info", values, about=labels)


def _stands_out(evaluation: Evaluation, answers: Answers, recall: Estimate, every: list[Estimate]) -> bool:
    """Whether a class is found far less often than the others, and not just for being rare."""
    label = recall.label
    assert label is not None and recall.value is not None
    others = [other.value for other in every if other is not recall and other.value is not None]
    if not others or _is_rare(answers, label) or _scores_excuse(evaluation, answers, label):
        return False
    shortfall = _FAR_LESS * median(others) - recall.value
    p_value = significance.two_sided(shortfall, standard_error(recall, evaluation.level, side=1)) / 2
    return shortfall > 0 and p_value * len(every) < _ALPHA


@rule(section="classes")
def classes_absent(evaluation: Evaluation, answers: Answers) -> Raised:
    classes, present = evaluation.facts.classes, set(occurring(evaluation))
    absent = [label for label in classes if label not in present]
    if absent:
        yield Alert("info", {"labels": absent, "covered": len(present), "total": len(classes)}, about=absent)


def _is_common(evaluation: Evaluation, mistake: Mistake) -> bool:
    """Whether it is clearly more frequent than an even spread of the errors would make it."""
    matrix = confusion_matrix(evaluation)
    kinds = len(occurring(evaluation)) * (len(matrix) - 1)
    rows = mistake.rows * sum(evaluation.sizes[WHOLE].by_class) / matrix.sum()  # effective ones
    average = rows / mistake.of_errors / kinds
    return bool(rows >= _COMMON * average and sqrt(rows) - sqrt(average) > _ROOT_GAP)


@rule(section="classes")
def most_confused(evaluation: Evaluation, answers: Answers) -> Raised:
    mistakes = confusions(answers).mistakes
    if mistakes:
        values = {
            "mistakes": mistakes[:2],
            "weakest": recalls(evaluation)[0],
            "stands_out": _is_common(evaluation, mistakes[0]),
        }
        yield Alert("info", values, about=[mistakes[0].truth, mistakes[0].predicted])


RULES = (classes_never_predicted, classes_mostly_missed, classes_absent, most_confused)
