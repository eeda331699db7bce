"""Groups of correlated columns, for data that has no natural views. The target is never looked at."""

import numpy as np

from ..data.matrices import Matrix, dense

MOST_ROWS = 500
STARTS, STEPS = 5, 20


def correlated_groups(cells: Matrix, n_groups: int) -> np.ndarray:
    """Each column's group. It is k-means on the columns, in which a negative correlation also counts."""
    generator = np.random.default_rng(0)
    sample = cells[np.sort(generator.permutation(cells.shape[0])[:MOST_ROWS])]
    sample = np.ma.masked_invalid(dense(sample))
    columns = _unit((sample - sample.mean(axis=0)).filled(0).T).astype(np.float32)
    return max((_cluster(columns, n_groups, generator) for _ in range(STARTS)), key=lambda found: found[0])[1]


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)


def _cluster(columns: np.ndarray, n_groups: int, generator: np.random.Generator) -> tuple[float, np.ndarray]:
    """The sum of squared correlations with the groups' centres, and the groups."""
    unexplained = (columns**2).sum(axis=1).astype(float)
    centres = np.empty((n_groups, columns.shape[1]), dtype=columns.dtype)
    for centre in centres:  # each starts from a column that the earlier ones explain badly
        odds = np.maximum(unexplained, 1e-12) ** 2
        centre[:] = columns[generator.choice(len(columns), p=odds / odds.sum())]
        unexplained = np.minimum(unexplained, 1 - (columns @ centre) ** 2)
    for _ in range(STEPS):
        correlations = columns @ centres.T
        groups = np.abs(correlations).argmax(axis=1)
        own = np.where(groups[:, None] == np.arange(n_groups), correlations, 0)
        centres = _unit(own.T @ columns)
    return float((own**2).sum()), groups
