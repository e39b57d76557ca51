"""Reference models: splits the rows, fits each formula on one side, and predicts the other."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.config.settings import Task
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.classes import Classes
from reportgen.dataset.layout import Layout, ModelColumns, no_value_in
from reportgen.dataset.rows import Fit, RowCounts
from reportgen.dataset.screening import exclude, screen
from reportgen.dataset.texts import as_ids, distinct, is_missing
from reportgen.extras import extra_needed
from reportgen.fitting.split import training_rows
from reportgen.messages import quote

FAMILIES: Mapping[Task, Literal["linear", "logistic", "multinomial"]] = {
    "regression": "linear",
    "binary": "logistic",
    "multiclass": "multinomial",
}


@dataclass(frozen=True)
class Fitted:
    test: Chunk  # with the fitted models' predictions as further columns
    aside: RowCounts
    columns: Mapping[int, ModelColumns]
    fits: Mapping[int, Fit]


@dataclass(frozen=True)
class _Sides:
    chunk: Chunk
    truth: Ints | Floats
    clusters: Ints | None
    training: Bools
    test: Bools  # without the rows that lack a predictor of any model
    blanks: Mapping[str, Bools]


def check_fittable(layout: Layout) -> None:
    config = layout.config
    for n in layout.formulas:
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


def fit_models(chunk: Chunk, layout: Layout, classes: Classes, cluster: str | None) -> Fitted:
    config, screened = layout.config, screen(chunk, layout)
    sides = _split(screened.used, layout, classes, cluster)
    others = np.flatnonzero(~sides.training)
    lacking = ((no_value_in(column), blank[others]) for column, blank in sides.blanks.items())
    test, excluded = exclude(sides.chunk.take(others), lacking, None)
    if not test.size:
        problem = (
            f"none of the {sides.chunk.size:,} usable rows is left for the test with all its predictors."
        )
        raise config.origin.fault(("split", "train"), f"{problem} Use more rows, or a smaller `split.train`.")
    numbers, columns, fits = dict(test.numbers), {}, {}
    for n in layout.formulas:
        predictions, fits[n] = _fit(n, sides, layout, classes)
        keys = tuple(f"{config.models[n].name}\0{k}" for k in range(len(predictions)))
        numbers.update(zip(keys, np.ascontiguousarray(predictions), strict=True))
        columns[n] = ModelColumns((), keys[0]) if config.task == "regression" else ModelColumns(keys, None)
    # The test rows are counted when they are surveyed.
    aside = (
        screened.counts + excluded + RowCounts(-len(others), -sides.chunk.size, {}, int(sides.training.sum()))
    )
    return Fitted(replace(test, numbers=numbers), aside, columns, fits)


def _split(chunk: Chunk, layout: Layout, classes: Classes, cluster: str | None) -> _Sides:
    config = layout.config
    truth = (
        classes.codes(chunk.labels[config.truth])
        if classes.names
        else chunk.numbers[config.truth].astype(float)
    )
    clusters = distinct(as_ids(chunk.texts[cluster]))[1] if cluster else None
    training = training_rows(chunk, truth, np.arange(chunk.size) if clusters is None else clusters, config)
    blanks = {c: is_missing(chunk.texts[c]) for formula in layout.formulas.values() for c in formula.columns}
    return _Sides(chunk, truth, clusters, training, ~np.any([training, *blanks.values()], axis=0), blanks)


def _fit(n: int, sides: _Sides, layout: Layout, classes: Classes) -> tuple[Floats, Fit]:
    config, formula = layout.config, layout.formulas[n]
    complete = ~np.any([~sides.training, *(sides.blanks[column] for column in formula.columns)], axis=0)
    weights = sides.chunk.numbers[config.weight].astype(np.float64) if config.weight else None
    rows = complete if weights is None else complete & (weights > 0)
    # statsmodels changes the warning filters on import, and only warns of what is checked here.
    with warnings.catch_warnings(record=True), np.errstate(all="ignore"):
        try:
            from reportgen.fitting.design import design_of
            from reportgen.fitting.regressions import regress
        except ImportError as missing:
            raise extra_needed(config.origin.describe(("models", n, "fit")), "fit") from missing
        warnings.simplefilter("ignore")
        try:
            _check_outcomes(sides.truth[rows], classes)
            regression = regress(
                design_of(formula, sides.chunk, rows, sides.test, layout.source.decimal),
                sides.truth[rows],
                classes.names,
                None if weights is None else weights[rows],
                None if sides.clusters is None else sides.clusters[rows],
                config.intervals.level,
            )
        except ValueError as problem:
            raise config.origin.fault(("models", n, "fit"), str(problem)) from None
    fitted, incomplete = int(complete.sum()), int((sides.training & ~complete).sum())
    fit = Fit(config.models[n].fit or "", FAMILIES[config.task], fitted, incomplete, regression.coefficients)
    return regression.predictions, fit


def _check_outcomes(truth: Ints | Floats, classes: Classes) -> None:
    fix = "Use more rows, or a larger `split.train`."
    if not len(truth):
        raise ValueError(f"no training row has all the predictors. {fix}")
    for code, name in enumerate(classes.names):
        if code not in truth:
            raise ValueError(f"no complete training row has the class {quote(name)}. {fix}")
