"""Which rows a binary model gets wrong at its leading threshold, in its queue, or by its labels."""

from functools import partial

import numpy as np

from reportgen.arrays import Floats
from reportgen.dataset.rows import Dataset, ModelFacts
from reportgen.evaluation.evaluation import Evaluation
from reportgen.evaluation.judge import UNDECIDED, Judge, Judged
from reportgen.tasks.binary.data import BinaryRows
from reportgen.tasks.binary.queues import Queues, queue_heads, ranking
from reportgen.tasks.binary.thresholds import cuts


def judge_of(evaluation: Evaluation, dataset: Dataset[BinaryRows], position: int) -> Judge[BinaryRows]:
    config, model = evaluation.config, evaluation.models[position]
    leading = model.leading
    if leading is None:
        return partial(_by_labels, position)
    if isinstance(leading, str):
        case = next(case for case in config.use_cases if case.name == leading)
        heads = dataset.aggregate(partial(queue_heads, model=position, case=case, config=config))
        return partial(_in_queues, Queues.of(heads, position, case, config), model.facts)
    return partial(_at_cut, position, model.facts, float(cuts(leading, model.facts)))


def _by_labels(position: int, rows: BinaryRows) -> Judged:
    return _judged(rows, np.asarray(rows.models[position].classes, float), confidence=np.zeros(len(rows)))


def _at_cut(position: int, model: ModelFacts, cut: float, rows: BinaryRows) -> Judged:
    scores = ranking(rows, position)
    flags = (scores >= cut).astype(float)
    return _judged(rows, flags, _confidence(scores, flags, cut, model))


def _in_queues(queues: Queues, model: ModelFacts, rows: BinaryRows) -> Judged:
    scores, queue = ranking(rows, queues.model), queues.positions(rows)
    flags = queues.end.flags(queue, scores)
    return _judged(rows, flags, _confidence(scores, flags, queues.end.scores[queue], model))


def _confidence(scores: Floats, flags: Floats, cut: Floats | float, model: ModelFacts) -> Floats:
    """The probability of the predicted class or, for other scores, their distance from the cut."""
    if model.probability:
        return np.where(flags == 1, scores, 1 - scores)
    assert model.score_range is not None
    least, greatest = sorted(model.sign * end for end in model.score_range)
    distance: Floats = np.abs(scores - np.clip(cut, least, greatest))  # a cut that flags nobody is infinite
    return distance


def _judged(rows: BinaryRows, flags: Floats, confidence: Floats) -> Judged:
    """`flags` says how much of each row is flagged, from 0 to 1."""
    is_decided = (flags == 0) | (flags == 1)
    return Judged(
        loss=np.abs(flags - rows.truth),
        confidence=confidence,
        classes=np.where(is_decided, flags, UNDECIDED).astype(np.int8),
    )
