"""Chooses the rows that reference models are fitted on."""

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.config.settings import Config
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.groups.bands import Histogram
from reportgen.dataset.groups.rules import QUARTILES, measure, rule_for


def training_rows(chunk: Chunk, truth: Ints | Floats, units: Ints, config: Config) -> Bools:
    """`units` numbers the rows' clusters from 0. A cluster goes to one side, in its first row's stratum."""
    strata = _strata(chunk, truth, config)[np.unique(units, return_index=True)[1]]
    order = np.random.default_rng(config.seed).permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    # Dealing down the shuffled strata gives each one its share to within a unit, however small it is.
    dealt = np.floor(np.arange(len(order) + 1) * config.split.train + 0.5)
    trains = np.empty(len(order), bool)
    trains[order] = np.diff(dealt) > 0
    return trains[units]


def _strata(chunk: Chunk, truth: Ints | Floats, config: Config) -> Ints:
    column = config.split.strata
    if column is None or column == config.truth:
        if config.task != "regression":
            return truth.astype(np.int64)
        values = truth.astype(np.float64)
        return np.searchsorted(Histogram.of(values, None).cuts(QUARTILES), values, "right")
    texts = chunk.texts[column]
    # Either reading of "1,234" orders the rows alike.
    rule = rule_for(column, measure(texts, None), (), bands=None, time=None, decimal=",", kept_cuts=None)
    groups = rule.name_rows(texts)
    return groups.spread(np.unique(groups.texts, return_inverse=True)[1])
