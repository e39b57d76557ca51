"""The keys of one classifier in the config."""

import numpy as np

from reportgen.starter import naming
from reportgen.starter.classes import PredictedLabels, Truth
from reportgen.starter.classifier import Classifier
from reportgen.starter.column import Column
from reportgen.starter.direction import high_scores_mean
from reportgen.starter.families import Family
from reportgen.starter.guesses import Guess, Settings, Value, choice
from reportgen.starter.outputs import could_be_confidence

_ARE_SHARES = Guess(True, "the scores all lie between 0 and 1")
_PERHAPS_LOGITS = Guess(
    False, "the scores have both signs; only you can tell if they are logits", by_data=True
)


def model_keys(model: Classifier, truth: Truth, *, classes: list[str], positive: str | None) -> Settings:
    keys: Settings = {}
    if model.score and positive:
        keys["score"] = _score(model.score, model, truth)
        keys |= _scale(model.score, high_scores_mean(model.score, model.labels, truth), positive)
    if model.family and model.family_classes:
        keys |= _family(model.family, model.family_classes, classes=classes, positive=positive)
    if model.labels:
        keys |= _labels(model.labels, model, truth)
    return keys


def _score(score: Column, model: Classifier, truth: Truth) -> Guess[Value]:
    if not model.labels and could_be_confidence(score, classes=2) and not score.has_few_rows:
        seen = f"{score} is never under 0.5, like the confidence in a predicted label, but there is none."
        return choice([score.name], f"{seen} Keep it only if it is the score of one class.")
    if not model.is_evident:
        return Guess(score.name, f"it follows {truth} as a model's score would", by_data=True)
    return Guess(score.name, "by its name" if score.is_named(*naming.OUTPUT) else "it goes with the classes")


def _scale(score: Column, high: Guess[str], positive: str) -> Settings:
    """Which way the score runs, and what kind it is. Probabilities and logits can only run upwards."""
    direction: Guess[Value] = high.turned(lambda label: "higher" if label == positive else "lower")
    is_named_logit = score.is_named(naming.LOGIT) and not score.is_share
    if direction.is_open and is_named_logit:
        seen = f"{score} is named as logits, which go with `direction: higher`."
        return {"direction": direction, "logits": choice([True, False], seen)}
    if direction.is_open or direction.value == "lower":
        return {"direction": direction}
    keys: Settings = {"direction": direction} if direction.by_data else {}
    if score.is_share:
        keys["probability"] = _ARE_SHARES
    elif is_named_logit:
        keys["logits"] = Guess(True, "by its name, and the scores are no probabilities")
    elif score.lowest < 0 < score.highest:
        keys["logits"] = _PERHAPS_LOGITS
    return keys


def _family(
    family: Family, paired: Guess[list[str]], *, classes: list[str], positive: str | None
) -> Settings:
    if positive and all(column.is_share for column in family.columns):
        score = paired.turned(lambda labels: family.columns[labels.index(positive)].name)
        if not family.are_probabilities:
            seen = f"{family} do not add up to 1, so one alone may rank worse than its share of their sum."
            score = choice(score.options, f"{seen} To judge that share, add it to the file.")
        return {"score": score, "probability": _ARE_SHARES}
    keys: Settings = {"scores": paired.turned(lambda labels: _scores(family, labels, classes))}
    if family.are_probabilities:
        keys["probability"] = Guess(True, "the scores add up to 1")
    elif family.are_log_probabilities:
        keys["logits"] = Guess(True, "the scores are the logarithms of probabilities")
    elif naming.is_named(family.name, naming.LOGIT):
        keys["logits"] = Guess(True, "by their names")
    elif positive:
        seen = f"{family} are no probabilities. If they are no logits either, make one the `score`."
        keys["logits"] = choice([True], seen)
    elif any(column.lowest < 0 for column in family.columns):
        keys["logits"] = _PERHAPS_LOGITS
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


def _labels(labels: PredictedLabels, model: Classifier, truth: Truth) -> Settings:
    column = labels.column
    keys: Settings = {}
    if column.is_named(*naming.OUTPUT):
        keys["prediction"] = Guess(column.name, "by its name")
    elif model.scores_classes:
        keys["prediction"] = Guess(column.name, "it follows from the scores")
    else:
        agreement = np.mean((labels.rows(truth) == truth.rows)[truth.rows >= 0])
        seen = f"it agrees with {truth} on {agreement:.0%} of the rows"
        keys["prediction"] = Guess(column.name, seen, by_data=True)
    if model.left_out and not (model.scores_classes or model.confidence):
        seen = f"{model.left_out} is left out: a `confidence` is the predicted class's probability, 0 to 1"
        keys["prediction"] = Guess(column.name, seen, by_data=True)
    if not labels.is_literal:
        keys["map"] = labels.classes.turned(lambda way: dict(zip(column.sorted_labels, way, strict=True)))
    if (confidence := model.confidence) and not model.scores_classes:
        seen = "it looks like the probability of the predicted class, and not of any one class"
        keys["confidence"] = Guess(confidence.name, seen, by_data=not confidence.is_named(naming.CONFIDENCE))
    return keys
