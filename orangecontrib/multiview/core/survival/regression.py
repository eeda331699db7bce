"""Fitting the coefficients of a Cox model."""

from typing import Any

import numpy as np

from ..stacking.combiners.newton import minimise
from .cox import PartialLikelihood

#: A risk that varies less than this between rows is constant, but for rounding.
LEAST_SPREAD = 1e-9
#: It keeps the weights finite where a risk orders all the events without fault.
TOTAL_PENALTY = 0.05


def fit_cox(
    columns: np.ndarray,
    likelihood: PartialLikelihood,
    ridge: np.ndarray,
    non_negative: bool = False,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """Return the coefficients b of `columns` (n_columns, n_samples) of least loss plus b @ ridge @ b / 2."""
    columns = columns - columns.mean(axis=1, keepdims=True)

    def objective(coefficients: np.ndarray) -> tuple[float, Any]:
        risks, pull = coefficients @ columns, ridge @ coefficients

        def derivatives() -> tuple[np.ndarray, np.ndarray]:
            gradient, hessian = likelihood.derivatives(risks, columns)
            return gradient + pull, hessian + ridge

        return likelihood.loss(risks) + pull @ coefficients / 2, derivatives

    start = np.zeros(len(columns)) if start is None else start
    return minimise(objective, start, len(columns) if non_negative else 0)


def fit_risk_weights(risks: np.ndarray, likelihood: PartialLikelihood, unevenness: float) -> np.ndarray:
    """Return weights that are not negative for several models' `risks` (n_models, n_samples).

    The risks may be on any scales. `unevenness` is the precision of a prior which says that, for each of its
    standard deviations, every model's risk raises the hazard alike.
    """
    shares = likelihood.weights / likelihood.weights.sum()
    risks = risks - (risks @ shares)[:, None]
    spreads, weights = np.sqrt(risks**2 @ shares), np.zeros(len(risks))
    if len(varying := np.flatnonzero(spreads > LEAST_SPREAD)):
        ridge = unevenness * (np.eye(len(varying)) - 1 / len(varying)) + TOTAL_PENALTY
        standard = risks[varying] / spreads[varying, None]
        weights[varying] = fit_cox(standard, likelihood, ridge, non_negative=True) / spreads[varying]
    return np.maximum(weights, 0)
