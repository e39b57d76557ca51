"""Settles the classes from the config and the labels found, and refuses the labels that fit neither."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from reportgen.arrays import Ints
from reportgen.config.limits import CLASSES
from reportgen.dataset.chunks import Chunk, Coded, code_type
from reportgen.dataset.labels import Label, Vocabulary, commonest_first, label_key, plain
from reportgen.dataset.plan import ColumnPlan
from reportgen.dataset.texts import MISSING_WORDS, natural
from reportgen.errors import ReportgenError
from reportgen.messages import closest, listing, quote

MAX_SPELLINGS = 10 * CLASSES
SYNONYMS = ({"1", "true", "t", "yes", "y"}, {"0", "false", "f", "no", "n"})

Tallies: TypeAlias = Mapping[str, Mapping[str, int]]  # column -> text -> cases


class LabelError(ReportgenError):
    """A wrong label that only the counts of all labels could show, so that its line is still to be found."""

    def __init__(self, column: str, text: str, message: str) -> None:
        super().__init__(column, text, message)
        self.column, self.text, self.message = column, text, message

    def raise_at_first(self, chunk: Chunk) -> None:
        rows = chunk.labels[self.column].apply(self.text.__eq__, bool)
        if rows.any():
            raise chunk.fault(rows.argmax(), self.column, self.message)


@dataclass(frozen=True)
class Classes:
    """The classes in display order, and the class that each text stands for."""

    names: tuple[str, ...]
    positions: Mapping[str, int]  # of each text in the used rows

    def codes(self, labels: Coded) -> Ints:
        return labels.apply(self.positions.__getitem__, code_type(len(self.names)))


def settle_classes(plan: ColumnPlan, seen: Tallies, used: Tallies) -> Classes:
    """The classes of the data. `seen` counts the excluded rows too: a wrong label is wrong there as well."""
    if plan.config.task == "regression":
        return Classes((), {})
    found = _ObservedLabels(plan.vocabulary, seen, used)
    order = _binary(plan, found) if plan.config.task == "binary" else _multiclass(plan, found)
    position = {label: n for n, label in enumerate(order)}
    positions = {text: position[label] for text, label in found.labels.items() if label in position}
    return Classes(tuple(found.name(label) for label in order), positions)


class _ObservedLabels:
    """The labels in the truth and the predictions, with their counts and spellings."""

    def __init__(self, vocabulary: Vocabulary, seen: Tallies, used: Tallies) -> None:
        self.vocabulary, self.seen = vocabulary, seen
        texts = {text for tally in seen.values() for text in tally}
        self.labels = {text: label for text in sorted(texts) if (label := vocabulary.read(text))}
        self.used = {self.labels[text] for tally in used.values() for text in tally}
        # The truth's commonest spelling names a class, whatever the order of the rows.
        self.spellings: dict[Label, str] = {}
        for tally in [*used.values(), *seen.values()]:
            for text in commonest_first(tally):
                if text in self.labels:
                    self.spellings.setdefault(self.labels[text], text)

    def name(self, label: Label) -> str:
        return label.name if label.known else plain(self.spellings[label])

    def ranked(self) -> list[Label]:
        """The truth's labels, commonest first, then those that are only predicted."""
        order: list[Label] = []
        for tally in self.seen.values():
            cases: Counter[Label] = Counter()
            for text, label in self.labels.items():
                cases[label] += tally.get(text, 0)
            order += [label for label, n in cases.most_common() if n]
        return list(dict.fromkeys(order))

    def listed(self, column: str) -> str:
        """A column's texts with their counts, for a message."""
        tally = self.seen[column]
        return listing(f"{quote(text)} ({tally[text]:,})" for text in commonest_first(tally) if text)

    def refuse_others(self, allowed: Sequence[Label], problem: str, fix: str) -> None:
        """Raises a LabelError for the commonest label that is not allowed."""
        known = set(allowed)
        for column, tally in self.seen.items():
            for text in commonest_first(tally):
                if text not in self.labels or self.labels[text] in known:
                    continue
                names = [self.name(label) for label in allowed]
                sentences = [
                    f"{quote(text)} {problem} {listing(map(quote, names))}.",
                    closest(text, names),
                    f"Labels found: {self.listed(column)}.",
                    fix,
                ]
                raise LabelError(column, text, " ".join(filter(None, sentences)))


