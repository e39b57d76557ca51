"""Passes over the data that keep a summary for each scope: the whole, or each group."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np

from reportgen.arrays import Summary, add
from reportgen.concurrency import in_parallel
from reportgen.config import Config
from reportgen.dataset.rows import Dataset, Rows
from reportgen.metrics.bootstrap import BucketDraws
from reportgen.record.estimates import WHOLE, Scope
from reportgen.summaries.buckets import BucketedRows, Bucketing

Context = TypeVar("Context")
BUCKETS = 1000
GROUP_BUCKETS = 250


@dataclass(frozen=True)
class Scopes:
    config: Config
    dataset: Dataset
    whole: bool

    @property
    def names(self) -> list[Scope]:
        groupings = self.dataset.facts.groupings
        return [WHOLE] if self.whole else [Scope(g.name, group) for g in groupings for group in g.groups]

    def aggregate(
        self, summarize: Callable[[Rows, Context], Summary], contexts: Sequence[Context]
    ) -> list[Summary]:
        """Each scope's rows are summarized with that scope's context."""
        return self._in_order(partial(_by_scope, summarize=summarize, contexts=contexts, sizes=self._sizes))

    def aggregate_buckets(
        self, summarize: Callable[[BucketedRows, Context], Summary], contexts: Sequence[Context]
    ) -> Iterator[tuple[Summary, BucketDraws | None]]:
        """Likewise for sums by bucket, each with the draw that makes their replicates."""
        config = self.config
        dealer = Bucketing(
            BUCKETS if self.whole else GROUP_BUCKETS, self.dataset.facts.rows.used, config.seed
        )
        bucketed = partial(_bucketed, summarize=summarize, buckets=dealer.buckets)
        by_scope = partial(_by_scope, summarize=bucketed, contexts=contexts, sizes=self._sizes)
        replicates = config.intervals.replicates
        for mass, summary in self._in_order(partial(_dealt, dealer=dealer, by_scope=by_scope)):
            yield summary, BucketDraws(mass, replicates, config.seed) if replicates else None

    @property
    def _sizes(self) -> list[int] | None:
        return None if self.whole else [len(grouping.groups) for grouping in self.dataset.facts.groupings]

    def _in_order(self, by_scope: Callable[[Rows], dict[int, Any]]) -> list[Any]:
        return [summary for _, summary in sorted(self.dataset.aggregate(by_scope).items())]


def _by_scope(
    rows: Rows, summarize: Callable[[Rows, Any], Any], contexts: Sequence[Any], sizes: list[int] | None
) -> dict[int, Any]:
    if sizes is None:
        return {0: summarize(rows, contexts[0])}
    summaries: dict[int, Any] = {}
    for codes, first in zip(rows.groups, accumulate(sizes, initial=0), strict=False):
        order = np.argsort(codes.astype(np.int16), kind="stable")  # a radix sort
        groups = enumerate(np.split(order, np.cumsum(np.bincount(codes))[:-1]), first)
        members = {scope: index for scope, index in groups if len(index)}
        done = in_parallel(
            lambda item: summarize(rows.take(item[1]), contexts[item[0]]), members.items(), rows.many
        )
        summaries.update(zip(members, done, strict=True))
    return summaries


def _dealt(rows: Rows, dealer: Bucketing, by_scope: Callable[[Rows], dict[int, Any]]) -> dict[int, Any]:
    return reduce(add, map(by_scope, dealer.deal(rows)))


def _bucketed(rows: Rows, context: Any, summarize: Callable[[BucketedRows, Any], Any], buckets: int) -> Any:
    dealt = BucketedRows(rows, buckets)
    return dealt.sums(), summarize(dealt, context)
