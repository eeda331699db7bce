"""Finds rows that are equal but for rounding, as a row is after it was saved and read again.

Orange writes six significant digits or a fixed number of decimals, and other programs keep 32 bits. Only the
rounding that a column shows is allowed for, so values that are merely close stay different.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from scipy.spatial import KDTree

from .matrices import Matrix, chunks, dense

#: The relative errors of six significant digits, of 32 bits, and of arithmetic, each with a little to spare.
SIX_DIGITS, SINGLE_PRECISION, ARITHMETIC = 6e-6, 1e-7, 1e-12
#: The numbers of decimals that are looked for. Orange never rounds to fewer than two.
DECIMALS = range(2, 13)
#: An error below this share of a column's range is allowed for even if only some rows are rounded.
NEGLIGIBLE = 1e-4
CELLS_SAMPLED, FEWEST_ROWS_SAMPLED = 2**18, 20
PROJECTIONS, CANDIDATES = 8, 3
#: Stands for a missing value, in units of the tolerance.
MISSING = -1234567890.0


class _Digits(NamedTuple):
    """How each column of a table is written, judging by a sample of its rows."""

    decimals: np.ndarray  # infinite if there are many
    has_six_digits: np.ndarray
    is_single: np.ndarray
    least: np.ndarray
    greatest: np.ndarray

    @classmethod
    def of(cls, cells: Matrix) -> Self:
        step = max(1, min(cells.size // CELLS_SAMPLED, cells.shape[0] // FEWEST_ROWS_SAMPLED))
        sample = sp.coo_matrix(cells[::step])
        known = np.isfinite(sample.data) & (sample.data != 0)
        values, columns, width = sample.data[known].astype(float), sample.col[known], cells.shape[1]

        def in_all(holds: np.ndarray) -> np.ndarray:
            return np.bincount(columns[~holds], minlength=width) == 0

        def are_whole(numbers: np.ndarray) -> np.ndarray:
            return in_all(np.abs(numbers - np.rint(numbers)) <= 1e-15 * np.abs(numbers))

        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            decimals = np.select([are_whole(values * 10.0**count) for count in DECIMALS], DECIMALS, np.inf)
            has_six_digits = are_whole(values / 10 ** (np.floor(np.log10(np.abs(values))) - 5))
            is_single = in_all(values.astype(np.float32) == values)
        # A column of zeros may have been rounded to them, but no more coarsely than the other columns.
        is_blank = np.bincount(columns, minlength=width) == 0
        decimals[is_blank] = np.inf if is_blank.all() else decimals.max()
        least, greatest = np.full(width, np.inf), np.full(width, -np.inf)
        np.minimum.at(least, columns, values)
        np.maximum.at(greatest, columns, values)
        return cls(decimals, has_six_digits, is_single, least, greatest)


@dataclass(frozen=True)
class Tolerance:
    """For each column, how far rounding may have moved a value: by an amount, or by a share of it."""

    absolute: np.ndarray
    relative: np.ndarray

    @classmethod
    def between(cls, first: Matrix, second: Matrix) -> Self:
        """Allow for the rounding that one table shows and the other does not."""
        one, other = _Digits.of(first), _Digits.of(second)
        least, greatest = np.minimum(one.least, other.least), np.maximum(one.greatest, other.greatest)
        size = np.where(least <= greatest, np.maximum(-least, greatest), 1)
        is_negligible = SIX_DIGITS * size < NEGLIGIBLE * (greatest - least)
        relative = np.select(
            [is_negligible | (one.has_six_digits != other.has_six_digits), one.is_single != other.is_single],
            [SIX_DIGITS, SINGLE_PRECISION],
            ARITHMETIC,
        )
        step = np.where(one.decimals == other.decimals, 0, 0.1 ** np.minimum(one.decimals, other.decimals))
        return cls(np.maximum(0.6 * step, np.maximum(1e-15 * size, 1e-300)), relative)

    def scaled(self, cells: Matrix) -> Matrix:
        """Return the cells on a scale on which rounding moves a value by one at most. Zero stays zero."""

        def scale(values: np.ndarray, columns: np.ndarray | slice) -> np.ndarray:
            relative = self.relative[columns]
            with np.errstate(over="ignore"):
                values = np.arcsinh(values * (relative / self.absolute[columns])) / relative
            return np.where(np.isfinite(values), values, MISSING)

        if sp.issparse(cells):
            return sp.csr_matrix((scale(cells.data, cells.indices), cells.indices, cells.indptr), cells.shape)
        return scale(cells, slice(None))

    def coarsened(self, cells: Matrix) -> Matrix:
        """Return the cells in steps so wide that more rows are equal by chance than within the tolerance."""
        steps = self.scaled(cells) / 4
        return steps.rint() if sp.issparse(steps) else np.where(np.isnan(cells), np.nan, np.rint(steps))

    def partners(self, rows: Matrix, among: Matrix) -> np.ndarray:
        """Return for each row the number of one in `among` that equals it but for rounding, or -1.

        A few random projections name the nearest rows, which are then compared in every column.
        """
        directions = np.random.default_rng(0).normal(size=(rows.shape[1], PROJECTIONS))
        directions /= np.abs(directions).sum(axis=0)  # so that rounding moves a projection by one at most

        def projected(cells: Matrix) -> np.ndarray:
            parts = chunks(cells.shape[0], cells.size // cells.shape[0])
            return np.vstack([self.scaled(cells[part]) @ directions for part in parts])

        points, distinct = np.unique(projected(among), axis=0, return_index=True)
        _, nearest = KDTree(points).query(projected(rows), CANDIDATES, p=np.inf, distance_upper_bound=1.1)
        partners = np.full(rows.shape[0], -1)
        for candidates in nearest.T:
            unsettled = np.flatnonzero((partners < 0) & (candidates < len(points)))
            for part in chunks(len(unsettled), rows.size // rows.shape[0]):
                own, others = unsettled[part], distinct[candidates[unsettled[part]]]
                gaps = dense(abs(self.scaled(rows[own]) - self.scaled(among[others])).max(axis=1)).ravel()
                partners[own] = np.where(gaps <= 1, others, -1)
        return partners
