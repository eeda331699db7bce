"""The columns as the ridge Cox model takes them. Wide and narrow views get the same total variance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from ...persistence import Saved
from ..data.dataset import Dataset, Features
from ..data.encoding import Completion
from ..data.matrices import Matrix

#: Values within about this many mean deviations of the centre are left as they are.
UNCOMPRESSED_WIDTH = 2.5
#: No compressed value is further out than this, so one stray cell cannot decide a risk.
FARTHEST = 4
#: All indicators are taken to have this spread, so that a rare category is no outlier.
INDICATOR_SPREAD = 0.6
#: A numeric column that is filled no more than this is scaled like an indicator, and stays sparse.
DENSEST_SPARSE = 0.1
ROWS_FOR_MEDIANS = 1000


@dataclass(frozen=True)
class ViewScaling(Saved):
    """Completes one view's columns, compresses their long tails, and standardises them."""

    columns: Sequence[int]
    completion: Completion
    centres: np.ndarray
    widths: np.ndarray
    gains: np.ndarray

    @classmethod
    def fit(cls, data: Dataset, columns: Sequence[int]) -> tuple[Self, Matrix]:
        """Return the scaling of some columns, and their scaled cells."""
        view, shares = data.select(columns), data.unit_weights / len(data)
        completion = Completion.fit(view)
        cells = completion(view.features)
        is_indicator = np.array(view.features.levels)[completion.sources] > 0
        filled = shares @ (cells != 0)
        is_rare = (filled <= DENSEST_SPARSE) | is_indicator
        centres = np.zeros(cells.shape[1])
        if len(common := np.flatnonzero(~is_rare)):
            sample = cells[:: 1 + len(data) // ROWS_FOR_MEDIANS][:, common]
            centres[common] = np.median(sample.toarray() if sp.issparse(sample) else sample, axis=0)
        cells = _centred(cells, centres)
        widths = UNCOMPRESSED_WIDTH * (shares @ abs(cells)) / np.where(is_rare & (filled > 0), filled, 1)
        widths[widths <= 1e-13 * abs(centres)] = np.inf  # a constant column
        points = _compressed(cells, widths)
        squares = shares @ (points.multiply(points) if sp.issparse(points) else points**2)
        spreads = np.sqrt(np.maximum(squares - (shares @ points) ** 2, 0))
        units = np.where(is_rare, INDICATOR_SPREAD * np.arcsinh(1 / UNCOMPRESSED_WIDTH), spreads)
        gains = (spreads > 1e-6) / np.maximum(units, 1e-6)
        gains /= np.linalg.norm(gains * spreads) or 1
        return cls(columns, completion, centres, widths, gains), _times(points, gains)

    def __call__(self, features: Features) -> Matrix:
        cells = _centred(self.completion(features.select(self.columns)), self.centres)
        return _times(_compressed(cells, self.widths), self.gains)


def _centred(cells: Matrix, centres: np.ndarray) -> Matrix:
    """A copy. In a sparse matrix, it fills only the columns that are mostly filled already."""
    if not sp.issparse(cells):
        return cells - centres
    return sp.csr_matrix(cells - sp.csr_matrix(np.ones((cells.shape[0], 1))) @ sp.csr_matrix(centres))


def _compressed(cells: Matrix, widths: np.ndarray) -> Matrix:
    values, widths = (cells.data, widths[cells.indices]) if sp.issparse(cells) else (cells, widths)
    with np.errstate(over="ignore"):
        values /= widths
    np.clip(np.arcsinh(values, out=values), -FARTHEST, FARTHEST, out=values)
    return cells


def _times(cells: Matrix, gains: np.ndarray) -> Matrix:
    values, gains = (cells.data, gains[cells.indices]) if sp.issparse(cells) else (cells, gains)
    values *= gains
    return cells
