"""The settings for a truth of classes: the task, the labels, and each model's keys."""

from collections.abc import Sequence

import numpy as np

from reportgen.config import Task
from reportgen.dataset.labels import label_key
from reportgen.dataset.texts import natural
from reportgen.messages import quote
from reportgen.sources.names import listed
from reportgen.starter import naming
from reportgen.starter.classes import PredictedLabels, Truth, truth_of
from reportgen.starter.classifiers import Classifier, classifiers
from reportgen.starter.column import Column
from reportgen.starter.evidence import DOUBT, FEWEST_ROWS, ranking
from reportgen.starter.families import Family, class_named_in
from reportgen.starter.guesses import Guess, NoGuessError, Settings, Value, choice
from reportgen.starter.matching import customary_positive
from reportgen.starter.naming import is_named
from reportgen.starter.outputs import Outputs, could_be_confidence, is_cut_of
from reportgen.starter.reading import Reading, which_model

_MOST_NUMBERED_CLASSES = 20  # more whole numbers are a quantity, unless they count up from 0 or 1


def as_classification(column: Column, others: Sequence[Column], outputs: Outputs) -> Reading | None:
    if not column.is_discrete:
        return None
    truth = truth_of(column, others, outputs)
    found = classifiers(truth, others, outputs)
    classes = _classes(truth, found.models if found.can_tell else [])
    if len(classes) == 1:
        raise NoGuessError(f"the task, since {truth} holds only {listed(classes)}")
    if not found.models or _is_quantity(column, classes, found.models, others):
        return None

    labels: Settings = {}
    positive = None
    task: Guess[Task] = Guess("multiclass", f"there are {len(classes)} classes")
    if len(classes) == 2:
        task = Guess("binary", "there are two classes")
        truth = Truth(column, sorted(classes, key=natural), truth.missing)
        labels["positive"] = guess = _positive(truth, found.models[0] if found.can_tell else Classifier())
        positive = guess.value
    labels["classes"] = Guess(classes, "the labels found; any other is an error")
    if truth.missing:
        rows = sum(map(truth.count, truth.missing))
        seen = f"no model takes it for a class, so its {rows:,} rows have no label"
        labels["missing"] = Guess(truth.missing, seen, by_data=True)

    models = [_keys(model, truth, classes, positive) for model in found.models]
    if len(models) > 1 and found.can_tell:
        models = [_with_name(keys, model) for keys, model in zip(models, found.models, strict=True)]
    return Reading(
        truth=column,
        task=task,
        labels=labels,
        models=models
        if found.can_tell
        else which_model(models, [m.columns[0] for m in found.models], column),
        used={column for model in found.models for column in model.columns},
        rivals=[_keys(model, truth, classes, positive) for model in found.rivals],
        has_scores=any(model.score or model.family or model.confidence for model in found.models),
        is_borne_out=any(model.is_related(truth) for model in found.models),
    )


def _classes(truth: Truth, models: Sequence[Classifier]) -> list[str]:
    """Those with a score column in the file's order, then the others sorted."""
    scored = next((model.family_classes.value for model in models if model.family_classes), [])
    predicted = [label for model in models if model.labels for label in model.labels.classes.value]
    by_key: dict[str, str] = {}
    for label in [*scored, *sorted([*truth.classes, *predicted], key=natural)]:
        by_key.setdefault(label_key(label), label)
    return [label for label in by_key.values() if label not in truth.missing]


def _is_quantity(
    truth: Column, classes: list[str], models: Sequence[Classifier], others: Sequence[Column]
) -> bool:
    if not truth.is_numeric or len(classes) == 2 or any(model.family for model in models):
        return False
    has_estimate = any(other.is_continuous and is_named(other.name, *naming.PREDICTION) for other in others)
    are_codes = truth.lowest in (0, 1) and truth.highest - truth.lowest + 1 == len(classes)
    is_long = len(classes) > _MOST_NUMBERED_CLASSES and not are_codes
    return is_long or (has_estimate and not any(model.is_named for model in models))


def _positive(truth: Truth, model: Classifier) -> Guess[str]:
    customary = customary_positive(truth.classes)
    named_for = "the score is named for it; change the two together"
    if model.score and (label := class_named_in(model.score, truth.classes)):
        return Guess(label, named_for)
    if customary:
        return Guess(customary, "the usual name of a positive class")
    if model.family_classes and model.family_classes.reason == "by their names":
        return Guess(model.family_classes.value[0], named_for)
    if model.family:
        return Guess(truth.rarest, "the rarer class; change it and the score together")
    if model.score and (model.score.is_share or is_named(model.score.name, naming.LOGIT)):
        high = _high_scores_mean(model.score, model, truth)
        if not high.is_open:
            return Guess(high.value, "higher scores mean this class")
    return Guess(truth.rarest, "the rarer class")


def _high_scores_mean(score: Column, model: Classifier, truth: Truth) -> Guess[str]:
    """The class that high scores stand for. The truth cannot tell a reversed score from a bad model."""
    usual = class_named_in(score, truth.classes) or customary_positive(truth.classes)
    own = model.labels
    if own and not own.classes.is_open and is_cut_of(own.column, score):
        label = own.classes.value[ranking(score.numbers, own.column.codes).z > 0]
        seen = f"where {score} is high, the model's own label in {own.column} stands for {quote(label)}"
        return Guess(label, seen, by_data=label != usual)
    ranked = ranking(score.numbers, truth.rows)
    other, higher = truth.classes if ranked.auc >= 0.5 else truth.classes[::-1]
    is_few = len(truth.rows) < FEWEST_ROWS
    rises = f"{score} is higher on rows of {quote(higher)} (an AUC of {ranked.strength:.2f})"
    if usual == other and not is_few and abs(ranked.z) >= DOUBT:
        reading = f"Either high scores mean {quote(higher)}, or the model is worse than chance."
        return choice([other, higher], f"{rises}, where {quote(other)} would be usual. {reading}")
    if usual and (is_few or is_named(score.name, *naming.OUTPUT) or class_named_in(score, truth.classes)):
        return Guess(usual, "")
    if ranked.is_clear or ranked.strength == 1 or is_few:
        return Guess(higher, f"{rises}; check that it should be", by_data=True)
    return choice(
        [usual or higher, *truth.classes],
        f"No name says what {score} means, and it hardly tells the classes apart.",
    )


