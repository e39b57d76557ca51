"""The way back from a few used rows to their values and places in the data."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import cast

import numpy as np

from reportgen.arrays import Ints, Summary, add
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.passes import Passes
from reportgen.dataset.plan import ColumnPlan
from reportgen.dataset.screening import cases_of, screen


@dataclass(frozen=True, kw_only=True)
class StoredRows:
    """A dataset's used rows as they were read. A row goes by its number: the used cases before it."""

    passes: Passes
    plan: ColumnPlan
    starts: tuple[int, ...]  # the used cases before each part

    def aggregate(self, numbers: Ints, summarize: Callable[[Chunk], Summary]) -> Summary | None:
        """The summary of the rows with these numbers, which it is given in the data's order."""
        if held := self.passes.runner.held:
            return _summarize(summarize, numbers, self.plan, (0,), 0, held)
        summaries = self.passes.each_part(partial(_summarize, summarize, numbers, self.plan, self.starts))
        return cast(Summary | None, reduce(add, summaries, None))


def row_numbers(start: int, count: Ints | None, lines: int) -> Ints:
    """The numbers of consecutive used rows, of which the first has `start`."""
    return start + (np.arange(lines) if count is None else np.cumsum(count) - count)


def _summarize(
    summarize: Callable[[Chunk], Summary],
    numbers: Ints,
    plan: ColumnPlan,
    starts: Sequence[int],
    part: int,
    chunks: Iterable[Chunk],
) -> Summary | None:
    return reduce(add, map(summarize, _chosen(chunks, numbers, plan, starts[part])), None)


def _chosen(chunks: Iterable[Chunk], numbers: Ints, plan: ColumnPlan, start: int) -> Iterator[Chunk]:
    for chunk in chunks:
        screened = screen(chunk, plan)
        used = screened.used
        is_chosen = np.isin(row_numbers(start, cases_of(used, plan.config.count), used.size), numbers)
        start += screened.counts.used
        if is_chosen.any():
            yield used.take(np.flatnonzero(is_chosen))
