"""Sorting the columns beside a truth of classes into models: scores, predicted labels and confidences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.starter import naming
from reportgen.starter.classes import PredictedLabels, Truth, predicted_labels
from reportgen.starter.column import Column
from reportgen.starter.evidence import FEWEST_ROWS, are_related, decides, ranking, skill
from reportgen.starter.families import Family, class_named_in, families_of
from reportgen.starter.guesses import Guess
from reportgen.starter.matching import match
from reportgen.starter.naming import is_named, sureness, words
from reportgen.starter.outputs import Outputs, could_be_confidence, is_cut_of, is_winner_of

_FOLLOWS = 0.9  # the AUC of a score against a label that comes of it, if not by a threshold alone


@dataclass(eq=False)
class Classifier:
    """One model's columns. It has labels, one kind of scores, or both."""

    labels: PredictedLabels | None = None
    confidence: Column | None = None
    score: Column | None = None
    family: Family | None = None
    family_classes: Guess[list[str]] | None = None  # of its members
    is_named: bool = True

    @property
    def columns(self) -> list[Column]:
        single = [self.score, self.labels.column if self.labels else None, self.confidence]
        return [*(self.family.columns if self.family else []), *filter(None, single)]

    def strength(self, truth: Truth) -> float:
        """How closely it follows the truth, from about 0.5 to 1, whichever way round."""
        if self.score:
            return ranking(self.score.numbers, truth.rows).strength
        if self.labels and len(truth.classes) == 2:
            return ranking(self.labels.column.codes.astype(float), truth.rows).strength
        return float(np.mean(self.labels.rows(truth) == truth.rows)) if self.labels else 1

    def is_related(self, truth: Truth) -> bool:
        if self.labels and are_related(self.labels.column.codes, truth.rows):
            return True
        if self.family and len(truth.classes) > 2:
            return are_related(self.family.winners, truth.rows)
        score = self.family.columns[0] if self.family else self.score
        return score is not None and ranking(score.numbers, truth.rows).is_clear


@dataclass(frozen=True)
class Found:
    models: list[Classifier]
    rivals: list[Classifier]  # which may be models too, or inputs
    can_tell: bool = True  # or else one of `models` is to be chosen


def classifiers(truth: Truth, others: Sequence[Column], outputs: Outputs) -> Found:
    # A class may be spelled like a missing value, as "NA" is, if a score is named for it.
    families = families_of(truth.classes, others, outputs.summed)
    in_a_set = {
        column for group in [*outputs.summed, *(family.columns for family in families)] for column in group
    }
    rest = [
        column for column in others if column not in in_a_set and not is_named(column.name, naming.WEIGHT)
    ]
    labelled = _labelled(truth, rest, outputs)
    rest = [column for column in rest if column.is_numeric and not _is_among(column, labelled)]
    rest = _without_confidences(rest, labelled, truth)

    scored = [Classifier(family=family, is_named=_is_a_models(family)) for family in families]
    if len(truth.classes) == 2:
        scored += [_scored(column, truth, labelled) for column in rest if _could_be_score(column)]
    for model in scored:
        _join_own_labels(model, labelled, truth)
    scored = [model for model in scored if not model.family or _pair_with_classes(model, model.family, truth)]
    _join_lone_pair(scored, labelled, truth)

    models = _without_copies([*scored, *labelled], truth)
    if named := [model for model in models if model.is_named]:
        return _among_named(named, [model for model in models if not model.is_named], truth)
    return _among_unnamed(models, truth)


def _is_a_models(family: Family) -> bool:
    """A list of as many numbers as there are classes may also be an input, such as a position."""
    is_numbered = all(label.isdigit() for label in family.members)
    is_output = (
        is_named(family.name, *naming.OUTPUT) or family.are_probabilities or family.are_log_probabilities
    )
    return is_output or not is_numbered


def _labelled(truth: Truth, columns: Sequence[Column], outputs: Outputs) -> list[Classifier]:
    """A model for each column that may hold predicted labels."""
    models = []
    for column in columns:
        is_output = is_named(column.name, *naming.PREDICTION) or column in outputs.own_labels
        is_output |= is_named(column.name, *naming.SCORE) and len(column.labels) == len(truth.classes)
        has_the_classes = len(column.labels.keys() & truth.column.labels.keys()) > len(column.labels) / 2
        is_alike = len(column.labels) == len(truth.classes) and are_related(column.codes, truth.rows)
        if not (is_output or has_the_classes or is_alike) or is_named(column.name, naming.ABOUT_AN_OUTPUT):
            continue
        is_copy = decides(column.codes, truth.rows) and decides(truth.rows, column.codes)
        if (is_output or not is_copy) and (labels := predicted_labels(column, truth)):
            models.append(Classifier(labels=labels, is_named=is_output))
    # The same labels in another spelling come last, and are then dropped as copies.
    return sorted(models, key=lambda model: bool(model.labels and not model.labels.is_literal))


