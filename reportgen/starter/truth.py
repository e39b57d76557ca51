"""Which column holds the truth: each that may, with the reading of the file that follows from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

from reportgen.messages import listing
from reportgen.starter import naming
from reportgen.starter.classes import proper_labels
from reportgen.starter.classification import as_classification
from reportgen.starter.column import Column
from reportgen.starter.evidence import are_related, decides, ranking, skill
from reportgen.starter.families import families_of, one_hot_columns
from reportgen.starter.guesses import MOST_OPTIONS, Guess, NoGuessError, choice
from reportgen.starter.matching import Spelling
from reportgen.starter.naming import is_named, sureness, words
from reportgen.starter.outputs import Outputs
from reportgen.starter.reading import Reading
from reportgen.starter.regression import as_regression, is_on_the_scale

_MOST_TRIED = 40


@dataclass(frozen=True)
class _Lead:
    """The columns that a clue leaves."""

    columns: list[Column]
    reason: str


def find_truth(columns: Sequence[Column], given: Column | None = None) -> Guess[Reading]:
    """The reading of the file or, where several columns could be the truth, a choice of them."""
    outputs = Outputs([column for column in columns if column is not given])

    @cache
    def read(truth: Column) -> Reading | None:
        others = [
            column for column in columns if column is not truth and column not in truth.one_hot.values()
        ]
        return as_classification(truth, others, outputs) or as_regression(truth, others)

    if given:
        return Guess(_only_reading([given], read), "", is_sure=True)
    candidates = _candidates(outputs)
    lead = _by_name(candidates)
    if lead and (own := next((column for column in lead.columns if column in outputs.own_labels), None)):
        return _if_own_label(own, outputs, candidates, read)
    candidates = [column for column in candidates if column not in outputs.own_labels] or candidates
    lead = _narrowed(lead or _Lead(candidates, ""), outputs)
    if len(lead.columns) > _MOST_TRIED:
        raise NoGuessError("which column holds the truth")
    readings = _without_copies(_readings(lead.columns, read))

    is_sure = all(is_named(column.name, naming.SURELY_TRUTH) for column in lead.columns)
    if not is_sure and not any(reading.is_borne_out for reading in readings):
        others = [
            column for column in candidates if column not in lead.columns and _could_be_truth(column, outputs)
        ]
        if better := [reading for reading in _readings(others[:_MOST_TRIED], read) if reading.is_borne_out]:
            seen = f"The models do not go with {_listed(lead.columns)}, but do with {_truths(better)}."
            return choice([*readings, *better], seen)
    if len(readings) > 1:
        readings.sort(key=lambda reading: not reading.is_borne_out)
        return choice(readings, f"{_truths(readings)} could each be the truth, and no name says which.")
    reading = readings[0] if readings else _only_reading(lead.columns, read)
    if reading.truth in outputs.own_labels:
        return _if_own_label(reading.truth, outputs, candidates, read)
    if reverse := _readings(_mistaken_for_a_model(reading, columns), read):
        seen = (
            f"{reading.truth} is named as a truth may be, but looks like a prediction of {_truths(reverse)}."
        )
        return choice([reading, *reverse], seen)
    is_by_name = lead.reason == "by its name"
    return Guess(reading, lead.reason or "no other column could be", by_data=not is_by_name)


def _mistaken_for_a_model(reading: Reading, columns: Sequence[Column]) -> list[Column]:
    """The columns that may be the truth after all, with this reading's truth as their prediction."""
    truth = reading.truth
    if truth.is_continuous and truth.is_share:
        return [
            column
            for column in columns
            if len(column.labels) == 2
            and _is_named_for_a_role(column)
            and ranking(truth.numbers, column.codes).is_clear
        ]
    if not _is_loosely_named(truth) or reading.has_scores or any(map(_is_named_for_a_role, reading.used)):
        return []
    # A model's label is added after the data's own columns.
    return [column for column in takewhile(lambda each: each is not truth, columns) if column in reading.used]


