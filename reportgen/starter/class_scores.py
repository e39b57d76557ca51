"""Finding the columns that are named for the classes, such as `.pred_female` or `Class1`."""

from collections.abc import Iterable, Sequence

from reportgen.dataset.labels import label_key
from reportgen.starter.naming import readings, words
from reportgen.starter.survey import Column


def class_scores(truth: Column, columns: Sequence[Column]) -> dict[str, Column]:
    """Class to column, in the file's order. The columns of one model share their affixes."""
    # R turns the label "very good" into the name `very.good`.
    labels = {words(label): label for label in truth.labels.values()} | truth.spellings
    families: dict[tuple[str, str], dict[str, Column]] = {}
    for column in columns:
        if column is truth or not column.is_numeric:
            continue
        for prefix, typed, suffix in readings(column.name):
            # Without an affix, whole numbers are more likely a feature than a score.
            if typed and (prefix or suffix or column.has_fractions):
                label = labels.get(label_key(typed)) or labels.get(words(typed)) or typed
                families.setdefault((prefix, suffix), {}).setdefault(label, column)

    known = set(truth.spellings.values())
    best: dict[str, Column] = {}
    for (prefix, suffix), family in families.items():
        found = {label: column for label, column in family.items() if label in known}
        if found and (prefix or suffix):
            # A class may be absent from the truth: then its column completes the probabilities.
            unseen = {label: c for label, c in family.items() if label in known or c.is_continuous}
            if not add_up_to_one(found.values()) and add_up_to_one(unseen.values(), within=0.002):
                found = unseen
        if len(found) > len(best):
            best = found
    return best


def add_up_to_one(columns: Iterable[Column], within: float = 0.02) -> bool:
    shares = [column.mean if column.is_share else 2 for column in columns]
    return abs(sum(shares) - 1) <= within
