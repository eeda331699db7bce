"""The algebra that the linear and the kernel ridge share: held-out errors without refitting."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

import numpy as np
from scipy.linalg import cho_solve

from ..data.matrices import chunks
from ..parallel.cancelling import checkpoint
from .problem import Problem

T = TypeVar("T")
#: Rounding errors mostly cancel, and the first margin is enough. Over many equal rows they add up.
ROUNDING_MARGINS = (1, 32, 4096)


def held_out_errors(design: np.ndarray, shrunk: np.ndarray, problem: Problem) -> tuple[np.ndarray, ...]:
    """Solve ridges that are diagonal in the coordinates of `design`, one for each row of `shrunk`.

    The rows of `design` are already multiplied by the roots of their weights. Returns the solutions for the
    centred targets, and each row's weighted errors had its block been left out.
    """
    targets = (problem.targets - problem.prior) * np.sqrt(problem.weights)[:, None]
    solutions = shrunk[:, :, None] * (design.T @ targets.astype(design.dtype))
    errors = targets - design @ solutions.astype(design.dtype)
    if problem.blocks is None:
        errors /= np.maximum(1 - shrunk.astype(design.dtype) @ (design**2).T, 1e-12)[:, :, None]
    else:
        for rows in problem.rows_by_block:
            checkpoint()
            errors[:, rows] = _without_block(design[rows].astype(float), errors[:, rows], shrunk)
    return solutions, errors


def _without_block(design: np.ndarray, residuals: np.ndarray, shrunk: np.ndarray) -> np.ndarray:
    """A block's errors had it been left out, for each strength, by the smaller of two equal systems."""
    n_rows, width = design.shape
    if n_rows <= width:
        return np.linalg.solve(np.eye(n_rows) - (design * shrunk[:, None]) @ design.T, residuals)
    without = np.eye(width) / shrunk[:, None] - design.T @ design
    return residuals + design @ np.linalg.solve(without, design.T @ residuals)


class FoldSums:
    """The normal equations of each fold. Subtracting a fold's from their sum leaves that fold out."""

    def __init__(self, design_of: Callable[[np.ndarray], np.ndarray], size: int, problem: Problem) -> None:
        """Sum over about `size` rows. `design_of` gives some rows' design, to which an intercept is added."""
        rows, weights = problem.sample(size)
        self.prior, self.centre = problem.prior, design_of(rows[:: 1 + len(rows) // 200]).mean(axis=0)
        width = len(self.centre) + 1
        self.grams = np.zeros((problem.folds.max() + 1, width, width))
        self.moments = np.zeros((len(self.grams), width, len(self.prior)))
        for fold, (gram, moment) in enumerate(zip(self.grams, self.moments, strict=True)):
            own = np.flatnonzero(problem.folds[rows] == fold)
            for stretch in chunks(len(own), width, 2**21):
                some, roots = rows[own[stretch]], np.sqrt(weights[own[stretch]])[:, None]
                design = weighted_design(design_of(some), self.centre, roots)
                gram += design.T @ design
                moment += design.T @ ((problem.targets[some] - self.prior) * roots).astype(design.dtype)

    def solve(self, penalty: np.ndarray) -> Sequence[tuple[np.ndarray, np.ndarray]]:
        """Return the coefficients and intercepts without each fold, and last those with all."""
        return with_penalty(self._solve, self.grams.sum(axis=0), penalty, self.centre.dtype)

    def _solve(self, system: np.ndarray) -> Sequence[tuple[np.ndarray, np.ndarray]]:
        moment = self.moments.sum(axis=0)
        solutions = []
        for gram, own in [*zip(self.grams, self.moments, strict=True), (0, 0)]:
            checkpoint()
            factor = np.linalg.cholesky(system - gram).T
            solution = cho_solve((factor, False), moment - own, check_finite=False)
            solutions.append((solution[:-1], solution[-1] + self.prior - self.centre @ solution[:-1]))
        return solutions


def weighted_design(columns: np.ndarray, centre: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """Return the centred columns and a column of ones, each row multiplied by the root of its weight."""
    design = np.ones((len(columns), len(centre) + 1), columns.dtype)
    np.subtract(columns, centre, out=design[:, :-1])
    design *= roots.astype(design.dtype)
    return design


def with_penalty(
    solve: Callable[[np.ndarray], T], gram: np.ndarray, penalty: np.ndarray, precision: np.dtype
) -> T:
    """Call `solve` on the penalised system, made positive definite despite rounding at `precision`."""
    rounding = max(np.finfo(precision).eps, 1e-13) * np.trace(gram[:-1, :-1])
    *smaller, largest = ROUNDING_MARGINS
    for margin in smaller:
        with suppress(np.linalg.LinAlgError):
            return solve(_penalised(gram, penalty, margin * rounding))
    return solve(_penalised(gram, penalty, largest * rounding))


def _penalised(gram: np.ndarray, penalty: np.ndarray, jitter: float) -> np.ndarray:
    system, places = gram.astype(float), np.arange(len(penalty))
    system[places, places] += jitter + 1e-9
    system[:-1, :-1] += penalty
    system[-1, -1] += 1e-9
    return system


def inverse_cholesky(matrix: np.ndarray) -> np.ndarray:
    """Invert the Cholesky factor in place, by halves: unlike SciPy's LAPACK, products release the GIL."""
    half = len(matrix) // 2
    if half < 32:
        matrix[:] = np.linalg.inv(np.linalg.cholesky(matrix))
        return matrix
    top = inverse_cholesky(matrix[:half, :half])
    corner = matrix[half:, :half] @ top.T
    matrix[half:, half:] -= corner @ corner.T
    bottom = inverse_cholesky(matrix[half:, half:])
    matrix[half:, :half] = -bottom @ (corner @ top)
    matrix[:half, half:] = 0
    return matrix
