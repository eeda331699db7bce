"""Ridge regression, with its strength chosen by held-out error."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from sklearn.linear_model import Ridge

from ...persistence import Saved
from ..data.matrices import Matrix
from .discriminant import with_discriminant
from .problem import Fitted, Problem, chunks, products

RIDGES = np.array([0.003, 0.03, 0.3, 3, 30])
#: Where both rows and columns are more, an eigendecomposition is slower than iterating.
LARGEST_DECOMPOSITION = 1500


@dataclass(frozen=True)
class LinearScorer(Saved):
    """A coefficient for each column and output."""

    coefficients: np.ndarray
    intercepts: np.ndarray

    def __call__(self, points: Matrix) -> np.ndarray:
        return (points @ self.coefficients + self.intercepts)[None]


def fit_linear_ridge(points: Matrix, problem: Problem) -> Fitted:
    """Exact, unless both rows and columns are many."""
    solve = _by_decomposition if min(points.shape) <= LARGEST_DECOMPOSITION else _by_iteration
    coefficients, intercepts, held_out = solve(points, problem)
    return with_discriminant((LinearScorer(coefficients, intercepts), held_out[None]), problem)


def _by_decomposition(points: Matrix, problem: Problem) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One eigendecomposition gives exact held-out errors for every strength."""
    weights, mean = problem.weights, problem.data.prior
    roots = np.sqrt(weights)[:, None]
    centre = weights @ points / weights.sum()
    axes, variances = _principal_axes(points, centre, weights)
    # In these coordinates the ridge is diagonal. The last one is the intercept's, which is not shrunk.
    shrunk = np.column_stack([1 / (variances + RIDGES[:, None]), np.full(len(RIDGES), 1 / weights.sum())])
    targets = (problem.targets - mean) * roots
    moments = np.vstack([axes.T @ (points.T @ (targets * roots)), np.zeros_like(mean)])
    solutions = shrunk[:, :, None] * moments

    errors = np.empty((len(RIDGES), *targets.shape))
    for rows in chunks(*points.shape) if problem.blocks is None else problem.rows_by_block:
        design = np.hstack([points[rows] @ axes - centre @ axes, np.ones_like(roots[rows])]) * roots[rows]
        residuals = targets[rows] - design @ solutions
        if problem.blocks is None:
            errors[:, rows] = residuals / np.maximum(1 - shrunk @ (design**2).T, 1e-12)[:, :, None]
        else:
            errors[:, rows] = _without_block(design, residuals, shrunk)
    best = np.einsum("sij,sij->s", errors, errors).argmin()
    coefficients = axes @ solutions[best, :-1]
    return coefficients, mean - centre @ coefficients, problem.targets - errors[best] / roots


def _principal_axes(points: Matrix, centre: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unit axes, as columns, and the weighted sums of squares along them, from the smaller Gram matrix."""
    n_rows, width = points.shape
    roots = np.sqrt(weights)
    if width <= n_rows:
        gram = -weights.sum() * np.outer(centre, centre)
        for rows in chunks(n_rows, width):
            scaled = (sp.diags(roots[rows]) @ points[rows]).T
            gram += products(scaled, scaled)
        variances, axes = np.linalg.eigh(gram)
        return axes, np.maximum(variances, 0)
    along_centre = points @ centre
    gram = products(points, points) - along_centre[:, None] - along_centre + centre @ centre
    variances, vectors = np.linalg.eigh(gram * np.outer(roots, roots))
    kept = variances > 1e-9
    mixtures = vectors[:, kept] * roots[:, None] / np.sqrt(variances[kept])
    return points.T @ mixtures - np.outer(centre, mixtures.sum(axis=0)), variances[kept]


def _without_block(design: np.ndarray, residuals: np.ndarray, shrunk: np.ndarray) -> np.ndarray:
    """A block's errors had it been left out, for each strength, by the smaller of two equal systems."""
    n_rows, width = design.shape
    if n_rows <= width:
        return np.linalg.solve(np.eye(n_rows) - (design * shrunk[:, None]) @ design.T, residuals)
    without = np.eye(width) / shrunk[:, None] - design.T @ design
    return residuals + design @ np.linalg.solve(without, design.T @ residuals)


def _by_iteration(points: Matrix, problem: Problem) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean of a few models, each trained without one fold."""
    held_out, coefficients, intercepts = np.empty_like(problem.targets), [], []
    for rows in next(problem.partitions()):
        ridge = Ridge(1.0, solver="sparse_cg", tol=1e-3)
        ridge.fit(points, problem.targets, sample_weight=problem.weights * ~rows)
        coefficients.append(np.atleast_2d(ridge.coef_).T)
        intercepts.append(np.atleast_1d(ridge.intercept_))
        held_out[rows] = points[rows] @ coefficients[-1] + intercepts[-1]
    return np.mean(coefficients, axis=0), np.mean(intercepts, axis=0), held_out