def _is_among(column: Column, models: Sequence[Classifier]) -> bool:
    return any(column in model.columns for model in models)


def _without_confidences(columns: list[Column], labelled: list[Classifier], truth: Truth) -> list[Column]:
    """Gives each confidence to the labels that it is of, since it says nothing of any one class."""
    left = []
    for column in columns:
        owners = [model for model in labelled if _is_confidence(column, model, truth)]
        if not owners or any(is_cut_of(model.columns[0], column) for model in labelled):
            left.append(column)
        elif column.is_share and (free := [model for model in owners if model.confidence is None]):
            owner = max(free, key=lambda model: (model.is_named, _shared_words(column, model.columns[0])))
            owner.confidence = column
            owner.is_named |= is_named(column.name, *naming.SCORE) and len(owners) == 1
    return left


def _is_confidence(score: Column, model: Classifier, truth: Truth) -> bool:
    labels = model.labels
    is_high = could_be_confidence(score, len(truth.classes))
    if labels is None or not (is_high or is_named(score.name, *naming.SCORE)):
        return False
    predicted = labels.rows(truth)
    is_right = np.where((predicted < 0) | (truth.rows < 0), -1, predicted == truth.rows)
    with_being_right = ranking(score.numbers, is_right)
    if len(truth.classes) > 2:
        is_score = is_named(score.name, *naming.SCORE) and not is_named(score.name, naming.ABOUT_AN_OUTPUT)
        is_plain = is_named(score.name, naming.SURELY_SCORE, naming.CONFIDENCE)
        rises = with_being_right.is_clear and with_being_right.z > 0
        return is_plain or (is_score and is_high) or (rises and (is_score or is_high))
    if len(labels.column.labels) < 2:
        return False
    if is_high or _follows(labels, score):
        return is_high
    tells_more = (
        with_being_right.is_clear and with_being_right.auc > ranking(score.numbers, truth.rows).strength
    )
    return is_named(score.name, naming.CONFIDENCE) or (tells_more and model.is_named)


def _shared_words(one: Column, other: Column) -> int:
    return len(set(words(one.name).split("_")) & set(words(other.name).split("_")))


def _follows(labels: PredictedLabels, score: Column) -> bool:
    return len(labels.column.labels) == 2 and ranking(score.numbers, labels.column.codes).strength >= _FOLLOWS


def _could_be_score(column: Column) -> bool:
    is_about_one = is_named(column.name, naming.ABOUT_AN_OUTPUT) and is_named(column.name, *naming.OUTPUT)
    return not is_about_one and (
        column.is_continuous or len(column.labels) > 2 or is_named(column.name, *naming.SCORE)
    )


def _scored(column: Column, truth: Truth, labelled: Sequence[Classifier]) -> Classifier:
    """A name such as `credit_score` may be an input's, unless the column holds probabilities."""
    is_plain = is_named(column.name, naming.SURELY_SCORE, naming.LOGIT, *naming.PREDICTION)
    is_output = is_named(column.name, *naming.OUTPUT) or class_named_in(column, truth.classes) is not None
    return Classifier(score=column, is_named=is_plain or (is_output and column.is_share))


def _join_own_labels(model: Classifier, labelled: list[Classifier], truth: Truth) -> None:
    for other in labelled:
        label = other.columns[0]
        if is_winner_of(label, model.family) if model.family else is_cut_of(label, model.columns[0]):
            model.labels, model.is_named = other.labels, model.is_named or other.is_named
            labelled.remove(other)
            return


def _pair_with_classes(model: Classifier, family: Family, truth: Truth) -> bool:
    """The model's own labels show its columns' classes even if it is wrong about every row."""
    own = model.labels if model.labels and not model.labels.classes.is_open else None
    model.family_classes = match(
        list(family.members),
        family.scores,
        what=f"the columns {family}",
        classes=truth.classes,
        rows=own.rows(truth) if own else truth.rows,
        own_label=str(own.column) if own else "",
    )
    return model.family_classes is not None


def _join_lone_pair(scored: Sequence[Classifier], labelled: list[Classifier], truth: Truth) -> None:
    """The one named score and the one named label are a model's, unless the data has them apart."""
    scores = [model for model in scored if model.is_named]
    labels = [model for model in labelled if model.is_named]
    if len(scores) != 1 or len(labels) != 1 or scores[0].labels or not (own := labels[0].labels):
        return
    model = scores[0]
    if model.family and len(truth.classes) > 2:
        agree = are_related(model.family.winners, own.column.codes)
    else:
        agree = _follows(own, model.columns[0])
    if agree or len(own.column.labels) < 2 or len(truth.rows) < FEWEST_ROWS:
        model.labels = own
        labelled.remove(labels[0])


