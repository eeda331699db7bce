"""Raw columns as points in a space where distances mean something.

Each view gets the same total variance, whatever its width and units. The target is never looked at.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from ...persistence import Saved
from ..data.dataset import Dataset, Features
from ..data.encoding import Completion
from ..data.matrices import Matrix

#: A view of this many numeric columns, filled no more than this, is taken for counts such as words.
FEWEST_COUNT_COLUMNS, DENSEST_COUNTS = 50, 0.2
#: A category's indicator keeps its own spread, so a rare category is no outlier.
INDICATOR_GAIN = 1.2
#: Values within about this many mean deviations of the median are left as they are.
UNCOMPRESSED_WIDTH = 1.5
FARTHEST_COMPRESSED, FARTHEST_PLAIN = 6, 1000
ROWS_FOR_MEDIANS = 5000


@dataclass(frozen=True)
class _Counts(Saved):
    """Logarithms, inverse document frequency and unit rows. Standardising would blow up rare words."""

    unit: float
    rarity: np.ndarray

    @classmethod
    def fit(cls, cells: Matrix) -> Self:
        cells = _without_zeros(cells)
        rows_with = np.bincount(cells.indices, minlength=cells.shape[1])
        # A word that training never saw counts as rare, as it does in a row that is left out.
        rarity = 1 + np.log((1 + cells.shape[0]) / (1 + np.maximum(rows_with, 1)))
        return cls(float(np.median(np.abs(cells.data))) / 3 if cells.nnz else 1, rarity)

    def __call__(self, cells: Matrix) -> Matrix:
        cells = _without_zeros(cells)
        sizes = np.logaddexp(0, np.log(np.abs(cells.data)) - np.log(self.unit))  # log1p, without overflow
        cells.data = np.sign(cells.data) * sizes * self.rarity[cells.indices]
        lengths = np.sqrt(np.asarray(cells.multiply(cells).sum(axis=1)).ravel())
        cells.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(cells.indptr))
        return cells


def _without_zeros(cells: Matrix) -> Matrix:
    cells = sp.csr_matrix(cells, copy=True)
    cells.sum_duplicates()
    cells.eliminate_zeros()
    return cells


@dataclass(frozen=True)
class _Standard(Saved):
    """Standardised columns. Long tails may be compressed first, so that outliers do not rule distances."""

    indicator_gains: np.ndarray  # zero for a numeric column
    compress: bool
    sizes: np.ndarray
    medians: np.ndarray
    deviations: np.ndarray
    means: np.ndarray | float = 0.0
    gains: np.ndarray | float = 1.0
    norm: float = 1.0

    @classmethod
    def fit(cls, cells: Matrix, indicator_gains: np.ndarray, compress: bool) -> Self:
        cells = cells.toarray() if sp.issparse(cells) else cells
        sizes = np.maximum(cells.max(axis=0), -cells.min(axis=0))  # dividing by these, nothing overflows
        sizes[sizes == 0] = 1
        sample = cells[:: 1 + len(cells) // ROWS_FOR_MEDIANS] / sizes
        medians = np.median(sample, axis=0)
        deviations = np.abs(sample - medians).mean(axis=0) * UNCOMPRESSED_WIDTH
        deviations[deviations < 1e-14] = 1
        deviations[indicator_gains > 0] = 1
        shaped = cls(indicator_gains, compress, sizes, medians, deviations)._shaped(cells)
        means = shaped.mean(axis=0)
        shaped -= means
        spreads = np.sqrt(np.einsum("ij,ij->j", shaped, shaped) / len(shaped))
        gains = (spreads > 1e-9) / np.maximum(spreads, 1e-9)
        gains = np.where(indicator_gains > 0, indicator_gains * (spreads > 0), gains)
        norm = float(np.linalg.norm(gains * spreads))
        return cls(
            indicator_gains, compress, sizes, medians, deviations, means, gains, norm if norm > 1e-9 else 1
        )

    def _shaped(self, cells: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            points = np.divide(cells, self.sizes, order="C")
        np.clip(points, -1e100, 1e100, out=points)
        points -= self.medians
        points /= self.deviations
        if self.compress:
            numeric = self.indicator_gains == 0
            np.arcsinh(points, out=points, where=True if numeric.all() else numeric)
        return points

    def __call__(self, cells: Matrix) -> np.ndarray:
        points = self._shaped(cells.toarray() if sp.issparse(cells) else cells)
        points -= self.means
        points *= self.gains
        farthest = FARTHEST_COMPRESSED if self.compress else FARTHEST_PLAIN
        np.clip(points, -farthest, farthest, out=points)
        points /= self.norm
        return points


@dataclass(frozen=True)
class Embedding(Saved):
    """For each view: its columns, their completion, and their scaling."""

    views: tuple[tuple[Sequence[int], Completion, _Counts | _Standard], ...]

    @classmethod
    def fit(cls, data: Dataset, views: Sequence[Sequence[int]], compress: bool) -> Self:
        """Learn from the features of `data`. `views` are positions of its columns."""
        fitted = []
        for columns in views:
            view = data.select(columns)
            completion = Completion.fit(view)
            cells = completion(view.features)
            levels = np.array(view.features.levels)[completion.sources]
            # Two categories share one indicator, which must go as far as two would.
            gains = INDICATOR_GAIN * np.where(levels == 2, np.sqrt(2), levels > 0)
            counts = len(completion.numeric) >= FEWEST_COUNT_COLUMNS and _density(cells) <= DENSEST_COUNTS
            scaling = _Counts.fit(cells) if counts else _Standard.fit(cells, gains, compress)
            fitted.append((columns, completion, scaling))
        return cls(tuple(fitted))

    def __call__(self, features: Features) -> Matrix:
        """The points, of mean squared length one. They are sparse if a view holds counts."""
        parts = [scaling(completion(features.select(columns))) for columns, completion, scaling in self.views]
        if len(parts) == 1:
            return parts[0]
        points = sp.hstack(parts, format="csr") if any(map(sp.issparse, parts)) else np.hstack(parts)
        points /= np.sqrt(len(parts))
        return points


def _density(cells: Matrix) -> float:
    return np.count_nonzero(cells.data if sp.issparse(cells) else cells) / (cells.shape[0] * cells.shape[1])
