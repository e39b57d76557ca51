"""Finding the columns that are named for the classes, such as `.pred_female` or `Class1`."""

from collections.abc import Collection, Sequence

from reportgen.dataset.labels import label_key
from reportgen.starter.naming import splits, words
from reportgen.starter.survey import Column


def class_scores(truth: Column, columns: Sequence[Column]) -> dict[str, Column]:
    """Class to column, in the file's order, for the model that has a column for the most classes."""
    known = set(truth.spellings.values())
    best: dict[str, Column] = {}
    for affixes, family in _families(truth, columns).items():
        found = {label: column for label, column in family.items() if label in known}
        if found and any(affixes) and not add_up_to_one(found.values()):
            # A class may be absent from the truth: then its column completes the probabilities.
            completed = {
                label: column for label, column in family.items() if label in known or column.is_continuous
            }
            if add_up_to_one(completed.values(), within=0.002):
                found = completed
        if len(found) > len(best):
            best = found
    return best


def add_up_to_one(columns: Collection[Column], within: float = 0.02) -> bool:
    if not all(column.is_share for column in columns):
        return False
    return abs(sum(column.mean for column in columns) - 1) <= within


def _families(truth: Column, columns: Sequence[Column]) -> dict[tuple[str, str], dict[str, Column]]:
    """The numeric columns by prefix and suffix, which one model's share, and then by the class between."""
    # R turns the label "very good" into the name `very.good`.
    labels = {words(label): label for label in truth.labels.values()} | truth.spellings
    families: dict[tuple[str, str], dict[str, Column]] = {}
    for column in columns:
        if column is truth or not column.is_numeric:
            continue
        for prefix, typed, suffix in splits(column.name):
            # Without an affix, whole numbers are more likely a feature than a score.
            if typed and (prefix or suffix or column.has_fractions):
                label = labels.get(label_key(typed)) or labels.get(words(typed)) or typed
                families.setdefault((prefix, suffix), {}).setdefault(label, column)
    return families