def _is_named_for_a_role(column: Column) -> bool:
    return is_named(column.name, *naming.TRUTH, *naming.OUTPUT) and not is_named(
        column.name, naming.SURELY_TRUTH
    )


def _is_loosely_named(column: Column) -> bool:
    return is_named(column.name, naming.TRUTH_OR_PREDICTION) and not is_named(
        column.name, naming.SURELY_TRUTH
    )


def _only_reading(columns: Sequence[Column], read: Callable[[Column], Reading | None]) -> Reading:
    if len(columns) != 1:
        raise NoGuessError("which column holds the truth")
    if reading := read(columns[0]):
        return reading
    raise NoGuessError(f"which column predicts {columns[0]}")


def _readings(columns: Sequence[Column], read: Callable[[Column], Reading | None]) -> list[Reading]:
    varied = [column for column in columns if len(column.labels) != 1 or len(columns) == 1]
    readings = [reading for column in varied if (reading := read(column))]
    # Two models' probabilities go together as a quantity and its prediction do.
    scores = {
        column for reading in readings if reading.labels and reading.is_borne_out for column in reading.used
    }
    return [
        reading
        for reading in readings
        if not (reading.truth in scores and reading.truth.is_continuous and reading.truth.is_share)
    ]


def _without_copies(readings: list[Reading]) -> list[Reading]:
    """Of a truth in two spellings, the one that the models need no `map` for."""

    def needs_map(reading: Reading) -> bool:
        return isinstance(reading.models, list) and any("map" in model for model in reading.models)

    kept: list[Reading] = []
    for reading in sorted(readings, key=needs_map):
        if not any(_are_copies(reading.truth, other.truth) for other in kept):
            kept.append(reading)
    return kept


def _are_copies(one: Column, other: Column) -> bool:
    are_labels = one.is_discrete and other.is_discrete and one.labels.keys() != other.labels.keys()
    return are_labels and decides(one.codes, other.codes) and decides(other.codes, one.codes)


def _candidates(outputs: Outputs) -> list[Column]:
    summed = {column for group in outputs.summed for column in group}
    candidates = [
        column for column in outputs.columns if not _is_named_output(column) and column not in summed
    ]
    one_hot = list(one_hot_columns(candidates))
    parts = {part for column in one_hot for part in column.one_hot.values()}
    return [*(column for column in candidates if column not in parts), *one_hot]


def _is_named_output(column: Column) -> bool:
    """A test's `score` is a quantity to predict, and `true_score` says so."""
    is_truth = is_named(column.name, naming.SURELY_TRUTH) and not column.is_share
    is_score = column.is_continuous and is_named(column.name, *naming.SCORE) and not is_truth
    return is_score or is_named(column.name, *naming.PREDICTION)


def _by_name(candidates: Sequence[Column]) -> _Lead | None:
    best = max((sureness(column.name, naming.TRUTH) for column in candidates), default=0)
    named = [column for column in candidates if sureness(column.name, naming.TRUTH) == best]
    return _Lead(named, "by its name") if best else None


def _if_own_label(
    column: Column, outputs: Outputs, candidates: Sequence[Column], read: Callable[[Column], Reading | None]
) -> Guess[Reading]:
    """For a column that is named as the truth, and looks like the model's own label."""
    seen = outputs.own_labels[column]
    alike = [
        other
        for other in [*outputs.columns, *(each for each in candidates if each.one_hot)]
        if other.is_discrete
        and other not in outputs.own_labels
        and len(proper_labels(other)) == len(column.labels)
        and are_related(other.codes, column.codes)
    ]
    with_its_labels = [other for other in alike if other.labels.keys() >= column.labels.keys()]
    is_loosely_named = _is_loosely_named(column)
    if is_loosely_named and (named := _by_name(alike)):
        alike = named.columns
    others = _without_copies(_readings(alike if is_loosely_named else with_its_labels, read))
    if is_loosely_named and len(others) == 1 and others[0].truth in candidates:
        return Guess(others[0], f"{seen}, so that is the model's own label", by_data=True)
    if others:
        seen = f"{column} may be the model's own label and {_truths(others)} the truth, since {seen}."
        return choice([*others, *_readings([column], read)], seen)
    reading = _only_reading([column], read)
    if is_named(column.name, *naming.TRUTH) and not is_loosely_named:
        return Guess(reading, f"by its name, though {seen}: check that the model is that good", by_data=True)
    return choice(
        [reading], f"{column} may be the model's own label, since {seen}. Then the file lacks the truth."
    )


