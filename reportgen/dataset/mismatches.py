"""Refuses a model whose classes cannot be matched with the truth's, and shows the line that would."""

import re
from collections.abc import Sequence

from reportgen.config.limits import CLASSES
from reportgen.dataset.classes import ObservedLabels
from reportgen.dataset.labels import label_key
from reportgen.dataset.model_columns import column_of, unknown_order
from reportgen.dataset.plan import ColumnPlan
from reportgen.messages import quote

_FRACTION = re.compile(r"-?\d*[.,]\d+(e-?\d+)?", re.IGNORECASE)


def check_numbered(plan: ColumnPlan, found: ObservedLabels) -> None:
    """Without `labels.classes`, item i of a list is the label i, which needs labels that count from 0."""
    truth = found.in_column(plan.config.truth)
    for n, count in plan.numbered.items():
        numbered = [plan.vocabulary.read(str(number)) for number in range(count)]
        if numbered[0] not in truth or not set(truth) <= set(numbered):
            raise unknown_order(plan.config, n, count, [found.name(label) for label in truth])


def check_shared_labels(plan: ColumnPlan, found: ObservedLabels) -> None:
    """A model that spells every class otherwise than the truth would be wrong on every row."""
    config = plan.config
    truth = found.in_column(config.truth)
    for n, model in enumerate(plan.models):
        for column in model.predictions:
            predicted = found.in_column(column.name)
            # A few rows may all be of one class, and all be wrong.
            may_be_wrong = len(truth) == len(predicted) == 1 or (
                plan.vocabulary.declared and any(label.known for label in predicted)
            )
            if may_be_wrong or not set(truth).isdisjoint(predicted):
                continue
            name = quote(column_of(column.name))
            fix = _fix(
                [found.name(label) for label in predicted], [found.name(label) for label in truth], name
            )
            raise config.origin.fault(
                ("models", n, "prediction"),
                f"the predictions share no label with the truth. Column {name} has "
                f"{found.listed(column.name)}, and {quote(config.truth)} has {found.listed(config.truth)}. "
                f"{fix}",
            )


def _fix(predicted: Sequence[str], truth: Sequence[str], column: str) -> str:
    if len(predicted) > CLASSES or any(map(_FRACTION.fullmatch, predicted)):
        return f"If these are scores, write `score: {column}`; for amounts, set `task: regression`."
    by_key = {label_key(name): name for name in truth}
    pairs = {name: by_key.get(_last_word(name)) for name in predicted}  # LABEL_2 is 2, and __label__a is a
    advice = "Add this line to the model:"
    if not all(pairs.values()):
        in_order = truth if len(truth) == len(predicted) else ["?"] * len(predicted)
        pairs = dict(zip(predicted, in_order, strict=True))
        advice = "Add a line like this to the model, with each label's own class, which the data cannot tell:"
    line = ", ".join(f"{quote(label)}: {quote(name or '')}" for label, name in pairs.items())
    return f"{advice}\n  map: {{{line}}}"


def _last_word(label: str) -> str:
    return label_key(re.split(r"[\W_]+|(?<=\D)(?=\d+$)", label)[-1])
