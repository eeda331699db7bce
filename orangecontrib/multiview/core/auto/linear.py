"""Ridge regression, with its strength chosen by held-out error."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from ...persistence import Saved
from ..data.matrices import Matrix, dense, products
from ..parallel.cancelling import checkpoint
from ..splitters.leave_out import MOST_ROWS_LEFT_OUT
from .problem import Fits, Fitted, Problem, by_fold, on_rows
from .ridge import FoldSums, held_out_errors

RIDGES = np.array([0.003, 0.03, 0.3, 3, 30])
#: Where both rows and columns are more, a decomposition is slower than iterating.
LARGEST_DECOMPOSITION = 1000
MOST_ITERATIONS, TOLERANCE = 30, 1e-2


@dataclass(frozen=True)
class LinearScorer(Saved):
    """A coefficient for each column and output."""

    coefficients: np.ndarray
    intercepts: np.ndarray

    def __call__(self, points: Matrix) -> np.ndarray:
        return (products(points, self.coefficients.T) + self.intercepts)[None]


def fit_linear_ridge(points: Matrix, problem: Problem) -> Fits:
    """On long data, yield fits on ever more rows."""
    n_rows, width = points.shape
    if min(n_rows, width) <= LARGEST_DECOMPOSITION and n_rows <= MOST_ROWS_LEFT_OUT:
        yield _by_decomposition(points, problem)
        return
    for size in problem.sizes:
        path: Iterator[list[LinearScorer]]
        if width <= LARGEST_DECOMPOSITION and not sp.issparse(points):
            sums = FoldSums(lambda some: points[some].astype(float), size, problem)
            path = ([LinearScorer(*each) for each in sums.solve(r * np.eye(width))] for r in RIDGES[::-1])
        else:
            rows, weights = problem.sample(size)
            path = _by_iteration(points if len(rows) == n_rows else points[rows], rows, weights, problem)
        best, least = None, np.inf
        for *partial, whole in path:  # from the strongest ridge, for as long as the error falls
            fitted = Fitted(whole, by_fold(problem.folds, [on_rows(each, points) for each in partial]))
            if (error := problem.squared_error(fitted)) >= least:
                break
            best, least = fitted, error
        assert best is not None
        yield best


def _by_decomposition(points: Matrix, problem: Problem) -> Fitted:
    """One eigendecomposition, of the smaller Gram matrix, gives exact held-out errors for every strength."""
    n_rows, width = points.shape
    shares, roots = problem.weights / n_rows, np.sqrt(problem.weights)[:, None]
    centre = products(points.T, shares[None])[:, 0]
    if width <= n_rows:
        centred = (dense(points) - centre) * roots
        variances, axes = np.linalg.eigh(centred.T @ centred)
        variances, design = np.maximum(variances, 0), centred @ axes
    else:
        gram = products(points, points)
        along_centre = gram @ shares
        gram += shares @ along_centre - along_centre[:, None] - along_centre
        variances, vectors = np.linalg.eigh(gram * roots * roots.T)
        variances, vectors = variances[variances > 1e-9], vectors[:, variances > 1e-9]
        design, axes = vectors * np.sqrt(variances), vectors * roots / np.sqrt(variances)
    # In these coordinates the ridge is diagonal. The last one is the intercept's, which is not shrunk.
    shrunk = np.column_stack([1 / (variances + RIDGES[:, None]), np.full(len(RIDGES), 1 / n_rows)])
    solutions, errors = held_out_errors(np.hstack([design, roots]), shrunk, problem)
    best = np.einsum("sij,sij->s", errors, errors).argmin()
    coefficients = axes @ solutions[best, :-1]
    if width > n_rows:  # so far they are those of the centred rows
        coefficients = products(points.T, coefficients.T) - np.outer(centre, coefficients.sum(axis=0))
    coefficients = coefficients.astype(np.float32)
    scorer = LinearScorer(coefficients, problem.prior - centre @ coefficients)
    return Fitted.of(scorer, (problem.targets - errors[best] / roots)[None])


def _by_iteration(
    points: Matrix, rows: np.ndarray, weights: np.ndarray, problem: Problem
) -> Iterator[list[LinearScorer]]:
    """For ever weaker ridges, the models without each fold and then their mean, by conjugate gradients."""
    n_folds, targets = problem.folds.max() + 1, problem.targets[rows]
    coefficients = np.zeros((n_folds, points.shape[1], targets.shape[1]), np.float32)
    for ridge in RIDGES[::-1].tolist():
        scorers = []
        for fold, solution in enumerate(coefficients):
            own = (weights * (problem.folds[rows] != fold)).astype(np.float32)
            _improve(solution, points, targets.astype(np.float32), own, ridge)
            scorers.append(LinearScorer(solution.copy(), own @ (targets - points @ solution) / own.sum()))
        intercepts = np.mean([scorer.intercepts for scorer in scorers], axis=0)
        yield [*scorers, LinearScorer(coefficients.mean(axis=0), intercepts)]


def _improve(
    solution: np.ndarray, points: Matrix, targets: np.ndarray, weights: np.ndarray, ridge: float
) -> None:
    """Move `solution` to that of a ridge with an intercept, in place."""

    def pulled_back(values: np.ndarray) -> np.ndarray:
        return points.T @ ((values - weights @ values / weights.sum()) * weights[:, None])

    residual = pulled_back(targets - points @ solution) - ridge * solution
    direction, size = residual.copy(), np.einsum("ij,ij->j", residual, residual)
    enough = TOLERANCE**2 * size.sum()
    for _ in range(MOST_ITERATIONS):
        checkpoint()
        if size.sum() <= enough:
            return
        moved = pulled_back(points @ direction) + ridge * direction
        step = size / np.maximum(np.einsum("ij,ij->j", direction, moved), 1e-30)
        solution += step * direction
        residual -= step * moved
        former, size = size, np.einsum("ij,ij->j", residual, residual)
        direction = residual + size / np.maximum(former, 1e-30) * direction