def _binary(plan: ColumnPlan, found: _ObservedLabels) -> list[Label]:
    config, vocabulary = plan.config, plan.vocabulary
    assert vocabulary.positive is not None
    positive = Label(vocabulary.positive, known=True)
    named = [Label(name, known=True) for name in vocabulary.classes if name != positive.name]
    if len(named) > 1:
        classes = listing(map(quote, vocabulary.classes))
        raise config.origin.fault(
            ("labels", "classes" if vocabulary.declared else "map"),
            f"a binary task has two classes, not {classes}. Map them to two, or set `task: multiclass`.",
        )
    others = [label for label in found.ranked() if label != positive]
    is_confirmed = vocabulary.declared or positive.name in vocabulary.targets.values()
    if not is_confirmed and positive not in found.labels.values():
        _check_absent_positive(plan, found, [found.name(label) for label in others])
    negative = next(iter(named + others), Label(f"not {positive.name}", known=True))
    order = [negative, positive]
    fix = "Map it to one of the two in `labels.map`, or set `task: multiclass`."
    found.refuse_others(order, "is a third label in a binary task with the classes", fix)
    return order


def _check_absent_positive(plan: ColumnPlan, found: _ObservedLabels, names: list[str]) -> None:
    """Data with no positive case is valid, but a mistyped `positive` looks just like it."""
    positive = plan.vocabulary.positive or ""
    near = [name for name in names if _near_miss(label_key(positive), label_key(name))]
    if len(names) > 1 or near:
        fix = closest(positive, names) or "Name one of them."
        if near:
            fix = f"Did you mean {quote(near[0])}?"
        if len(names) == 1:
            fix += " If the data has no positive case, list both classes in `labels.classes`."
        truth = plan.config.truth
        problem = f"no label {quote(positive)} in column {quote(truth)}. Labels found: {found.listed(truth)}."
        raise plan.config.origin.fault(("labels", "positive"), f"{problem} {fix}")


def _near_miss(typed: str, found: str) -> bool:
    """Whether the texts differ by one slip, or as "1" and "true". "class1" and "class2" do not."""
    typed, found = ("".join(filter(str.isalnum, text)) if len(text) > 3 else text for text in (typed, found))
    if typed == found or any({typed, found} <= words for words in SYNONYMS):
        return True
    same_digits = list(filter(str.isdigit, typed)) == list(filter(str.isdigit, found))
    if max(len(typed), len(found)) < 4 or not same_digits:
        return False

    def less_a_letter(text: str) -> set[str]:
        return {text[:n] + text[n + 1 :] for n in range(len(text) + 1)}

    return bool(less_a_letter(typed[:200]) & less_a_letter(found[:200]))


def _multiclass(plan: ColumnPlan, found: _ObservedLabels) -> list[Label]:
    config, vocabulary = plan.config, plan.vocabulary
    order = [Label(name, known=True) for name in vocabulary.classes]
    if config.labels.classes:
        found.refuse_others(
            order, "is none of the classes", "Add it to `labels.classes`, or map it in `labels.map`."
        )
    elif vocabulary.declared:
        fix = "Add its column to `scores`, or map it in `labels.map`."
        found.refuse_others(order, "has no score column. There are columns for", fix)
    else:
        _refuse_ambiguous(config.truth, found)
        order = sorted({*order, *found.used}, key=lambda label: natural(found.name(label)))
    if len(order) > CLASSES:
        raise too_many_classes(plan)
    if len(order) < 2:
        problem = f"the data has only one class, {quote(found.name(order[0]))}."
        raise config.origin.fault(("truth",), f"{problem} List all the classes in `labels.classes`.")
    return order


def _refuse_ambiguous(truth: str, found: _ObservedLabels) -> None:
    for text in sorted(found.seen[truth]):
        if (
            label_key(text) in MISSING_WORDS
            and text not in found.labels
            and not found.vocabulary.mapped.find(text)
        ):
            raise LabelError(
                truth,
                text,
                f"{quote(text)} may be a class or a missing value. Labels found: {found.listed(truth)}. "
                "List the classes in `labels.classes`: with it to keep its rows, without to exclude them.",
            )


def too_many_classes(plan: ColumnPlan) -> ReportgenError:
    return plan.config.origin.fault(
        ("truth",),
        f"the truth and the predictions hold over {CLASSES:,} different labels, which is the limit. "
        "Check the columns: a probability goes in `score`, and a number needs `task: regression`.",
    )
