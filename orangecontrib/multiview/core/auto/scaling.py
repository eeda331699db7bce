"""Puts numeric columns on one scale. The target is never looked at."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from ...persistence import Saved
from ..data.matrices import Matrix, chunks, columns_of, dense, sparse, squared_lengths

#: A column with no more than this share of values other than zero is mostly zero.
DENSEST_SPARSE_COLUMN = 0.2
#: Values within about this many mean deviations of the median are not compressed.
UNCOMPRESSED_WIDTH = 1.5
#: In standard deviations, how far out a compressed value, or a typical one in a sparse column, can lie.
FARTHEST, FARTHEST_TYPICAL = 6, 2.5
#: A column's usual range leaves out so many values at each end. Trends go on for so many ranges beyond it.
STRAY_VALUES, REACH = 3, 1.5
#: In a sparse column, the usual range ends at this many times the typical value, if not before.
LARGEST_USUAL = 100
ROWS_FOR_MEDIANS = 5000


@dataclass(frozen=True)
class Scaling(Saved):
    """For each column: `gain * clip((value - median) / deviation)`, with arcsinh first if it compresses.

    The median of a mostly-zero column is zero, so its zeros stay zeros.
    """

    medians: np.ndarray
    deviations: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    fills: np.ndarray  # for missing values, in deviations
    gains: np.ndarray
    compress: bool

    @classmethod
    def fit(cls, cells: Matrix, mostly_zero: np.ndarray, compress: bool) -> tuple[Self, np.ndarray]:
        """Return the scaling, and the variance that it leaves in each column."""
        table = np.zeros((7, cells.shape[1]))
        sample = cells
        if (n_rows := cells.shape[0]) > ROWS_FOR_MEDIANS:
            sample = cells[np.sort(np.random.default_rng(0).choice(n_rows, ROWS_FOR_MEDIANS, replace=False))]
        full, thin = np.flatnonzero(~mostly_zero), np.flatnonzero(mostly_zero)
        for some in chunks(len(full), sample.shape[0], 2**17):
            table[:, full[some]] = _describe_full(dense(columns_of(sample, full[some])), compress)
        # A sample can miss all of a column's rare values.
        for column in full[table[6, full] == 0] if sample is not cells else ():
            table[:, [column]] = _describe_full(dense(cells[:, [column]]), compress)
        for some in chunks(len(thin), 1 if sp.issparse(cells) else n_rows, 2**20):
            table[:, thin[some]] = _describe_sparse(columns_of(cells, thin[some]), compress)
        lowest, highest, fills, gains = table[2:6].astype(np.float32)
        return cls(table[0].copy(), table[1].copy(), lowest, highest, fills, gains, compress), table[6]

    def __call__(self, values: np.ndarray, columns: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Scale rows of all the columns, or single values of the given ones. The result is float32."""
        with np.errstate(over="ignore"):
            shifted = np.subtract(values, self.medians[columns], order="C")
            shifted /= self.deviations[columns]
            points = shifted.astype(np.float32)
        np.minimum(points, self.highest[columns], out=points)
        np.maximum(points, self.lowest[columns], out=points)
        if (missing := np.isnan(points)).any():
            np.copyto(points, self.fills[columns], where=missing)
        if self.compress:
            np.arcsinh(points, out=points)
        points *= self.gains[columns]
        return points


def find_mostly_zero(cells: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Return a mask of the mostly-zero columns, and each column's share of values other than zero."""
    if sp.issparse(cells):
        filled = np.bincount(cells.indices[cells.data != 0], minlength=cells.shape[1])
    else:
        filled = np.zeros(cells.shape[1], np.intp)
        for rows in chunks(*cells.shape):
            filled += (cells[rows] != 0).sum(axis=0, dtype=np.int32)
    shares = filled / cells.shape[0]
    return shares <= DENSEST_SPARSE_COLUMN, shares


def _describe_full(cells: np.ndarray, compress: bool) -> list[np.ndarray]:
    """The fields of a `Scaling` for these columns, and then their variances."""
    values = np.array(cells.T, order="C")
    values.sort(axis=1)  # missing values go last
    known = ~np.isnan(values)
    counts = np.maximum(known.sum(axis=1), 1)
    values[~known] = 0

    def at(places: np.ndarray | int) -> np.ndarray:
        return values[np.arange(len(values)), places]

    sizes = np.maximum(np.abs(at(0)), np.abs(at(counts - 1)))  # dividing by these, nothing overflows
    sizes[sizes == 0] = 1
    values /= sizes[:, None]
    medians = (at(counts // 2) + at((counts - 1) // 2)) / 2
    values -= medians[:, None]
    strays = np.minimum(STRAY_VALUES, counts // 10)
    strays[at(strays) == at(counts - 1 - strays)] = 0
    low, high = at(strays), at(counts - 1 - strays)
    lowest, highest = low - REACH * (high - low), high + REACH * (high - low)
    np.clip(values, lowest[:, None], highest[:, None], out=values)
    values *= known
    deviations = np.abs(values).sum(axis=1) / counts * UNCOMPRESSED_WIDTH
    varies = deviations * sizes > np.maximum(1e-14 * sizes, 1e-300)
    deviations[~varies] = 1
    values /= deviations[:, None]
    lowest, highest, fills = lowest / deviations, highest / deviations, values.sum(axis=1) / counts
    values = np.where(known, values, fills[:, None]).astype(np.float32)
    if compress:
        np.arcsinh(values, out=values)
    spreads = values.std(axis=1, dtype=float)
    if compress:
        means = values.mean(axis=1, dtype=float)
        lowest, highest = np.sinh(means - FARTHEST * spreads), np.sinh(means + FARTHEST * spreads)
    gains = varies / np.maximum(spreads, 1e-9)
    deviations = np.minimum(deviations, 1e308 / np.maximum(sizes, 1)) * sizes
    return [medians * sizes, deviations, lowest, highest, fills, gains, varies]


def _describe_sparse(cells: Matrix, compress: bool) -> list[np.ndarray]:
    """The same for mostly-zero columns, from their other values alone."""
    (n_rows, width), stored = cells.shape, _without_zeros(cells)
    values, columns = stored.data, stored.indices
    counts = np.bincount(columns, minlength=width)
    typical = np.exp(np.bincount(columns, np.log(np.abs(values)), width) / np.maximum(counts, 1))
    with np.errstate(over="ignore"):
        values = np.clip(values / typical[columns], -LARGEST_USUAL * (1 + REACH), LARGEST_USUAL * (1 + REACH))
    highest = np.zeros(width)
    np.maximum.at(highest, columns, np.minimum(np.abs(values), LARGEST_USUAL) * (1 + REACH))
    values = np.arcsinh(values) if compress else values
    squares = np.bincount(columns, values**2, width)
    variances = squares / n_rows - (np.bincount(columns, values, width) / n_rows) ** 2
    # Standardising would blow up a column that few rows fill.
    floors = squares / np.maximum(counts, 1) / FARTHEST_TYPICAL**2
    gains = (counts > 0) / np.sqrt(np.maximum(np.maximum(variances, floors), 1e-18))
    return [np.zeros(width), typical, -highest, highest, np.zeros(width), gains, variances * gains**2]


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
        lengths = np.sqrt(squared_lengths(cells))
        cells.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(cells.indptr))
        return cells


def _without_zeros(cells: Matrix) -> Matrix:
    """Return a sparse copy that stores neither zeros nor missing values."""
    cells = sparse(cells)
    cells.data[np.isnan(cells.data)] = 0
    cells.eliminate_zeros()
    return cells
