"""The score table: the distinct scores in order, with the negatives and positives at each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.concurrency import in_parallel
from reportgen.summaries.counts import Classes, Confusion
from reportgen.summaries.distribution import Distribution, run_starts
from reportgen.summaries.probabilities import Forecasts, Losses, surprise
from reportgen.summaries.weights import Weights

_IN_CACHE = 2**15  # cells worked on at a time


@dataclass(frozen=True)
class ScoreTable:
    """Arrays by class have the negatives first. Only `mass` takes leading axes."""

    scores: Floats  # (cells,) ascending; in a merged cell, its lowest
    mass: Floats  # (..., 2, cells)
    squares: Floats  # (2, cells): summed squared weights; the very array `mass` without weights
    highest: Floats  # (cells,) the very array `scores` until cells are merged
    edges: Floats | None = None  # what the cells were merged by
    means: Floats | None = None  # (4, 2, cells): of the probability, logit, squared error and log loss

    @classmethod
    def of(cls, scores: Floats, positive: Bools, weights: Weights) -> "ScoreTable":
        if weights.mass is None and scores.min() >= 0:
            # Such floats sort as their bits do. The class rides in the bit that the sign leaves free,
            # since sorting is several times quicker than finding an order.
            keys = scores.view(np.uint64) << np.uint64(1)
            keys |= positive
            keys.sort()
            positive = (keys.astype(np.uint8) & 1).view(bool)
            keys >>= np.uint64(1)
            scores, order = keys.view(float), np.empty(0, int)
        else:
            order = np.argsort(scores)
            order = order if weights.mass is None else order[weights.mass[order] > 0]
            scores, positive = scores[order], positive[order]
        starts = run_starts(scores) if (scores[1:] == scores[:-1]).any() else None

        def by_class(weight: Floats | None) -> Floats:
            sides = np.array([~positive, positive])
            values = sides if weight is None else sides * weight[order]
            return values.astype(float) if starts is None else np.add.reduceat(values, starts, 1, float)

        mass = by_class(weights.mass)
        distinct = scores if starts is None else scores[starts]
        return cls(distinct, mass, mass if weights.squares is None else by_class(weights.squares), distinct)

    @classmethod
    def of_labels(cls, predicted: Ints, positive: Bools, weights: Weights) -> "ScoreTable":
        """Predicted classes, as scores of 0 and 1."""
        mass, squares = weights.totals(2 * positive.view(np.int8) + predicted, 4).reshape(2, 2, 2)
        scores = np.array([0.0, 1.0])
        return cls(scores, mass, squares, scores)

    def __len__(self) -> int:
        return len(self.scores)

    def __add__(self, other: "ScoreTable") -> "ScoreTable":
        order = np.argsort(np.append(self.scores, other.scores), kind="stable")
        both = _assembled([self, other], lambda arrays: np.concatenate(arrays, -1).take(order, -1))
        starts = run_starts(both.scores) if self.edges is None else _cell_starts(both.scores, self.edges)
        return both._reduced(starts, self.edges)

    def merged(self, edges: Floats, *, probability: bool = False) -> "ScoreTable":
        """Join the cells between neighbouring edges. Counts at an edge and sums of losses stay exact."""
        starts = _cell_starts(self.scores, edges)
        if len(self) <= _IN_CACHE:
            return self._reduced(starts, edges, probability)

        def reduce_run(run: tuple[Ints, int]) -> "ScoreTable":
            own, end = run
            return self._cells(slice(own[0], end))._reduced(own - own[0], edges, probability)

        runs = np.split(starts, run_starts(starts // _IN_CACHE)[1:])
        ends = [*(int(run[0]) for run in runs[1:]), len(self)]
        pieces = in_parallel(reduce_run, zip(runs, ends, strict=True), self.large)
        return _assembled(pieces, lambda arrays: np.concatenate(arrays, -1))

    def spans(self) -> list[slice]:
        """Runs of cells that fit the processor's cache, where arithmetic is several times quicker."""
        return [slice(start, start + _IN_CACHE) for start in range(0, max(len(self), 1), _IN_CACHE)]

    @property
    def large(self) -> bool:
        return len(self) > 64 * _IN_CACHE

    def _cells(self, index: slice | Ints) -> "ScoreTable":
        return _assembled([self], lambda arrays: arrays[0][..., index])

    def _reduced(self, starts: Ints, edges: Floats | None, probability: bool = False) -> "ScoreTable":
        def total(values: Floats) -> Floats:
            return np.add.reduceat(values, starts, -1)

        mass, means = total(self.mass), None
        if probability or self.means is not None:
            terms = _probability_terms(self.scores) if self.means is None else self.means
            means = np.array([total(self.mass * term) for term in terms]) / np.where(mass > 0, mass, 1)
        scores = self.scores[starts]
        highest = scores if edges is None else np.maximum.reduceat(self.highest, starts)
        squares = mass if self.squares is self.mass else total(self.squares)
        return ScoreTable(scores, mass, squares, highest, edges, means)

    @cached_property
    def flagged(self) -> Floats:
        """(..., 2, cells + 1): the mass at or above each cell, and lastly above them all."""
        running = np.zeros((*self.mass.shape[:-1], len(self) + 1))

        def fill(side: int) -> None:
            np.cumsum(self.mass[..., side, ::-1], -1, out=running[..., side, -2::-1])

        in_parallel(fill, (0, 1), self.large)
        return running

    @property
    def classes(self) -> Classes:
        return Classes(self.flagged[..., 0])

    @property
    def mixed(self) -> Bools:
        """The cells that hold several scores, whose order is lost."""
        return self.highest > self.scores

    def confusion(self, cells: Any) -> Confusion:
        """The counts when everything from each of these cells up is flagged."""
        fp, tp = self.flagged[..., 0, :], self.flagged[..., 1, :]
        start = 0 if np.isscalar(cells) else [0]
        return Confusion(
            tp[..., cells], fp[..., cells], fp[..., start] - fp[..., cells], tp[..., start] - tp[..., cells]
        )

    def at(self, cuts: Floats | float) -> Confusion:
        return self.confusion(np.searchsorted(self.scores, cuts))

    def is_cut_at(self, cuts: Floats) -> bool:
        """Whether no cell holds scores from both sides of a cut, so that the counts at each are exact."""
        return np.array_equal(np.searchsorted(self.scores, cuts), np.searchsorted(self.highest, cuts))

    def of_squares(self) -> "ScoreTable":
        return self if self.squares is self.mass else replace(self, mass=self.squares)

    def distribution(self) -> Distribution:
        return Distribution(self.scores, self.mass.sum(0))

    def losses(self) -> Losses:
        assert self.means is not None
        squared, log = (np.tensordot(self.mass, mean, 2) for mean in self.means[2:])
        return Losses(self.classes.mass, squared, log)

    def forecasts(self) -> Forecasts:
        assert self.means is not None
        certain = (self.highest <= 0) | (self.scores >= 1)
        return Forecasts(self.mass, self.means[0], np.where(certain, np.nan, self.means[1]))


def _probability_terms(scores: Floats) -> Sequence[Floats]:
    probability = np.clip(scores, 0, 1)
    given = np.array([1 - probability, probability])
    log = surprise(given)
    return probability, log[0] - log[1], given[::-1] ** 2, log


def _cell_starts(scores: Floats, edges: Floats) -> Ints:
    if not len(scores):
        return np.empty(0, int)
    first, last = np.searchsorted(edges, scores[[0, -1]], "right")
    if last - first > len(scores):
        return run_starts(np.searchsorted(edges, scores, "right"))
    starts = np.append(0, np.searchsorted(scores, edges[first:last]))
    return starts[run_starts(starts)]


def _assembled(tables: Sequence[ScoreTable], build: Any) -> ScoreTable:
    """One table, each of whose arrays is built from the like arrays of these."""
    first = tables[0]
    scores, mass = build([t.scores for t in tables]), build([t.mass for t in tables])
    return ScoreTable(
        scores,
        mass,
        mass if first.squares is first.mass else build([t.squares for t in tables]),
        scores if first.edges is None else build([t.highest for t in tables]),
        first.edges,
        None if first.means is None else build([t.means for t in tables]),
    )
