"""Fitting the coefficients of a Cox model."""

from typing import Any

import numpy as np

from ..stacking.combiners.newton import minimise
from .cox import PartialLikelihood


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