def _keys(model: Classifier, truth: Truth, classes: list[str], positive: str | None) -> Settings:
    keys: Settings = {}
    if model.score and positive:
        keys |= _score_keys(model.score, model, truth, positive)
    if model.family and model.family_classes:
        keys |= _family_keys(model.family, model.family_classes, classes, positive)
    if model.labels:
        keys |= _label_keys(model.labels, model, truth, is_alone=not keys)
    return keys


def _score_keys(score: Column, model: Classifier, truth: Truth, positive: str) -> Settings:
    high = _high_scores_mean(score, model, truth)
    direction: Guess[Value] = high.turned(lambda label: "higher" if label == positive else "lower")
    keys: Settings = {"score": _score(score, model, truth)}
    if direction.is_open or direction.by_data or direction.value == "lower":
        keys["direction"] = direction
    is_plain = not direction.is_open and direction.value == "higher"
    if score.is_share and is_plain:
        keys["probability"] = Guess(True, "the scores all lie between 0 and 1")
    elif is_named(score.name, naming.LOGIT) and not score.is_share:
        if is_plain:
            keys["logits"] = Guess(True, "by its name, and the scores are no probabilities")
        elif direction.is_open:
            keys["logits"] = choice(
                [True, False], f"{score} is named as logits, which need `direction: higher`."
            )
    elif score.lowest < 0 < score.highest and is_plain:
        keys["logits"] = Guess(
            False, "the scores have both signs, but only you can tell if they are logits", by_data=True
        )
    return keys


def _score(score: Column, model: Classifier, truth: Truth) -> Guess[Value]:
    is_enough = len(truth.rows) >= FEWEST_ROWS
    if is_enough and not model.labels and could_be_confidence(score, classes=2):
        seen = f"{score} is never under 0.5, like the confidence in a predicted label, but there is none."
        return choice([score.name], f"{seen} Keep it only if it is the score of one class.")
    if model.is_named:
        return Guess(
            score.name, "by its name" if is_named(score.name, *naming.OUTPUT) else "it goes with the classes"
        )
    return Guess(score.name, f"no other column fits {truth} as a model's would", by_data=True)


def _family_keys(
    family: Family, paired: Guess[list[str]], classes: list[str], positive: str | None
) -> Settings:
    names = [column.name for column in family.columns]
    keys: Settings = {}
    if positive and all(column.is_share for column in family.columns):
        keys["score"] = paired.turned(lambda labels: names[labels.index(positive)])
        return keys | {"probability": Guess(True, "the scores all lie between 0 and 1")}
    keys["scores"] = paired.turned(lambda labels: _scores(family, labels, classes))
    if family.are_probabilities:
        keys["probability"] = Guess(True, "the scores add up to 1")
    elif family.are_log_probabilities:
        keys["logits"] = Guess(True, "the scores are the logarithms of probabilities")
    elif is_named(family.name, naming.LOGIT):
        keys["logits"] = Guess(True, "by their names")
    elif positive:
        keys["logits"] = choice(
            [True], f"{family} are no probabilities. If they are no logits either, make one the `score`."
        )
    elif any(column.lowest < 0 for column in family.columns):
        keys["logits"] = Guess(
            False, "the scores have both signs, but only you can tell if they are logits", by_data=True
        )
    return keys


def _scores(family: Family, labels: list[str], classes: list[str]) -> Value:
    """A whole nested column where its entries are the classes, and else each class's column."""
    parent = family.columns[0].parent
    names = [column.name for column in family.columns]
    as_list = [f"{parent}[{n}]" for n in range(len(classes))]
    as_object = [f"{parent}.{label}" for label in labels]
    if parent and labels == classes and names in (as_list, as_object):
        return parent
    return dict(zip(labels, names, strict=True))


def _label_keys(labels: PredictedLabels, model: Classifier, truth: Truth, *, is_alone: bool) -> Settings:
    column = labels.column
    if is_named(column.name, *naming.OUTPUT):
        prediction: Guess[Value] = Guess(column.name, "by its name")
    elif not is_alone:
        prediction = Guess(column.name, "it follows from the scores")
    else:
        agreement = np.mean((labels.rows(truth) == truth.rows)[truth.rows >= 0])
        prediction = Guess(
            column.name, f"it agrees with {truth} on {agreement:.0%} of the rows", by_data=True
        )
    keys: Settings = {"prediction": prediction}
    if not labels.is_literal:
        keys["map"] = labels.classes.turned(lambda way: dict(zip(column.sorted_labels, way, strict=True)))
    if model.confidence and is_alone:
        seen = "it looks like the probability of the predicted class, and not of any one class"
        is_plain = is_named(model.confidence.name, naming.CONFIDENCE)
        keys["confidence"] = Guess(model.confidence.name, seen, by_data=not is_plain)
    return keys


def _with_name(keys: Settings, model: Classifier) -> Settings:
    """Among several, a model with a column for each class goes by what their names share."""
    return keys | {"name": Guess(model.family.name, "")} if model.family and model.family.name else keys