def _narrowed(lead: _Lead, outputs: Outputs) -> _Lead:
    """Each clue narrows the columns that the surer ones before it left."""
    named = [column for column in outputs.columns if _is_named_output(column) or column in outputs.own_labels]
    estimates = [
        column for column in named if column.is_numeric and is_named(column.name, *naming.PREDICTION)
    ]

    def share_with_scores(column: Column) -> float:
        if not column.is_discrete:
            return 0
        spelling = Spelling(proper_labels(column))
        families = families_of(
            spelling.classes, [each for each in outputs.columns if each is not column], outputs.summed
        )
        named_for = (
            sum(bool(spelling.literal(label)) for label in family.members) / len(family.members)
            for family in families
        )
        return max((share for share in named_for if share > 0.5), default=0)

    def share_of_labels(column: Column) -> float:
        keys = column.labels.keys()
        discrete = [output.labels.keys() for output in named if output.is_discrete and output is not column]
        return max((len(keys & theirs) / len(keys | theirs) for theirs in discrete), default=0)

    def is_estimated(column: Column) -> bool:
        is_quantity = column.is_numeric and len(column.labels) not in (1, 2)
        return is_quantity and any(skill(estimate.numbers, column.numbers) > 0 for estimate in estimates)

    clues: dict[str, Callable[[Column], float]] = {
        "the scores are named for its values": share_with_scores,
        "the prediction is named for it": lambda column: any(
            _mentions(each.name, column.name) for each in named
        ),
        "it holds the same labels as the prediction": share_of_labels,
        "by its name": lambda column: is_named(column.name, naming.PERHAPS_TRUTH),
        "no other column could be": lambda column: _could_be_truth(column, outputs),
        "the prediction fits no other column": lambda column: (
            is_estimated(column) or (bool(estimates) and len(column.labels) == 2)
        ),
    }
    for clue, strength in clues.items():
        if len(lead.columns) == 1 and lead.reason:
            break
        strengths = {column: strength(column) for column in lead.columns}
        if best := max(strengths.values(), default=0):
            lead = _Lead([column for column in lead.columns if strengths[column] == best], clue)
    return lead


def _could_be_truth(column: Column, outputs: Outputs) -> bool:
    """Whether some other column has the form of a prediction of this one."""
    others = [other for other in outputs.columns if other is not column]
    if column.is_discrete:
        classes = len(proper_labels(column))
        has_scores = any(len(group) == classes for group in outputs.summed)
        has_score = classes == 2 and any(
            other.is_continuous and (other.is_share or is_named(other.name, *naming.SCORE))
            for other in others
        )
        has_labels = any(
            other.is_discrete and len(other.labels) == classes and are_related(other.codes, column.codes)
            for other in others
        )
        if has_scores or has_score or has_labels:
            return True
    estimates = [
        other for other in others if other.is_continuous and is_named(other.name, *naming.PREDICTION)
    ]
    return column.is_numeric and any(is_on_the_scale(estimate, column) for estimate in estimates)


def _mentions(output: str, name: str) -> bool:
    return output != name and f"_{words(name)}_" in f"_{words(output)}_"


def _truths(readings: Sequence[Reading]) -> str:
    return _listed([reading.truth for reading in readings])


def _listed(columns: Sequence[Column]) -> str:
    return listing(map(str, columns), MOST_OPTIONS)
