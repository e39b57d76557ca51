"""All that `features` adds to an evaluation. The search for segments and the drift share their first pass."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.dataset.rows import AnyRows, Dataset
from reportgen.evaluation.drift.watching import Watch
from reportgen.evaluation.evaluation import Evaluation
from reportgen.evaluation.evaluator import AnyEvaluator
from reportgen.evaluation.scopes import together
from reportgen.evaluation.segments.finding import find_segments, searched_features
from reportgen.evaluation.subsample import drawing, gathered
from reportgen.record.estimates import WHOLE


def with_segments_and_movements(
    evaluation: Evaluation, datasets: Sequence[Dataset[AnyRows]], evaluator: type[AnyEvaluator]
) -> Evaluation:
    """`datasets` has the rows of each sample, or those of the one evaluation."""
    judged, watch = datasets[-1], Watch(evaluation, datasets, evaluator)
    features = searched_features(judged.facts)
    if not features:  # the previous run's may all have gone blank
        return (
            watch.with_movements(judged.aggregate(watch.summarizer())) if watch.has_features else evaluation
        )
    draw = drawing(judged.facts, evaluation.sizes[WHOLE], features, evaluation.config.seed)
    pieces, sums = judged.aggregate(together(draw, watch.summarizer()))
    segments = find_segments(evaluation, judged, evaluator, gathered(pieces))
    return replace(watch.with_movements(sums), segments=segments)
