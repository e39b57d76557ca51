"""Reference models: splits the rows, fits each formula on one side, and predicts the other."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa

from reportgen.arrays import Bools, Floats, Ints
from reportgen.config.settings import Task
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.classes import Classes
from reportgen.dataset.plan import ColumnPlan, ModelColumns, no_value_in
from reportgen.dataset.rows import Fit, RowCounts
from reportgen.dataset.screening import exclude, screen
from reportgen.dataset.texts import as_ids, distinct, is_missing
from reportgen.extras import extra_needed
from reportgen.fitting.split import training_rows
from reportgen.messages import quote
from reportgen.sources.number_grammar import MISSING_NUMBERS
from reportgen.sources.numerals import numbers_by_notation

FAMILIES: Mapping[Task, Literal["linear", "logistic", "multinomial"]] = {
    "regression": "linear",
    "binary": "logistic",
    "multiclass": "multinomial",
}


@dataclass(frozen=True)
class Fitted:
    test: Chunk  # with the fitted models' predictions as further columns
    left_out: RowCounts
    columns: Mapping[int, ModelColumns]
    fits: Mapping[int, Fit]


@dataclass(frozen=True)
class _Split:
    chunk: Chunk
    truth: Ints | Floats
    clusters: Ints | None
    training: Bools
    test: Bools  # without the rows that lack a predictor of any model
    blanks: Mapping[str, Bools]


def check_fittable(plan: ColumnPlan) -> None:
    config = plan.config
    for n in plan.formulas:
        if config.count:
            problem = (
                "does not work with `count`: the cases of one row could not be split into training and test."
            )
            raise config.origin.fault(
                ("models", n, "fit"), f"{problem} Give the data with a row for each case."
            )
        if config.weight and config.task == "multiclass":
            problem = (
                "does not work with `weight` in a multiclass task: the multinomial fit takes no weights."
            )
            raise config.origin.fault(("models", n, "fit"), f"{problem} Remove one of them.")


def fit_models(chunk: Chunk, plan: ColumnPlan, classes: Classes, cluster: str | None) -> Fitted:
    config, screened = plan.config, screen(chunk, plan)
    split = _split(screened.used, plan, classes, cluster)
    others = np.flatnonzero(~split.training)
    lacking = ((no_value_in(column), blank[others]) for column, blank in split.blanks.items())
    test, excluded = exclude(split.chunk.take(others), lacking, None)
    if not test.size:
        problem = (
            f"none of the {split.chunk.size:,} usable rows is left for the test with all its predictors."
        )
        raise config.origin.fault(("split", "train"), f"{problem} Use more rows, or a smaller `split.train`.")
    numbers, columns, fits = dict(test.numbers), {}, {}
    for n in plan.formulas:
        predictions, fits[n] = _fit(n, split, plan, classes)
        keys = tuple(f"{config.models[n].name}\0{k}" for k in range(len(predictions)))
        numbers.update(zip(keys, np.ascontiguousarray(predictions), strict=True))
        columns[n] = ModelColumns((), keys[0]) if config.task == "regression" else ModelColumns(keys, None)
    # The test rows are counted when they are surveyed.
    left_out = (
        screened.counts + excluded + RowCounts(-len(others), -split.chunk.size, {}, int(split.training.sum()))
    )
    return Fitted(replace(test, numbers=numbers), left_out, columns, fits)


def _split(chunk: Chunk, plan: ColumnPlan, classes: Classes, cluster: str | None) -> _Split:
    config = plan.config
    truth = (
        classes.codes(chunk.labels[config.truth])
        if classes.names
        else chunk.numbers[config.truth].astype(float)
    )
    clusters = distinct(as_ids(chunk.texts[cluster]))[1] if cluster else None
    training = training_rows(chunk, truth, np.arange(chunk.size) if clusters is None else clusters, config)
    blanks = {c: _is_blank(chunk.texts[c]) for formula in plan.formulas.values() for c in formula.columns}
    return _Split(chunk, truth, clusters, training, ~np.any([training, *blanks.values()], axis=0), blanks)


def _is_blank(texts: pa.StringArray) -> Bools:
    """Which rows lack a predictor. Among numbers, more words stand for a missing value than among texts."""
    for numbers in numbers_by_notation(texts, missing=MISSING_NUMBERS).values():
        return np.isnan(numbers)
    return is_missing(texts)


def _fit(n: int, split: _Split, plan: ColumnPlan, classes: Classes) -> tuple[Floats, Fit]:
    config, formula = plan.config, plan.formulas[n]
    complete = ~np.any([~split.training, *(split.blanks[column] for column in formula.columns)], axis=0)
    weights = split.chunk.numbers[config.weight].astype(np.float64) if config.weight else None
    # statsmodels changes the warning filters on import, and only warns of what is checked here.
    with warnings.catch_warnings(record=True), np.errstate(all="ignore"):
        try:
            from reportgen.fitting.design import design_of
            from reportgen.fitting.regressions import regress
        except ImportError as missing:
            raise extra_needed(config.origin.describe(("models", n, "fit")), "fit") from missing
        warnings.simplefilter("ignore")
        try:
            _check_outcomes(split.truth[complete], classes)
            regression = regress(
                design_of(formula, split.chunk, complete, split.test, plan.source.decimal),
                split.truth[complete],
                classes.names,
                None if weights is None else weights[complete],
                None if split.clusters is None else split.clusters[complete],
                config.intervals.level,
            )
        except ValueError as problem:
            raise config.origin.fault(("models", n, "fit"), str(problem)) from None
    fitted, incomplete = int(complete.sum()), int((split.training & ~complete).sum())
    fit = Fit(config.models[n].fit or "", FAMILIES[config.task], fitted, incomplete, regression.coefficients)
    return regression.predictions, fit


def _check_outcomes(truth: Ints | Floats, classes: Classes) -> None:
    fix = "Use more rows, or a larger `split.train`."
    if not len(truth):
        raise ValueError(f"no training row has all the predictors. {fix}")
    for code, name in enumerate(classes.names):
        if code not in truth:
            raise ValueError(f"no complete training row has the class {quote(name)}. {fix}")
