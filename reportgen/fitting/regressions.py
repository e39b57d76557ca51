"""Unpenalised linear, logistic and multinomial regression. A ValueError says why there is no fit."""

from dataclasses import dataclass

import numpy as np
from scipy import special
from statsmodels.discrete.discrete_model import MNLogit
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import WLS

from reportgen.arrays import Floats, Ints
from reportgen.dataset.rows import Coefficient
from reportgen.fitting.design import Design
from reportgen.fitting.formula import MAX_TERMS
from reportgen.messages import quote

SETTLED = 0.01  # the most that one more Newton step may move a log-odds; under separation it moves by about 1
SEPARATION = (
    "the predictors separate the classes in the training rows (or a category occurs with one class only), "
    "so the coefficients are infinite. Remove the predictor that does it, or merge rare categories."
)


@dataclass(frozen=True)
class Regression:
    predictions: Floats  # (columns, test rows): the number, the positive class's probability, or each class's
    coefficients: tuple[Coefficient, ...]


@dataclass(frozen=True)
class _Solution:
    parameters: Floats  # (terms, equations); a multinomial has an equation for each class after the first
    covariance: Floats  # by equation, then term; for a linear fit, at an error variance of 1
    residuals: Floats  # (rows, equations)


def regress(
    design: Design,
    truth: Ints | Floats,
    classes: tuple[str, ...],
    weights: Floats | None,
    clusters: Ints | None,
    level: float,
) -> Regression:
    """With weights or clusters, the standard errors are sandwich estimates."""
    equations = max(len(classes) - 1, 1)
    basis = _orthogonal_basis(design, equations)
    x, w = design.training @ basis, np.ones(len(truth)) if weights is None else weights / weights.mean()
    solution = _logistic(x, truth, w, len(classes)) if classes else _linear(x, truth, w)
    covariance, freedom = solution.covariance, len(x) - x.shape[1]
    if weights is not None or clusters is not None:
        covariance, units = _sandwich(solution, x, w, clusters)
        freedom = freedom if clusters is None else units - 1
    elif not classes:
        covariance = covariance * (solution.residuals**2).sum() / freedom

    estimates = (basis @ solution.parameters).T.ravel()
    bases = np.kron(np.eye(equations), basis)
    errors = np.sqrt(np.diag(bases @ covariance @ bases.T).clip(0))
    prefixes = [f"{name}: " for name in classes[1:]] if len(classes) > 2 else [""]
    terms = [prefix + term for prefix in prefixes for term in design.terms]
    linear = (design.test @ basis @ solution.parameters).T
    coefficients = _coefficients(terms, estimates, errors, np.inf if classes else freedom, level)
    if not classes:
        return Regression(linear, coefficients)
    probabilities = special.softmax(np.vstack([np.zeros(linear.shape[1]), linear]), axis=0)
    return Regression(probabilities if len(classes) > 2 else probabilities[1:], coefficients)


def _linear(x: Floats, truth: Ints | Floats, w: Floats) -> _Solution:
    fitted = WLS(truth, x, w).fit()
    return _Solution(fitted.params[:, None], fitted.normalized_cov_params, fitted.resid[:, None])


def _logistic(x: Floats, truth: Ints | Floats, w: Floats, classes: int) -> _Solution:
    outcomes = (truth[:, None] == np.arange(1, classes)).astype(np.float64)
    try:
        if classes == 2:
            fitted = GLM(outcomes[:, 0], x, Binomial(), var_weights=w).fit(tol=1e-10)
        else:
            fitted = MNLogit(truth, x).fit(disp=False)
        residuals = outcomes - fitted.predict().reshape(len(x), -1)[:, 1 - classes :]
        solution = _Solution(fitted.params.reshape(x.shape[1], -1), fitted.normalized_cov_params, residuals)
        step = solution.covariance @ ((residuals.T * w) @ x).ravel()
    except (np.linalg.LinAlgError, ValueError, TypeError):  # TypeError: there is no covariance
        raise ValueError(SEPARATION) from None
    converged = fitted.converged if classes == 2 else fitted.mle_retvals["converged"]
    if not (converged and np.abs(x @ step.reshape(-1, x.shape[1]).T).max() < SETTLED):
        raise ValueError(SEPARATION)
    return solution


def _sandwich(solution: _Solution, x: Floats, w: Floats, clusters: Ints | None) -> tuple[Floats, int]:
    """With the small-sample factor of HC1, and the number of independent units."""
    scores = np.hstack([x * (w * residuals)[:, None] for residuals in solution.residuals.T])
    if clusters is not None:
        members = np.unique(clusters, return_inverse=True)[1]
        scores = np.column_stack([np.bincount(members, column) for column in scores.T])
    rows, units = len(x), len(scores)
    if units < 2:
        raise ValueError(
            "the training rows are all of one cluster. Use more clusters, or a larger `split.train`."
        )
    factor = units / (units - 1) * (rows - 1) / (rows - x.shape[1])
    return factor * solution.covariance @ (scores.T @ scores) @ solution.covariance, units


def _coefficients(
    terms: list[str], estimates: Floats, errors: Floats, freedom: float, level: float
) -> tuple[Coefficient, ...]:
    margins = special.stdtrit(freedom, (1 + level) / 2) * errors
    p_values = 2 * special.stdtr(freedom, -np.abs(estimates) / np.maximum(errors, 1e-200))
    figures = np.column_stack([estimates, estimates - margins, estimates + margins, p_values]).tolist()
    return tuple(Coefficient(term, *row) for term, row in zip(terms, figures, strict=True))


def _orthogonal_basis(design: Design, equations: int) -> Floats:
    """Makes the terms orthogonal and of one size, so that a year or a time stamp fits as well as any."""
    x, terms = design.training, design.terms
    rows, coefficients = len(x), len(terms) * equations
    if rows <= coefficients or coefficients > MAX_TERMS:
        raise ValueError(
            f"{coefficients:,} coefficients are too many for {rows:,} complete training rows "
            f"(the limit for any number of rows is {MAX_TERMS}). Use fewer terms."
        )
    triangle = np.linalg.qr(x, mode="r")
    redundant = np.abs(np.diag(triangle)) <= 1e-10 * np.linalg.norm(x, axis=0)
    if redundant.any():
        term = quote(terms[redundant.argmax()])
        raise ValueError(
            f"in the training rows, the term {term} is constant or follows from the others. Remove it."
        )
    basis: Floats = np.linalg.inv(triangle) * np.sqrt(rows)
    return basis
