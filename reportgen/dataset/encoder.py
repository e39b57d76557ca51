"""From chunks to `Rows`, once the classes and the groups are settled."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Summary, add, mixed
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.classes import Classes
from reportgen.dataset.groups.grouping import PooledGroups
from reportgen.dataset.groups.rules import ByPeriod
from reportgen.dataset.passes import changed_error
from reportgen.dataset.plan import ColumnPlan
from reportgen.dataset.rows import Predictions, Rows, Truth
from reportgen.dataset.screening import cases_of, screen
from reportgen.dataset.task import TaskData
from reportgen.dataset.texts import as_ids, hashes, is_missing
from reportgen.dataset.use_cases import queue_keys


@dataclass(frozen=True)
class RowEncoder(Generic[Truth, Predictions]):
    """Has the task encode its own columns, and encodes those that every task shares."""

    task: TaskData[Truth, Predictions]
    plan: ColumnPlan
    classes: Classes
    groups: tuple[PooledGroups, ...]
    cluster: str | None

    @property
    def calendar(self) -> ByPeriod | None:
        """What reads the `time` column, if there is one."""
        rules = (rule for groups in self.groups for rule in groups.unpooled.rules)
        return next((rule for rule in rules if isinstance(rule, ByPeriod)), None)

    def summarize(
        self,
        summarize: Callable[[Rows[Truth, Predictions]], Summary],
        starts: Sequence[int],
        part: int,
        chunks: Iterable[Chunk],
    ) -> Summary | None:
        """The summary of one part's used rows. `starts` holds the used cases before each part."""
        start = starts[part]
        total: Summary | None = None
        for chunk in chunks:
            screened = screen(chunk, self.plan)
            if screened.used.size:
                total = add(total, summarize(self._rows(screened.used, start)))
                start += screened.counts.used
        return total

    def _rows(self, chunk: Chunk, start: int) -> Rows[Truth, Predictions]:
        config, calendar = self.plan.config, self.calendar
        try:
            return Rows(
                start=start,
                truth=self.task.truth(chunk, self.plan, self.classes),
                models=tuple(self.task.predictions(chunk, own, self.classes) for own in self.plan.models),
                weight=chunk.float64(config.weight) if config.weight else None,
                count=cases_of(chunk, config.count),
                cluster=_clusters(chunk, self.cluster, start) if self.cluster else None,
                groups=tuple(groups.codes(chunk) for groups in self.groups),
                date=calendar.date_rows(chunk.texts[calendar.time.column]) if calendar else None,
                # An amount is blank only where it does not count.
                amounts=tuple(np.nan_to_num(chunk.float64(column)) for column in config.amount_columns),
                queues=tuple(queue_keys(chunk, config, calendar)),
            )
        except (KeyError, ValueError) as unknown:  # a label, date or number that the first pass did not see
            raise changed_error(config) from unknown


def _clusters(chunk: Chunk, column: str, start: int) -> NDArray[np.uint64]:
    """Rows with a blank id have nothing in common, so each is a cluster."""
    names = chunk.texts[column]
    clusters = hashes(as_ids(names))
    blank = np.flatnonzero(is_missing(names))
    clusters[blank] = mixed((start + blank).astype(np.uint64))
    return clusters
