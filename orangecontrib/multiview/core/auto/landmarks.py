"""The kernel's reference points. A saved model holds them, so each is a blend of several rows."""

import numpy as np
import scipy.sparse as sp

from ..data.matrices import Matrix, chunks, products, squared_lengths

ROWS_PER_LANDMARK = 4
#: The rows' weights in a blend differ by up to this factor. They are random, and are not kept.
UNEVENNESS = 2
#: Averages crowd around the centre, so they are moved out again by this share of their distance from it.
SPREAD = 0.5
MOST_NEIGHBOURS_SEARCHED = 2000


def find_landmarks(points: Matrix, count: int, seed: int) -> tuple[Matrix, np.ndarray | None]:
    """Return averages of a random row and its nearest neighbours, and each column's step.

    Dense landmarks are rounded to one byte, a whole number of steps. Sparse ones have no steps.
    """
    generator = np.random.default_rng(seed)
    if points.shape[0] > MOST_NEIGHBOURS_SEARCHED:
        points = points[generator.choice(points.shape[0], MOST_NEIGHBOURS_SEARCHED, replace=False)]
    n_rows, width = points.shape
    blended = _neighbours(points, generator.permutation(n_rows)[:count])
    weights = generator.uniform(1, UNEVENNESS, blended.shape).astype(np.float32)
    weights /= weights.sum(axis=1, keepdims=True)
    starts = np.arange(count + 1) * blended.shape[1]
    mixing = sp.csr_matrix((weights.ravel(), blended.ravel(), starts), (count, n_rows))
    if sp.issparse(points):
        # A value that only one of the rows has, such as a rare word, would show through the average.
        sharing = (mixing != 0).astype(np.int8) @ (points != 0).astype(np.int8)
        return (mixing @ points).multiply(sharing > 1).tocsr(), None
    references, steps = np.empty((count, width), np.int8), np.empty(width, np.float32)
    for columns in chunks(width, n_rows):
        averages = mixing @ points[:, columns]
        averages += SPREAD * (averages - averages.mean(axis=0))
        steps[columns] = np.maximum(np.abs(averages).max(axis=0) / 127, 1e-30)
        references[:, columns] = np.rint(averages / steps[columns])
    return references, steps


def _neighbours(points: Matrix, rows: np.ndarray) -> np.ndarray:
    """The nearest rows to each of `rows`, itself included."""
    is_narrow = not sp.issparse(points) and points.shape[1] < points.shape[0]
    distances = points[rows] @ points.T if is_narrow else products(points, points)[rows]
    distances *= -2
    distances += squared_lengths(points).astype(distances.dtype)
    nearest = np.empty((len(rows), min(ROWS_PER_LANDMARK, points.shape[0])), dtype=np.intp)
    for column in nearest.T:
        column[:] = distances.argmin(axis=1)
        distances[np.arange(len(rows)), column] = np.inf
    return nearest
