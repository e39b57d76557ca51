"""Predictions in many shapes, each with what a right config says of it."""

import json
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

ANIMALS = np.array(["bird", "cat", "dog"])


@dataclass
class Shape:
    columns: dict
    truth: object
    # (key, column, class) for each thing that the models must say. A score's class is that of its high end.
    says: set
    may_say: set = field(default_factory=set)

    def table(self):
        return pd.DataFrame(self.columns)


def said_by(config):
    """The config's models in the terms of `Shape.says`."""
    said = set()
    for model in config.models:
        if model.score:
            other = next(label for label in config.labels.classes if label != config.labels.positive)
            said.add(("score", model.score, other if model.direction == "lower" else config.labels.positive))
        if isinstance(model.scores, str):
            said |= {("score", f"{model.scores}[{n}]", each) for n, each in enumerate(config.labels.classes)}
        else:
            said |= {("score", column, label) for label, column in model.scores.items()}
        if model.prediction:
            said.add(("prediction", model.prediction, tuple(sorted(model.map.items()))))
        if model.confidence:
            said.add(("confidence", model.confidence, None))
    return said


def shapes(random, rows=300):
    margin = random.normal(random.uniform(-1, 0.5), 2, rows)
    p = expit(margin).round(4)
    y = (random.random(rows) < p).astype(int)
    flagged = (p >= 0.5).astype(int)
    rival = expit(margin + random.normal(0, 1, rows)).round(4)
    mail = np.array(["ham", "spam"])
    logits = random.normal(0, 2, (rows, 3)).round(3)
    shares = softmax(logits, axis=1).round(4)
    kind = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
    winner = logits.argmax(axis=1)
    price = random.normal(100, 20, rows).round(2)
    sold = (price + random.normal(0, 10, rows)).round(2)
    by_animal = {f"p_{animal}": shares[:, n] for n, animal in enumerate(ANIMALS)}
    animal_scores = {("score", f"p_{animal}", animal) for animal in ANIMALS}
    label = ("prediction", "y_pred", ())
    return {
        "score": Shape({"y_true": y, "y_score": p}, "y_true", {("score", "y_score", "1")}),
        "logit": Shape({"y_true": y, "logit": margin.round(3)}, "y_true", {("score", "logit", "1")}),
        "score and label": Shape(
            {"y_true": y, "y_score": p, "y_pred": flagged}, "y_true", {("score", "y_score", "1"), label}
        ),
        "labels": Shape({"y_true": mail[y], "y_pred": mail[flagged]}, "y_true", {label}),
        "both classes": Shape(
            {"y_true": mail[y], "p_spam": p, "p_ham": (1 - p).round(4), "y_pred": mail[flagged]},
            "y_true",
            {label},
            {("score", "p_spam", "spam"), ("score", "p_ham", "ham")},
        ),
        "confidence": Shape(
            {"y_true": y, "y_pred": flagged, "confidence": np.maximum(p, 1 - p).round(4)},
            "y_true",
            {label, ("confidence", "confidence", None)},
        ),
        "two models": Shape(
            {"y_true": y, "new_prob": p, "old_prob": rival},
            "y_true",
            {("score", "new_prob", "1"), ("score", "old_prob", "1")},
        ),
        "points": Shape(
            {"y_true": y, "score": (600 - 40 * margin).round(), "y_pred": (margin > 0.4).astype(int)},
            "y_true",
            {("score", "score", "0")},
            {label},
        ),
        "unlabelled": Shape(
            {"y_true": np.where(random.random(rows) < 0.1, -1, y), "y_score": p},
            "y_true",
            {("score", "y_score", "1")},
        ),
        "classes": Shape({"y_true": ANIMALS[kind], **by_animal}, "y_true", animal_scores),
        "classes and label": Shape(
            {"y_true": ANIMALS[kind], **by_animal, "y_pred": ANIMALS[winner]},
            "y_true",
            {label, *animal_scores},
        ),
        "classes with confidence": Shape(
            {"y_true": ANIMALS[kind], "y_pred": ANIMALS[winner], "score": shares.max(axis=1)},
            "y_true",
            {label, ("confidence", "score", None)},
        ),
        "numbered labels": Shape(
            {"y_true": ANIMALS[kind], "y_pred": [f"LABEL_{(n + 1) % 3}" for n in winner]},
            "y_true",
            {("prediction", "y_pred", (("LABEL_0", "dog"), ("LABEL_1", "bird"), ("LABEL_2", "cat")))},
        ),
        "list": Shape(
            {"y_true": kind, "logits": [json.dumps(row) for row in logits.tolist()]},
            "y_true",
            {("score", f"logits[{n}]", str(n)) for n in range(3)},
        ),
        "one-hot": Shape(
            {f"true_{animal}": (kind == n).astype(int) for n, animal in enumerate(ANIMALS)} | by_animal,
            {animal: f"true_{animal}" for animal in ANIMALS},
            animal_scores,
        ),
        "quantity": Shape({"y_true": sold, "y_pred": price}, "y_true", {label}),
    }


def inputs(random, rows=300):
    """Columns that have nothing to do with the truth."""
    return {
        "row": np.arange(rows),
        "age": random.integers(18, 90, rows),
        "female": random.integers(0, 2, rows),
        "region": random.choice(["north", "south", "east"], rows),
        "usage": random.random(rows).round(3),
        "income": random.lognormal(10, 1, rows).round(2),
    }
