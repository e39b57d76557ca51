"""From chunks to `Rows`, once the classes and the groups are settled."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic

from reportgen.arrays import Summary, add
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.classes import Classes
from reportgen.dataset.groups.grouping import PooledGroups
from reportgen.dataset.passes import changed_error
from reportgen.dataset.plan import ColumnPlan
from reportgen.dataset.rows import Predictions, Rows, Truth
from reportgen.dataset.screening import cases_of, screen
from reportgen.dataset.task import TaskData
from reportgen.dataset.texts import as_ids, hashes


@dataclass(frozen=True)
class RowEncoder(Generic[Truth, Predictions]):
    """Has the task encode its own columns, and encodes those that every task shares."""

    task: TaskData[Truth, Predictions]
    plan: ColumnPlan
    classes: Classes
    groups: tuple[PooledGroups, ...]
    cluster: str | None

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
        config = self.plan.config
        try:
            return Rows(
                start=start,
                truth=self.task.truth(chunk, self.plan, self.classes),
                models=tuple(self.task.predictions(chunk, own, self.classes) for own in self.plan.models),
                weight=chunk.float64(config.weight) if config.weight else None,
                count=cases_of(chunk, config.count),
                cluster=hashes(as_ids(chunk.texts[self.cluster])) if self.cluster else None,
                groups=tuple(groups.codes(chunk) for groups in self.groups),
            )
        except (KeyError, ValueError) as unknown:  # a label, date or number that the first pass did not see
            raise changed_error(config) from unknown
