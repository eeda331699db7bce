"""Raw columns as points in a space where distances mean something.

Each view gets the same total variance, whatever its width and units. The target is never looked at.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from ...persistence import Saved
from ..data.dataset import Dataset, Features
from ..data.encoding import common_categories
from ..data.matrices import Matrix, chunks, columns_of, dense, dense_columns, sparse
from .scaling import Scaling, _Counts, find_mostly_zero

#: A view with this many mostly-zero columns may hold counts, such as those of words.
FEWEST_COUNT_COLUMNS = 20
#: A category's indicator keeps its own spread, so a rare category is no outlier.
INDICATOR_GAIN = 1.2
#: Points with fewer values than this share, and at least so many columns, are stored as a sparse matrix.
DENSEST_SPARSE, NARROWEST_SPARSE = 0.1, 200


@dataclass(frozen=True)
class Space(Saved):
    """Turns features into float32 points: the scaled numbers, then the indicators, then the counts."""

    numeric: np.ndarray  # positions of columns
    scaling: Scaling
    #: A column's position, the codes that get an indicator, and the indicators' height.
    categories: tuple[tuple[int, np.ndarray, float], ...]
    #: For each view of counts: the positions of its columns, their scaling, and the rows' length.
    counts: tuple[tuple[np.ndarray, _Counts, float], ...]
    sparse: bool

    @property
    def sources(self) -> np.ndarray:
        """For each coordinate of a point, the position of the column that it came from."""
        indicators = [np.full(len(codes), column) for column, codes, _ in self.categories]
        return np.concatenate([self.numeric, *indicators, *(columns for columns, _, _ in self.counts)])

    def __call__(self, features: Features, order: np.ndarray | None = None) -> Matrix:
        """Return the points, of total variance about one, with the rows in the given order."""
        cells = features.numbers
        if self.sparse:
            return self._embed(sparse(cells) if order is None else sparse(cells)[order])
        points = np.empty((cells.shape[0], len(self.sources)), np.float32)
        for rows in chunks(len(points), cells.shape[1], 2**16):
            points[rows] = self._embed(dense(cells[rows if order is None else order[rows]]))
        return points

    def _embed(self, cells: Matrix) -> Matrix:
        parts = [self._numbers(columns_of(cells, self.numeric))]
        if self.categories:
            parts.append(self._indicators(cells))
        parts += [scaling(columns_of(cells, columns)) * length for columns, scaling, length in self.counts]
        if self.sparse:
            return sp.hstack(parts, format="csr", dtype=np.float32)
        return parts[0] if len(parts) == 1 else np.hstack([*map(dense, parts)])

    def _numbers(self, cells: Matrix) -> Matrix:
        if not sp.issparse(cells):
            return self.scaling(cells)
        # Where the median is not zero, a zero becomes a value too. Such columns are mostly filled anyway.
        shifted = np.flatnonzero(self.scaling.medians)
        full = sp.coo_matrix(self.scaling(cells[:, shifted].toarray(), shifted))
        cells = sparse(cells)
        cells.data = self.scaling(cells.data, cells.indices) * (self.scaling.medians[cells.indices] == 0)
        return cells + sp.csr_matrix((full.data, (full.row, shifted[full.col])), cells.shape)

    def _indicators(self, cells: Matrix) -> Matrix:
        """A missing, rare or new category has none."""
        heights, places, start = [], [], 0
        columns = dense_columns(cells, [column for column, _, _ in self.categories])
        for values, (_, codes, height) in zip(columns, self.categories, strict=True):
            place = np.minimum(np.searchsorted(codes, values), len(codes) - 1)
            heights.append(height * (codes[place] == values))
            places.append(start + place)
            start += len(codes)
        starts = np.arange(cells.shape[0] + 1) * len(places)
        stored = np.transpose(heights).ravel(), np.transpose(places).ravel(), starts
        return sp.csr_matrix(stored, (cells.shape[0], start))


def fit_spaces(data: Dataset, views: Sequence[Sequence[int]], compress: bool) -> Iterator[Space]:
    """Yield the space in which all numbers are measurements; then one with counts, if some could be."""
    cells, levels = data.features.numbers, np.array(data.features.levels)
    mostly_zero, filled = find_mostly_zero(cells)
    if filled.mean() < DENSEST_SPARSE:
        cells = sparse(cells)
    scaling, variances = Scaling.fit(cells, mostly_zero, compress)
    # Two categories share one column, which must go as far as two indicators would.
    two = np.flatnonzero((levels == 2) & (variances > 0))
    span = np.abs(scaling(np.ones(len(two)), two) - scaling(np.zeros(len(two)), two))
    stretch = np.ones(len(levels))
    stretch[two] = INDICATOR_GAIN * np.sqrt(2) / np.maximum(span, 1e-9)
    variances *= stretch**2
    categories = common_categories(data)
    for column, (_, shares) in categories.items():
        variances[column], filled[column] = INDICATOR_GAIN**2 * shares @ (1 - shares), 1

    def space(are_counts: Sequence[np.ndarray]) -> Space:
        numeric, norms, indicators, counts = [], [], [], []
        for view, is_count in zip(columns_by_view, are_counts, strict=True):
            # Counts and measurements share a view's variance as they share the values of a row.
            share = filled[view[is_count]].sum() / (filled[view].sum() or 1)
            if is_count.any():
                fitted = _Counts.fit(columns_of(cells, view[is_count]))
                counts.append((view[is_count], fitted, float(np.sqrt(share / len(views)))))
            rest = view[~is_count]
            norm = float(np.sqrt(max(1 - share, 0) / len(views) / (variances[rest].sum() or 1)))
            numeric.append(rest[levels[rest] <= 2])
            norms.append(np.full(len(numeric[-1]), norm))
            indicators += [
                (column, categories[column][0], INDICATOR_GAIN * norm)
                for column in rest[levels[rest] > 2].tolist()
                if len(categories[column][0])
            ]
        columns = np.concatenate(numeric)
        arrays = {name: value[columns] for name, value in vars(scaling).items() if name != "compress"}
        arrays["gains"] *= stretch[columns] * np.concatenate(norms)
        result = Space(columns, replace(scaling, **arrays), tuple(indicators), tuple(counts), False)
        width, n_values = len(result.sources), sum(filled[view].sum() for view in columns_by_view)
        return replace(result, sparse=bool(width >= NARROWEST_SPARSE and n_values < DENSEST_SPARSE * width))

    columns_by_view = [np.array(view, dtype=np.int32) for view in views]
    yield space([np.zeros(len(view), dtype=bool) for view in views])
    could_be = [(mostly_zero & (levels <= 2))[view] for view in columns_by_view]
    could_be = [mask & (mask.sum() >= FEWEST_COUNT_COLUMNS) for mask in could_be]
    if any(mask.any() for mask in could_be):
        yield space(could_be)
