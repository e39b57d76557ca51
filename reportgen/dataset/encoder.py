"""From chunks to `Rows`, once the classes and the groups are settled."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints, Summary, add
from reportgen.dataset.chunks import Chunk, code_type
from reportgen.dataset.classes import Classes
from reportgen.dataset.groups.grouping import PooledGroups
from reportgen.dataset.passes import changed_error
from reportgen.dataset.plan import ColumnPlan, ModelColumns
from reportgen.dataset.rows import Predictions, Rows
from reportgen.dataset.screening import cases_of, screen
from reportgen.dataset.texts import as_ids, hashes


@dataclass(frozen=True)
class RowEncoder:
    """Turns labels and groups into their positions, and every number into float64."""

    plan: ColumnPlan
    classes: Classes
    groups: tuple[PooledGroups, ...]
    cluster: str | None

    def summarize(
        self, summarize: Callable[[Rows], Summary], starts: Sequence[int], part: int, chunks: Iterable[Chunk]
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

    def _rows(self, chunk: Chunk, start: int) -> Rows:
        config = self.plan.config
        try:
            classes, values = self._outcome(chunk, config.truth)
            return Rows(
                start=start,
                classes=classes,
                values=values,
                models=tuple(self._predictions(chunk, columns) for columns in self.plan.models),
                weight=_wide(chunk.numbers[config.weight]) if config.weight else None,
                count=cases_of(chunk, config.count),
                cluster=hashes(as_ids(chunk.texts[self.cluster])) if self.cluster else None,
                groups=tuple(groups.codes(chunk) for groups in self.groups),
            )
        except (KeyError, ValueError) as unknown:  # a label, date or number that the first pass did not see
            raise changed_error(config) from unknown

    def _outcome(self, chunk: Chunk, column: str | None) -> tuple[Ints | None, Floats | None]:
        """A truth or a prediction, as classes or else as values."""
        if column is None:
            return None, None
        if self.plan.truth_kind == "number":
            return None, _wide(chunk.numbers[column])
        return self.classes.codes(chunk.labels[column]), None

    def _predictions(self, chunk: Chunk, columns: ModelColumns) -> Predictions:
        classes, values = self._outcome(chunk, columns.prediction)
        scores = [chunk.numbers[column] for column in columns.scores]
        if len(scores) <= 1:
            return Predictions(scores=_wide(scores[0]) if scores else None, classes=classes, values=values)
        if classes is None:
            classes = _largest(scores)
        return Predictions(scores=np.array(scores, np.float64), classes=classes, values=None)


def _wide(numbers: Floats) -> Floats:
    return numbers.astype(np.float64, copy=False)


def _largest(scores: Sequence[Floats]) -> Ints:
    """The class with the largest score, the first in a tie. Quicker than `argmax` across the columns."""
    codes = np.zeros(len(scores[0]), code_type(len(scores)))
    best = scores[0].astype(np.float64)
    for code in range(1, len(scores)):
        # The codes only rise, so the maximum sets those of the rows that this class leads, without a branch.
        leads = scores[code] > best
        np.maximum(codes, leads * codes.dtype.type(code), out=codes)
        np.maximum(best, scores[code], out=best)
    return codes
