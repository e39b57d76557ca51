"""Chooses the rows that reference models are fitted on."""

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.config.settings import Config
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.groups.bands import Histogram
from reportgen.dataset.groups.rules import QUARTILES, NumberSurvey, rule_for
from reportgen.dataset.labels import commonest_spellings
from reportgen.fitting.family import Family


def training_rows(chunk: Chunk, truth: Ints | Floats, units: Ints, config: Config, family: Family) -> Bools:
    """Which rows to fit on: a seeded, stratified sample of the clusters, which `units` numbers from 0."""
    _, first_rows = np.unique(units, return_index=True)
    strata = _strata(chunk, truth, config, family)[first_rows]
    order = np.random.default_rng(config.seed).permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    # Systematic sampling down the shuffled strata gives each its share to within a unit, however small.
    training_so_far = np.floor(np.arange(len(order) + 1) * config.split.train + 0.5)
    trains = np.empty(len(order), bool)
    trains[order] = np.diff(training_so_far) > 0
    return trains[units]


def _strata(chunk: Chunk, truth: Ints | Floats, config: Config, family: Family) -> Ints:
    column = config.split.strata
    if column is None or column == config.truth:
        if family.is_classifier:
            return truth.astype(np.int64)
        values = truth.astype(np.float64)
        return np.searchsorted(Histogram.of(values, None).cuts(QUARTILES), values, "right")
    texts = chunk.texts[column]
    numbers = NumberSurvey.of(texts, None)
    # Where only the likes of 1,234 leave the mark open, either one orders the rows alike.
    decimal = "." if "plain" in numbers.histograms else ","
    if config.data and config.data.decimal:
        decimal = config.data.decimal
    groups = rule_for(column, numbers, decimal=decimal).name_rows(texts)
    groups = groups.renamed(commonest_spellings(groups.tally()).__getitem__)
    _, strata = np.unique(groups.texts, return_inverse=True)
    return groups.spread(strata)
