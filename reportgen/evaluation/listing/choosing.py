"""Which rows to list, and in what order. A row goes by its number: the used cases that come before it."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.dataset.rows import AnyRows
from reportgen.evaluation.judge import Judge


@dataclass(frozen=True, kw_only=True)
class Gravest:
    """Rows by falling loss, then by falling confidence, then in the data's order."""

    most: int | None  # to keep
    numbers: Ints
    loss: Floats
    confidence: Floats

    def __add__(self, other: "Gravest") -> "Gravest":
        return Gravest(
            most=self.most,
            numbers=np.append(self.numbers, other.numbers),
            loss=np.append(self.loss, other.loss),
            confidence=np.append(self.confidence, other.confidence),
        ).trimmed()

    def trimmed(self) -> "Gravest":
        if self.most is None or len(self.numbers) <= self.most:
            return self
        least = np.partition(self.loss, -self.most)[-self.most]  # spares sorting most rows
        hopeful = self._take(np.flatnonzero(self.loss >= least))
        return hopeful._take(hopeful._order()[: self.most])

    def in_order(self) -> Ints:
        return self.numbers[self._order()]

    def _order(self) -> Ints:
        return np.lexsort((self.numbers, -self.confidence, -self.loss))

    def _take(self, index: Ints) -> "Gravest":
        return Gravest(
            most=self.most,
            numbers=self.numbers[index],
            loss=self.loss[index],
            confidence=self.confidence[index],
        )


def row_numbers(rows: AnyRows) -> Ints:
    return rows.start + (np.arange(len(rows)) if rows.count is None else np.cumsum(rows.count) - rows.count)


def mistakes(judge: Judge[AnyRows], most: int | None, rows: AnyRows) -> Gravest:
    judged = judge(rows)
    return _gravest(rows, judged.loss > 0, loss=judged.loss, confidence=judged.confidence, most=most)


def disagreements(ours: Judge[AnyRows], theirs: Judge[AnyRows], most: int | None, rows: AnyRows) -> Gravest:
    """Two models' confidences may be on different scales, so the order follows that of ours."""
    one, other = ours(rows), theirs(rows)
    gap = np.abs(one.loss - other.loss)
    return _gravest(rows, one.is_right != other.is_right, loss=gap, confidence=one.confidence, most=most)


def _gravest(rows: AnyRows, among: Bools, *, loss: Floats, confidence: Floats, most: int | None) -> Gravest:
    numbers = row_numbers(rows)[among]
    return Gravest(most=most, numbers=numbers, loss=loss[among], confidence=confidence[among]).trimmed()
