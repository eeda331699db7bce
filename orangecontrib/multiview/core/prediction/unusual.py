"""Finds rows in which a view is unlike any training row, as after a change of units or a logarithm.

Three figures describe a row: the size of its values, their size in the columns whose size varies least, and
their distance from the means. The target is not used.

The second is for values that are too small. A resting accelerometer gives small values in most columns, as
one in other units does. Only the few columns that measure gravity tell the two apart.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...persistence import Saved
from ..data.matrices import Matrix, chunks, columns_of, dense

#: A fault of a whole view shows in any few of its columns.
MOST_COLUMNS = 200
FEWEST_ROWS = 10
#: The limits lie beyond the most extreme training rows, by so many standard deviations of the figure.
MARGIN = 2.0
#: Few rows show less of what is ordinary. With this many, the margin is twice as wide.
FEW_ROWS = 30
#: Least margins, since the training rows of a wide view agree more closely than new rows do.
LEAST_MARGINS = np.array([0.25, 0.25, 0.2])
#: One cell counts as at most so many times larger or smaller than is usual, as a logarithm.
LARGEST_RATIO = 5
#: A row with few values says little, so it is given this many ordinary ones too.
ORDINARY_CELLS = 2
#: Added to the variance of a column's logarithms, so that a nearly constant one does not decide alone.
LEAST_LOG_VARIANCE = 0.01
LARGEST_VALUE = 1e150  # its square is finite


@dataclass(frozen=True)
class UsualRange(Saved):
    """What is ordinary in one view."""

    columns: np.ndarray
    means: np.ndarray
    spreads: np.ndarray
    log_sizes: np.ndarray  # the mean logarithm of the values other than zero
    steadiness: np.ndarray  # the inverse of those logarithms' variance, scaled to a mean of one
    lowest: np.ndarray  # of the three figures
    highest: np.ndarray

    @classmethod
    def fit(cls, sample: Matrix, columns: np.ndarray, n_groups: int | None) -> Self | None:
        """Describe some numeric columns of the training rows. Return None if they show too little."""
        if len(columns) > MOST_COLUMNS:
            filled = np.ravel((abs(columns_of(sample, columns)) > 0).sum(axis=0))
            shuffled = np.random.default_rng(0).permutation(len(columns))
            columns = np.sort(columns[shuffled[np.argsort(-filled[shuffled], kind="stable")[:MOST_COLUMNS]]])
        cells = _bounded(sample[:, columns])
        cells = cells[~np.isnan(cells).all(axis=1)]
        known = ~np.isnan(cells)
        counts = np.maximum(known.sum(axis=0), 1)
        means = np.where(known, cells, 0).sum(axis=0) / counts
        spreads = np.sqrt((np.where(known, cells - means, 0) ** 2).sum(axis=0) / counts)
        varies = (spreads > 1e-12 * np.abs(means)) & (counts >= FEWEST_ROWS)
        if not varies.any():
            return None
        cells = cells[:, varies]
        logs, filled = _logs(cells)
        log_sizes, endless = logs.sum(axis=0) / filled.sum(axis=0), np.full(len(LEAST_MARGINS), np.inf)
        # The added one keeps a column with only a few values from looking steady.
        variances = ((((logs - log_sizes) * filled) ** 2).sum(axis=0) + 1) / filled.sum(axis=0)
        steadiness = 1 / (variances + LEAST_LOG_VARIANCE)
        steadiness /= steadiness.mean()
        usual = cls(columns[varies], means[varies], spreads[varies], log_sizes, steadiness, -endless, endless)
        figures = usual._figures(cells)
        # A subject's rows are alike, so they show more than one row does, but less than so many others.
        n_rows = np.sqrt(len(cells) * min(len(cells), n_groups or len(cells)))
        margins = np.maximum(MARGIN * figures.std(axis=0), LEAST_MARGINS) * (1 + FEW_ROWS / n_rows)
        lowest = figures.min(axis=0) - margins
        lowest[-1] = -np.inf  # no row is too near the means
        return replace(usual, lowest=lowest, highest=figures.max(axis=0) + margins)

    def excludes(self, cells: Matrix) -> np.ndarray:
        """Return a mask of the rows that lie outside the range."""
        outside = np.zeros(cells.shape[0], dtype=bool)
        for rows in chunks(len(outside), len(self.columns)):
            figures = self._figures(_bounded(cells[rows][:, self.columns]))
            outside[rows] = ((figures < self.lowest) | (figures > self.highest)).any(axis=1)
        return outside & ~np.isnan(dense(cells[:, self.columns])).all(axis=1) if outside.any() else outside

    def _figures(self, cells: np.ndarray) -> np.ndarray:
        logs, filled = _logs(cells)
        ratios = np.clip(logs - self.log_sizes, -LARGEST_RATIO, LARGEST_RATIO) * filled
        with np.errstate(over="ignore"):
            squares = np.arcsinh((cells - self.means) / self.spreads) ** 2
        known = ~np.isnan(cells)
        sizes = ratios.sum(axis=1) / (filled.sum(axis=1) + ORDINARY_CELLS)
        steady_sizes = ratios @ self.steadiness / (filled @ self.steadiness + ORDINARY_CELLS)
        distances = np.sqrt(np.where(known, squares, 0).sum(axis=1) / (known.sum(axis=1) + ORDINARY_CELLS))
        return np.column_stack([sizes, steady_sizes, distances])


def _bounded(cells: Matrix) -> np.ndarray:
    return np.clip(dense(cells), -LARGEST_VALUE, LARGEST_VALUE)


def _logs(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The logarithms of the sizes, and a mask of the cells that have one. The others get zero."""
    sizes = np.abs(cells)
    filled = sizes > 0
    return np.log(np.where(filled, sizes, 1)), filled
