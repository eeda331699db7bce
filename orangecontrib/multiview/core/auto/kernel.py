"""Ridge regression on the similarities to some landmarks, for indicators of classes or for a number."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.spatial.distance import cdist

from ...persistence import Saved
from ..data.matrices import Matrix, chunks, dense, products, squared_lengths
from ..splitters.leave_out import MOST_ROWS_LEFT_OUT
from ..targets import Numbers
from .landmarks import find_landmarks
from .problem import Fits, Fitted, Problem, by_fold, on_rows
from .ridge import FoldSums, held_out_errors, inverse_cholesky, weighted_design, with_penalty

RIDGE = 0.03
EUCLIDEAN_DECAY = 0.7
MOST_LANDMARKS, LANDMARKS_PER_COLUMN, LANDMARKS_PER_ROW = 800, 50, 0.8
#: So few coefficients gain little from more rows than this.
MOST_ROWS = 100_000
#: City-block distances cannot use BLAS.
MOST_CITY_BLOCK_CELLS = 300_000


@dataclass(frozen=True)
class Kernel(Saved):
    """exp(-distance) to each of some reference points."""

    references: Matrix
    city_block_decay: float | None  # None for Euclidean distances
    steps: np.ndarray | None = None  # if given, the references are whole numbers of each column's step

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("references", "city_block_decay", "steps")}

    def __call__(self, points: Matrix) -> np.ndarray:
        if self.city_block_decay is not None:
            similarities = cdist(points, self.landmarks, "cityblock")
            similarities *= -self.city_block_decay
            return np.exp(similarities, out=similarities)
        return self._of_products(products(points, self.references, self.steps), squared_lengths(points))

    def _of_products(self, table: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        table *= -2
        table += lengths[:, None]
        table += self._lengths + 1e-6  # the root would magnify rounding at 0
        return _decayed(table)

    def quickly(self, points: Matrix) -> np.ndarray:
        """Return the similarities in single precision, which is enough for training."""
        if self.city_block_decay is not None or sp.issparse(points) or points.shape[1] > MOST_LANDMARKS:
            return self(points)
        padded = np.column_stack([points, squared_lengths(points), np.ones(len(points))]).astype(np.float32)
        squares = padded @ self._padded
        return _decayed(np.abs(squares, out=squares))

    @property
    def landmarks(self) -> Matrix:
        """The reference points, in the coordinates of the points."""
        return self.references if self.steps is None else self.references * self.steps.astype(float)

    def among_landmarks(self) -> np.ndarray:
        """Return the landmarks' similarities to each other."""
        if self.steps is None or self.city_block_decay is not None:
            return self(self.landmarks)
        table = products(self.references, self.references, self.steps.astype(float) ** 2)
        return self._of_products(table, self._lengths)

    @cached_property
    def _lengths(self) -> np.ndarray:
        if self.steps is None:
            return squared_lengths(self.references)
        steps, stretches = self.steps.astype(float), chunks(*self.references.shape)
        return np.concatenate([squared_lengths(self.references[rows] * steps) for rows in stretches])

    @cached_property
    def _padded(self) -> np.ndarray:
        """Its product with a point, followed by its squared length and 1, is the squared distances."""
        rows = [-2 * dense(self.landmarks).T, np.ones(len(self._lengths)), self._lengths + 1e-6]
        return np.vstack(rows).astype(np.float32)


def _decayed(squared_distances: np.ndarray) -> np.ndarray:
    distances = np.sqrt(squared_distances, out=squared_distances)
    distances *= -EUCLIDEAN_DECAY
    return np.exp(distances, out=distances)


@dataclass(frozen=True)
class KernelScorer(Saved):
    """A coefficient for each reference point and output."""

    kernel: Kernel
    coefficients: np.ndarray
    intercepts: np.ndarray

    def __call__(self, points: Matrix) -> np.ndarray:
        return self._scores(self.kernel, points)

    def quickly(self, points: Matrix) -> np.ndarray:
        """Return the scores in single precision."""
        return self._scores(self.kernel.quickly, points)

    def _scores(self, similarities_of: Callable[[Matrix], np.ndarray], points: Matrix) -> np.ndarray:
        parts = []
        for rows in chunks(points.shape[0], len(self.coefficients)):
            similarities = similarities_of(points[rows])
            parts.append(similarities @ self.coefficients.astype(similarities.dtype, copy=False))
        return np.vstack(parts)[None] + self.intercepts


def fit_kernel_ridge(points: Matrix, problem: Problem) -> Fits:
    """On long data, yield fits on ever more rows."""
    n_rows, width = points.shape
    n_landmarks = min(MOST_LANDMARKS, LANDMARKS_PER_COLUMN * (width + 1), int(LANDMARKS_PER_ROW * n_rows))
    references, steps = find_landmarks(points, max(1, n_landmarks), problem.seed)
    kernel = Kernel(references, None, steps)
    is_small = n_rows * width <= MOST_CITY_BLOCK_CELLS
    if isinstance(problem.data.target, Numbers) and is_small and not sp.issparse(points):
        # City-block distances favour sums of single columns' effects, which suits most numeric targets.
        decay = 1 / (
            cdist(points[:: 1 + n_rows // 50], points[:: 1 + n_rows // 200], "cityblock").mean() or 1
        )
        kernel = Kernel(references, decay, steps)
    penalty = RIDGE * kernel.among_landmarks()
    if n_rows <= MOST_ROWS_LEFT_OUT:
        yield _leaving_blocks_out(kernel, penalty, points, problem)
        return
    for size in dict.fromkeys(min(size, MOST_ROWS) for size in problem.sizes):
        sums = FoldSums(lambda rows: kernel.quickly(points[rows]), size, problem)
        *partial, whole = (KernelScorer(kernel, *solution) for solution in sums.solve(penalty))
        yield Fitted(whole, by_fold(problem.folds, [on_rows(each.quickly, points) for each in partial]))


def _leaving_blocks_out(kernel: Kernel, penalty: np.ndarray, points: Matrix, problem: Problem) -> Fitted:
    similarities = np.vstack([kernel.quickly(points[rows]) for rows in chunks(points.shape[0], len(penalty))])
    centre, roots = similarities.mean(axis=0), np.sqrt(problem.weights)[:, None]
    design = weighted_design(similarities, centre, roots)
    root = with_penalty(inverse_cholesky, design.T @ design, penalty, design.dtype)  # inverse: root.T @ root
    whitened = design @ root.T.astype(design.dtype)
    (solution,), (errors,) = held_out_errors(whitened, np.ones((1, len(root))), problem)
    solution = root.T @ solution
    scorer = KernelScorer(kernel, solution[:-1], solution[-1] + problem.prior - centre @ solution[:-1])
    return Fitted.of(scorer, (problem.targets - errors / roots)[None])
