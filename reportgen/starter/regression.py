"""The models of a truth that is a quantity."""

from collections.abc import Sequence

import numpy as np

from reportgen.starter import naming
from reportgen.starter.column import Column
from reportgen.starter.evidence import rise_together, skill
from reportgen.starter.guesses import Guess, Settings
from reportgen.starter.naming import sureness
from reportgen.starter.reading import Reading, which_model


def as_regression(truth: Column, others: Sequence[Column]) -> Reading | None:
    if not truth.is_numeric:
        return None
    numeric = [column for column in others if column.is_numeric and _varies(column, truth)]
    named = [column for column in numeric if column.is_named(*naming.PREDICTION)]
    columns = _named_models(truth, named) if named else _unnamed_models(truth, numeric)
    if not columns:
        return None
    fits = {column: skill(column.numbers, truth.numbers) for column in columns}

    def model(column: Column) -> Settings:
        if named:
            return {"prediction": Guess(column.name, "by its name")}
        seen = f"it follows {truth} on the same scale, with an R² of {fits[column]:.2f}"
        return {"prediction": Guess(column.name, seen, by_data=True)}

    models = [model(column) for column in columns]
    can_tell = bool(named) or (len(columns) == 1 and fits[columns[0]] > 0)
    return Reading(
        truth=truth,
        task=Guess("regression", "the truth is a number with many values"),
        models=models if can_tell else which_model(models, columns, truth),
        used=set(columns),
        rivals=[{"prediction": Guess(column.name, "")} for column in named if column not in columns],
        is_borne_out=any(rise_together(column.numbers, truth.numbers) for column in columns),
    )


def is_on_the_scale(column: Column, truth: Column) -> bool:
    values = column.numbers[~np.isnan(column.numbers)]
    return bool(len(values)) and bool(truth.lowest <= values.mean() <= truth.highest)


def _varies(column: Column, truth: Column) -> bool:
    """A flag does not predict a quantity."""
    return column.is_continuous or len(column.labels) > 2 or truth.has_few_rows


def _named_models(truth: Column, named: Sequence[Column]) -> list[Column]:
    """The surest name, then each other prediction of the same quantity that is no bound or copy."""

    def merit(column: Column) -> tuple[bool, bool, int]:
        is_estimate = not column.is_named(naming.ABOUT_AN_OUTPUT)
        return is_estimate, is_on_the_scale(column, truth), sureness(column.name, naming.PREDICTION)

    models = [max(named, key=merit)]
    for column in named:
        is_estimate, fits_the_scale, _ = merit(column)
        is_few = truth.has_few_rows
        follows = is_few or rise_together(column.numbers, truth.numbers)
        if is_estimate and fits_the_scale and follows and all(_cross(column, model) for model in models):
            models.append(column)
    return models


def _cross(one: Column, other: Column) -> bool:
    """Whether each is at times the higher, as two models are and a model and its bound are not."""
    return bool((one.numbers > other.numbers).any() and (one.numbers < other.numbers).any())


def _unnamed_models(truth: Column, numeric: Sequence[Column]) -> list[Column]:
    columns = [
        column
        for column in numeric
        if is_on_the_scale(column, truth)
        and not column.is_named(naming.ABOUT_AN_OUTPUT)
        and rise_together(column.numbers, truth.numbers)
        and skill(column.numbers, truth.numbers) < 1
    ]
    return sorted(columns, key=lambda column: -skill(column.numbers, truth.numbers))
