"""From a formula's columns to a design matrix, with the user's names on its terms."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from formulaic import Formula as Terms
from formulaic.errors import FormulaicError

from reportgen.arrays import Bools, Floats
from reportgen.dataset.chunks import Chunk, Coded
from reportgen.dataset.groups.rules import MOST_UNBANDED, ByNumber, ByText
from reportgen.dataset.numerals import open_question, readings, style_among
from reportgen.dataset.scores import LARGEST_VALUE
from reportgen.dataset.texts import NUMBER, is_missing, natural
from reportgen.fitting.formula import MAX_TERMS, SYNTAX, Formula, Variable
from reportgen.messages import quote

MAX_CELLS = 200_000_000


@dataclass(frozen=True)
class Design:
    terms: list[str]
    training: Floats  # (rows, terms)
    test: Floats


def design_of(formula: Formula, chunk: Chunk, training: Bools, test: Bools, decimal: str | None) -> Design:
    """The rows chosen have every predictor. A ValueError says why there is no design."""
    columns, levels = {}, {}
    for n, variable in enumerate(formula.variables):
        columns[f"v{n}"], levels[f"v{n}"] = _predictor(variable, chunk, training, test, decimal)
    frame = pd.DataFrame(columns, index=range(chunk.size))
    try:
        terms = Terms(formula.terms)
        widths = [
            np.prod([max(len(levels.get(f.expr, ())) - 1, 1) for f in t.factors], dtype=float) for t in terms
        ]
        if not 0 < sum(widths) <= MAX_TERMS or sum(widths) * chunk.size > MAX_CELLS:
            raise ValueError(
                f"the model has {sum(widths):,.0f} coefficients for {chunk.size:,} rows. A fit takes 1 to "
                f"{MAX_TERMS}, and up to {MAX_CELLS:,} for rows times coefficients. Change the terms."
            )
        fitted = terms.get_model_matrix(frame[training], context={}, output="numpy")
        tested = fitted.model_spec.get_model_matrix(frame[test], context={})
    except (FormulaicError, RecursionError):
        raise ValueError(f"cannot make terms of this formula. {SYNTAX}") from None

    def renamed(factor: re.Match[str]) -> str:
        level = "" if factor[2] is None else f"[{levels[f'v{factor[1]}'][int(factor[2])]}]"
        return f"{formula.variables[int(factor[1])]}{level}"

    names = [
        re.sub(r"v(\d+)(?:\[(?:T\.)?(\d+)\])?", renamed, name) for name in fitted.model_spec.column_names
    ]
    return Design(names, np.asarray(fitted, np.float64), np.asarray(tested, np.float64))


def _predictor(
    variable: Variable, chunk: Chunk, training: Bools, test: Bools, decimal: str | None
) -> tuple[Floats | pd.Categorical, list[str]]:
    """The column's values, and its levels unless it is numbers."""
    column, texts = variable.column, chunk.texts[variable.column]
    numbers = readings(texts)
    style = style_among(numbers, decimal)
    if numbers and not variable.categorical:
        if style is None:
            raise ValueError(open_question(column))
        if (huge := np.abs(numbers[style]) > LARGEST_VALUE).any():
            raise chunk.fault(
                huge.argmax(), column, f"a value over {LARGEST_VALUE:g} is too large. Use a larger unit."
            )
        return numbers[style], []
    named = (ByNumber(style) if style else ByText()).name_rows(texts)
    if not variable.categorical:
        _refuse_stray_text(chunk, column, named)
    levels = sorted(set(named.take(np.flatnonzero(training)).texts), key=natural)
    _check_levels(column, levels)
    position = {level: n for n, level in enumerate(levels)}
    codes = named.apply(lambda text: position.get(text, -1), np.int32)
    if (unseen := test & (codes < 0)).any():
        row = unseen.argmax()
        raise chunk.fault(
            row,
            column,
            f"{quote(named.texts[named.codes[row]])} occurs in no training row, so the fit has no "
            "coefficient for it. Merge rare values, or remove the column from the formula.",
        )
    return pd.Categorical.from_codes(codes, range(len(levels))), levels


def _refuse_stray_text(chunk: Chunk, column: str, named: Coded) -> None:
    """One "?" among ages would otherwise make a category of every age."""
    numeric = np.array([bool(NUMBER.fullmatch(text.replace(",", "."))) for text in named.texts])
    stray = ~named.spread(numeric) & ~is_missing(chunk.texts[column])
    if numeric.sum() > max(MOST_UNBANDED, len(numeric) / 2) and stray.any():
        value = quote(chunk.texts[column][stray.argmax()].as_py())
        fix = f"Leave a missing value blank, or write C({column}) in the formula for categories."
        raise chunk.fault(stray.argmax(), column, f"{value} is text among numbers. {fix}")


def _check_levels(column: str, levels: list[str]) -> None:
    if len(levels) < 2:
        raise ValueError(
            f"column {quote(column)} has one value in the training rows. Remove it from the formula."
        )
    if len(levels) > MAX_TERMS:
        raise ValueError(
            f"column {quote(column)} is read as {len(levels):,} categories, such as {quote(levels[-1])}, "
            f"and the limit is {MAX_TERMS}. Merge some of them."
        )
