"""The views of a score table, which binary models and single classes share."""

from dataclasses import dataclass, replace
from functools import cached_property

from reportgen.arrays import Floats
from reportgen.evaluation.measurements import Resampled
from reportgen.metrics import METRICS
from reportgen.metrics.bootstrap import BucketDraws
from reportgen.metrics.ranking import delong_variance
from reportgen.summaries.edges import CERTAINTY, logit_edges, table_edges, union
from reportgen.summaries.probabilities import Forecasts
from reportgen.summaries.scores import ScoreTable

WHOLE_CELLS = 256
GROUP_CELLS = 40
_FINE_CELLS = 2**15


@dataclass(frozen=True)
class CoarsenedTable:
    """One score table at three grains."""

    exact: ScoreTable
    fine: ScoreTable  # with the means that probability metrics need
    coarse: ScoreTable  # small enough to resample

    @classmethod
    def of(
        cls, exact: ScoreTable, cuts: Floats, cells: int, probability: bool, refined: bool = True
    ) -> "CoarsenedTable":
        """The cuts stay edges. Without `refined`, the fine table is the coarse one: enough for the losses."""
        edges = union(table_edges(exact, cells), cuts, CERTAINTY if probability else [])
        if not (probability and refined):
            coarse = exact.merged(edges, probability)
            return cls(exact, coarse, coarse)
        narrow = exact.scores
        if len(exact) > _FINE_CELLS:
            narrow = logit_edges(exact.scores[0], exact.scores[-1], _FINE_CELLS)
        fine = exact.merged(union(edges, narrow), probability)
        return cls(exact, fine, fine.merged(edges))

    @cached_property
    def auc(self) -> float:
        return float(METRICS["roc_auc"](self.exact))

    def drawn(self, buckets: Floats | None, draws: BucketDraws | None) -> ScoreTable | None:
        return None if buckets is None or draws is None else replace(self.coarse, mass=draws(buckets))

    def view(
        self, own: ScoreTable | None, paired: ScoreTable | None, independent: bool
    ) -> Resampled[ScoreTable]:
        if not independent:
            return Resampled(self.exact, self.coarse, own, paired)
        return Resampled(
            self.exact, self.coarse, own, paired, self.coarse.of_squares(), delong_variance(self.exact)
        )

    def forecasts(self, view: Resampled[ScoreTable]) -> Resampled[Forecasts]:
        return replace(view, exact=self.fine, squares=None).map(ScoreTable.forecasts)
