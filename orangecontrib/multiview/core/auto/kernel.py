"""Kernel ridge regression, on indicators of the classes or on the target itself."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.linalg import cho_solve
from scipy.spatial.distance import cdist

from ...persistence import Saved
from ..data.matrices import Matrix
from ..targets import Numbers
from .discriminant import with_discriminant
from .problem import Fitted, Problem, chunks, products

RIDGE = 0.03
EUCLIDEAN_DECAY = 0.7
#: Beyond this many rows, similarities to some landmark rows stand in for the whole kernel.
MOST_EXACT_ROWS, LANDMARKS, LANDMARKS_PER_COLUMN = 1500, 800, 50
#: So few coefficients gain little from more rows than this in each fold.
MOST_ROWS_PER_FOLD = 10_000
#: City-block distances cannot use BLAS.
MOST_CITY_BLOCK_CELLS = 300_000


@dataclass(frozen=True)
class Kernel(Saved):
    """exp(-distance) to each of some reference points."""

    references: Matrix
    city_block_decay: float | None  # None for Euclidean distances

    def __call__(self, points: Matrix) -> np.ndarray:
        if self.city_block_decay is not None:
            similarities = cdist(points, self.references, "cityblock")
            similarities *= -self.city_block_decay
        else:
            similarities = products(points, self.references)
            similarities *= -2
            similarities += _squared_lengths(points)[:, None]
            similarities += _squared_lengths(self.references) + 1e-6  # the root would magnify rounding at 0
            np.sqrt(similarities, out=similarities)
            similarities *= -EUCLIDEAN_DECAY
        return np.exp(similarities, out=similarities)


def _squared_lengths(points: Matrix) -> np.ndarray:
    if sp.issparse(points):
        return np.asarray(points.multiply(points).sum(axis=1)).ravel()
    return np.einsum("ij,ij->i", points, points)


@dataclass(frozen=True)
class KernelScorer(Saved):
    """A coefficient for each reference point and output."""

    kernel: Kernel
    coefficients: np.ndarray
    intercepts: np.ndarray

    def __call__(self, points: Matrix) -> np.ndarray:
        stretches = chunks(points.shape[0], len(self.coefficients))
        return (
            np.vstack([self.kernel(points[rows]) @ self.coefficients for rows in stretches])[None]
            + self.intercepts
        )


def fit_kernel_ridge(points: Matrix, problem: Problem) -> Fitted:
    """Exact for up to `MOST_EXACT_ROWS` rows, and linear in the rows beyond."""
    n_rows, width = points.shape
    n_landmarks = min(LANDMARKS, LANDMARKS_PER_COLUMN * (width + 1))
    exact = n_rows <= min(MOST_EXACT_ROWS, 4 * n_landmarks)
    references = (
        points if exact else points[np.random.default_rng(problem.seed).permutation(n_rows)[:n_landmarks]]
    )
    decay = None
    if (
        isinstance(problem.data.target, Numbers)
        and n_rows * width <= MOST_CITY_BLOCK_CELLS
        and not sp.issparse(points)
    ):
        # City-block distances favour sums of single columns' effects, which suits most numeric targets.
        decay = 1 / (cdist(references[:100], references, "cityblock").mean() or 1)
    solve = _fit_exactly if exact else _fit_on_landmarks
    return with_discriminant(solve(Kernel(references, decay), points, problem), problem)


def _fit_exactly(kernel: Kernel, points: Matrix, problem: Problem) -> Fitted:
    """The inverse of the kernel matrix gives the model, and its diagonal blocks give the held-out errors."""
    system = kernel(points)
    system[np.diag_indices_from(system)] += RIDGE / problem.weights
    root = _inverse_cholesky(system)  # the inverse is root.T @ root
    # A free intercept projects the constant out of it.
    constant = root.sum(axis=1)
    intercepts = constant @ root @ problem.targets / (constant @ constant)
    root -= np.outer(constant, constant @ root / (constant @ constant))
    coefficients = root.T @ (root @ problem.targets)
    if problem.blocks is None:
        errors = coefficients / np.einsum("ij,ij->j", root, root)[:, None]
    else:
        errors = np.empty_like(coefficients)
        for rows in problem.rows_by_block:
            part = root[:, rows]
            errors[rows] = np.linalg.solve(part.T @ part, coefficients[rows])
    return KernelScorer(kernel, coefficients, intercepts), (problem.targets - errors)[None]


def _inverse_cholesky(matrix: np.ndarray) -> np.ndarray:
    """Invert the Cholesky factor in place, by halves: unlike SciPy's LAPACK, products release the GIL."""
    half = len(matrix) // 2
    if half < 32:
        matrix[:] = np.linalg.inv(np.linalg.cholesky(matrix))
        return matrix
    top = _inverse_cholesky(matrix[:half, :half])
    corner = matrix[half:, :half] @ top.T
    matrix[half:, half:] -= corner @ corner.T
    bottom = _inverse_cholesky(matrix[half:, half:])
    matrix[half:, :half] = -bottom @ (corner @ top)
    matrix[:half, half:] = 0
    return matrix


def _fit_on_landmarks(kernel: Kernel, points: Matrix, problem: Problem) -> Fitted:
    """Sums over each fold give the model without that fold, by subtraction."""
    size, mean = kernel.references.shape[0], problem.data.prior
    folds = [np.flatnonzero(held_out) for held_out in next(problem.partitions())]
    grams = np.zeros((len(folds), size + 1, size + 1))
    moments = np.zeros((len(folds), size + 1, len(mean)))
    for fold, rows in enumerate(folds):
        sample = rows[:: 1 + (len(rows) - 1) // MOST_ROWS_PER_FOLD]
        for stretch in chunks(len(sample), size):
            some = sample[stretch]
            roots = np.sqrt(problem.weights[some])[:, None]
            design = np.hstack([kernel(points[some]) * roots, roots])
            grams[fold] += design.T @ design
            moments[fold] += design.T @ ((problem.targets[some] - mean) * roots)
    system, moment = grams.sum(axis=0), moments.sum(axis=0)
    system[:size, :size] += RIDGE * kernel(kernel.references) + 1e-10 * system[-1, -1] * np.eye(size)

    def scorer(system: np.ndarray, moment: np.ndarray) -> KernelScorer:
        solution = cho_solve((np.linalg.cholesky(system).T, False), moment, check_finite=False)
        return KernelScorer(kernel, solution[:size], solution[size] + mean)

    held_out = np.empty((1, *problem.targets.shape))
    for fold, rows in enumerate(folds):
        held_out[:, rows] = scorer(system - grams[fold], moment - moments[fold])(points[rows])
    return scorer(system, moment), held_out
