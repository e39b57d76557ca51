"""Each use case's search for a threshold, repeated in the paired replicates of every model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.config import UseCase
from reportgen.dataset.rows import ModelFacts
from reportgen.evaluation.comparisons import RepeatedSearch
from reportgen.evaluation.score_tables import CoarsenedTable
from reportgen.metrics import Registry, search
from reportgen.metrics.bootstrap import BucketDraws
from reportgen.summaries.counts import Confusion
from reportgen.summaries.scores import ScoreTable
from reportgen.tasks.binary import passes
from reportgen.tasks.binary.thresholds import ModelThresholds, confusion_at


@dataclass(frozen=True, kw_only=True)
class PairedTables:
    """One model's scores in one scope or, where it has none, its predictions."""

    exact: ScoreTable
    replicates: ScoreTable | None


def paired_tables(
    models: Sequence[ModelFacts],
    tables: passes.ScopeTables,
    edges: Mapping[int, Floats],
    tally: passes.Tally,
    draws: BucketDraws | None,
) -> Iterator[PairedTables]:
    for index, model in enumerate(models):
        if model.has_scores:
            grains = CoarsenedTable.of(tables.scores[index], edges[index], probability=False)
            buckets = tally.scores[index]
        else:
            labels = tables.labels[index]
            grains = CoarsenedTable(exact=labels, fine=labels, coarse=labels, edges=passes.LABEL_EDGES)
            buckets = tally.labels[index]
        yield PairedTables(exact=grains.exact, replicates=grains.drawn(buckets, draws))


@dataclass(frozen=True, kw_only=True)
class Search:
    """One use case's thresholds, by model. A model without scores has None."""

    case: UseCase
    models: Sequence[ModelFacts]
    metrics: Registry
    thresholds: Sequence[float | None]
    redrawn: Sequence[Floats | None]  # the cut of each replicate of the whole data

    @classmethod
    def repeated(
        cls,
        case: UseCase,
        models: Sequence[ModelFacts],
        chosen: Sequence[ModelThresholds],
        whole: Sequence[PairedTables],
        metrics: Registry,
    ) -> "Search":
        """Thresholds that were chosen on other rows are the same in every replicate."""
        thresholds: list[float | None] = []
        redrawn: list[Floats | None] = []
        for model, own, tables in zip(models, chosen, whole, strict=True):
            choice = next((choice for choice in own.choices if choice.name == case.name), None)
            threshold = choice.nearest if choice else None
            thresholds.append(threshold)
            if threshold is None or tables.replicates is None or not (choice and choice.searched):
                redrawn.append(None)
                continue
            goal = case
            if case.confident and case.name in own.assurances:
                counts = confusion_at(tables.exact, threshold, model)
                goal = _tightened(case, own.assurances[case.name].metric, counts, metrics)
            redrawn.append(search.thresholds_of_replicates(tables.replicates, goal, metrics))
        return cls(case=case, models=models, metrics=metrics, thresholds=thresholds, redrawn=redrawn)

    def in_scope(self, tables: Sequence[PairedTables]) -> RepeatedSearch:
        """Each model's counts in one scope, as they are and in each replicate."""
        counts: list[Confusion] = []
        replicates: list[Confusion | None] = []
        for model, own, threshold, redrawn in zip(
            self.models, tables, self.thresholds, self.redrawn, strict=True
        ):
            cut = 1.0 if threshold is None else threshold
            counts.append(confusion_at(own.exact, cut, model))
            if own.replicates is None:
                replicates.append(None)
            elif redrawn is None:
                replicates.append(confusion_at(own.replicates, cut, model))
            else:
                drawn = search.counts_within_cells(own.replicates, redrawn[:, None])
                replicates.append(replace(drawn.each(lambda c: c[:, 0]), odds=search.odds(redrawn)))
        return RepeatedSearch(
            use_case=self.case.name,
            goals=search.goals(self.case, self.metrics),
            thresholds=self.thresholds,
            counts=counts,
            replicates=replicates,
        )


def _tightened(case: UseCase, metric: str, counts: Confusion, metrics: Registry) -> UseCase:
    """The plain use case that comes to a confident one's threshold: its binding limit is what was reached."""
    reached = float(metrics[metric](counts))
    side = "at_least" if metric in case.at_least else "at_most"
    if np.isnan(reached):
        return case
    return case.model_copy(update={side: {**getattr(case, side), metric: reached}})