def _without_copies(models: Sequence[Classifier], truth: Truth) -> list[Classifier]:
    """Drops a model's logits beside its probabilities, and its labels in a second spelling."""

    def merit(model: Classifier) -> tuple[bool, bool, bool, int]:
        first = model.columns[0]
        has_scores = bool(model.score or model.family)
        return model.is_named, has_scores, first.is_share and has_scores, bool(model.family)

    kept: list[Classifier] = []
    for model in sorted(models, key=merit, reverse=True):
        twin = next((other for other in kept if other.is_named and _repeats(model, other, truth)), None)
        if twin is None:
            kept.append(model)
        else:
            twin.labels = twin.labels or model.labels
    return kept


def _repeats(model: Classifier, other: Classifier, truth: Truth) -> bool:
    if model.family and other.family:
        return not model.family.are_probabilities and decides(model.family.winners, other.family.winners)
    if model.score and (other.score or other.family):
        theirs = other.family.columns if other.family else other.columns[:1]
        is_same = any(np.array_equal(model.score.numbers, each.numbers, equal_nan=True) for each in theirs)
        return is_same or (not model.score.is_share and _rank_alike(model.score.numbers, theirs[0].numbers))
    if model.labels and other.labels and not (model.score or model.family):
        mine, theirs_too = model.labels.column, other.labels.column
        is_respelled = mine.labels.keys() != theirs_too.labels.keys()
        return (
            is_respelled and decides(mine.codes, theirs_too.codes) and decides(theirs_too.codes, mine.codes)
        )
    return False


def _rank_alike(one: Floats, other: Floats) -> bool:
    known = ~np.isnan(one + other)
    if known.sum() < FEWEST_ROWS:
        return False
    ranks = np.argsort(np.argsort([one[known], other[known]], kind="stable"))
    return bool(abs(np.corrcoef(ranks[0], ranks[1])[0, 1]) > 0.999)


def _among_named(named: list[Classifier], unnamed: list[Classifier], truth: Truth) -> Found:
    """The surest name leads. A score that is not named as plainly must bear on the truth to join it."""

    def merit(model: Classifier) -> tuple[bool, bool, int]:
        first = model.columns[0]
        has_scores = bool(model.score or model.family)
        plainness = max(sureness(first.name, naming.SCORE[:1]), sureness(first.name, naming.PREDICTION[:2]))
        return has_scores, has_scores and first.is_share, 3 if model.family else plainness

    first, *others = sorted(named, key=merit, reverse=True)
    models = [first]
    rivals: list[Classifier] = []
    for model in others:
        is_prediction = is_named(model.columns[0].name, *naming.PREDICTION)
        is_likely = is_prediction or model.family or model.is_related(truth) or len(truth.rows) < FEWEST_ROWS
        (models if is_likely else rivals).append(model)
    rivals += [model for model in unnamed if _is_likely(model, truth)]
    return Found(models, rivals)


def _among_unnamed(models: list[Classifier], truth: Truth) -> Found:
    """Any column could be an input, so the data must leave one, or only some that look like a model's."""
    models = sorted(models, key=lambda model: -model.strength(truth))
    likely = [model for model in models if _is_likely(model, truth)]
    possible = [model for model in models if model.is_related(truth) or _has_the_form(model)]
    if len(truth.rows) < FEWEST_ROWS:
        possible = [model for model in models if model.score and _has_the_form(model)] or possible or models
        return Found(possible, [], can_tell=len(possible) == 1)
    if likely and likely == models[: len(likely)]:
        return Found(sorted(likely, key=lambda model: -len(model.columns)), [])
    is_alone = len(possible) == 1 and (len(models) == 1 or possible[0].is_related(truth))
    is_guessable = is_alone and (possible[0].score is not None or _has_the_form(possible[0]))
    return Found(possible or models, [], can_tell=is_guessable)


def _has_the_form(model: Classifier) -> bool:
    """Whether the columns look like a model's, however good it is."""
    if model.score:
        return model.score.is_share or is_named(model.score.name, *naming.SCORE)
    return bool(model.family or (model.labels and model.labels.is_literal))


def _is_likely(model: Classifier, truth: Truth) -> bool:
    """Whether it predicts the truth as it stands, which an input would hardly do."""
    if not model.is_related(truth):
        return False
    if model.score and is_named(model.score.name, *naming.SCORE):
        return True
    if model.score:
        outcome = np.where(truth.rows < 0, np.nan, truth.rows)
        return (
            model.score.is_share
            and max(skill(model.score.numbers, each) for each in (outcome, 1 - outcome)) > 0
        )
    is_flag = len(truth.classes) == 2 and model.columns[0].is_numeric
    return bool(model.labels and model.labels.is_literal) and (not is_flag or model.confidence is not None)
