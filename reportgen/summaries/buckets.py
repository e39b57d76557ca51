"""Sums kept in seeded buckets of rows or clusters, for what a score table cannot resample."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, mixed
from reportgen.dataset.rows import Rows
from reportgen.summaries.weights import Weights, weighted

_PIECES_AT_A_TIME = 2**20


def _scrambled(keys: Ints, seed: int) -> Ints:
    return (mixed(keys.astype(np.uint64), seed) >> np.uint64(33)).view(np.int64)


@dataclass(frozen=True)
class Bucketing:
    """Deals cases into buckets by their cluster or position, so any split into batches deals alike."""

    buckets: int
    cases: int
    seed: int

    def deal(self, rows: Rows) -> Iterator[Rows]:
        """The rows in runs, with the bucket in place of the cluster."""
        counted = rows.count is not None and rows.cluster is None
        widest = min(int(rows.count.max()), self.buckets) if counted and rows.count is not None else 1
        step, start = _PIECES_AT_A_TIME // widest, rows.start
        for first in range(0, len(rows), step):
            run = replace(rows.take(slice(first, first + step)), start=start)
            start += len(run) if run.count is None else int(run.count.sum())
            if counted:
                yield self._spread(run)
            elif run.cluster is None:
                yield _in_buckets(run, self._by_position(np.arange(run.start, start)))
            else:
                yield _in_buckets(run, _scrambled(run.cluster, self.seed) % self.buckets)

    def _by_position(self, positions: Ints) -> Ints:
        return positions if self.cases <= self.buckets else _scrambled(positions, self.seed) % self.buckets

    def _spread(self, rows: Rows) -> Rows:
        """The cases of a counted row are independent, so they go to different buckets."""
        assert rows.count is not None
        counts = rows.count.astype(np.int64)
        pieces = np.minimum(counts, self.buckets)
        row = np.repeat(np.arange(len(rows)), pieces)
        firsts = np.cumsum(pieces) - pieces
        offset = np.arange(len(row)) - firsts[row]
        positions = rows.start + np.cumsum(counts) - counts
        bucket, size = self._by_position(positions[row] + offset), np.ones(len(row), np.int64)
        for large in np.flatnonzero(counts > self.buckets):
            span = slice(firsts[large], firsts[large] + self.buckets)
            generator = np.random.default_rng([self.seed, positions[large]])
            bucket[span] = offset[span]
            size[span] = generator.multinomial(counts[large], np.full(self.buckets, 1 / self.buckets))
        return _in_buckets(replace(rows.take(row[size > 0]), count=size[size > 0]), bucket[size > 0])


def _in_buckets(rows: Rows, bucket: Ints) -> Rows:
    return replace(rows, cluster=bucket.astype(np.int64, copy=False).view(np.uint64))


@dataclass(frozen=True)
class BucketedRows:
    """Rows that have been dealt into buckets."""

    rows: Rows
    buckets: int

    @cached_property
    def weights(self) -> Weights:
        return Weights.of(self.rows)

    @property
    def _bucket(self) -> Ints:
        assert self.rows.cluster is not None
        return self.rows.cluster.view(np.int64)

    def sums(self, values: Floats | None = None) -> Floats:
        """(buckets,): the weighted sum of the values, or the mass."""
        return self._summed(self._bucket, self.buckets, values)

    def cells(self, cell: Ints, cells: int, values: Floats | None = None) -> Floats:
        """(buckets, cells): the same, by cell."""
        return self._summed(self._bucket * cells + cell, self.buckets * cells, values).reshape(-1, cells)

    def tables(
        self, scores: Floats, positive: Bools, lowest: Floats, weighings: Sequence[Floats | None] = (None,)
    ) -> tuple[Floats, ...]:
        """For each further weighing, the (buckets, 2, cells) of a table with these lowest scores."""
        width = max(len(lowest), 1)
        cell = np.searchsorted(lowest[1:], scores, "right") + positive * width
        masses = (self.cells(cell, 2 * width, values) for values in weighings)
        return tuple(mass.reshape(self.buckets, 2, width)[..., : len(lowest)] for mass in masses)

    def _summed(self, index: Ints, size: int, values: Floats | None) -> Floats:
        mass = self.weights.mass if values is None else weighted(values, self.weights.mass)
        return np.bincount(index, mass, size).astype(float, copy=False)
