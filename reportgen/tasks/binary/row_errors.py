"""A binary model's errors, row by row."""

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.evaluation.row_errors import LossKind, RowErrors
from reportgen.evaluation.segments import signals
from reportgen.tasks.binary.data import BinaryPredictions, BinaryRows
from reportgen.tasks.binary.queues import ranking
from reportgen.tasks.binary.thresholds import cuts


class BinaryErrors(RowErrors[Ints, BinaryPredictions]):
    @property
    def loss_kind(self) -> LossKind:
        return "brier" if self.model.probability else "mistakes"

    def mistakes(self, rows: BinaryRows) -> Floats:
        own = rows.models[self.position]
        if self.threshold is None or own.scores is None:
            return np.asarray(own.classes != rows.truth, float)
        return np.asarray((own.scores >= cuts(self.threshold, self.model)) != rows.truth, float)

    def losses(self, rows: BinaryRows) -> Floats:
        scores = rows.models[self.position].scores
        if scores is None or not self.model.probability:
            return self.mistakes(rows)
        return np.asarray((scores - rows.truth) ** 2, float)

    def signals(self, rows: BinaryRows, weight: Floats) -> list[signals.Signal]:
        events, scores = rows.truth == 1, ranking(rows, self.position)
        found = [signals.ranking(events, scores, weight), signals.fallback(scores, weight)]
        if self.model.probability:
            found += signals.risk_level(events, scores, weight)
        return found

    def bare_classes(self, rows: BinaryRows) -> Ints | None:
        return None if self.model.has_scores else rows.models[self.position].classes
