"""Exact copies of a row, as oversampling and bootstrapping leave them.

A copy on each side of a split is a leak: the row would help to predict itself.
"""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from .dataset import Dataset
from .matrices import Matrix, dense_columns
from .text import FEW_CATEGORIES

CELLS_AT_ONCE = 2**16
MOST_REPEATED_BY_CHANCE = 0.1


def fingerprints(cells: Matrix) -> np.ndarray:
    """A 64-bit hash of each row's content, the same for dense and sparse storage."""
    n_rows, n_columns = cells.shape
    keys = _keys(n_columns)
    if sp.issparse(cells):
        totals = np.cumsum(_scrambled(cells.data, keys[cells.indices]))
        return np.diff(np.concatenate([np.zeros(1, np.uint64), totals])[cells.indptr])
    step = max(1, CELLS_AT_ONCE // max(1, n_columns))
    return np.concatenate(
        [_scrambled(cells[start : start + step], keys).sum(axis=1) for start in range(0, n_rows, step)]
    )


def _keys(n_columns: int) -> np.ndarray:
    """An odd number for each column."""
    return np.random.default_rng(0).integers(2**63, size=n_columns, dtype=np.uint64) * np.uint64(
        2
    ) + np.uint64(1)


def _scrambled(values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Hashes of single cells. Zero maps to zero, so a sparse matrix can skip it."""
    bits = np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)  # one NaN and one zero
    for _ in range(2):
        bits ^= bits >> np.uint64(32)
        bits *= keys
    return bits ^ (bits >> np.uint64(29))


def find_copies(cells: Matrix) -> np.ndarray:
    """A code for each row, which only its copies share."""
    _, firsts, codes = np.unique(fingerprints(cells), return_index=True, return_inverse=True)
    repeated_share = 1 - len(firsts) / len(codes)
    if not repeated_share or not _could_repeat_by_chance(cells[firsts], repeated_share):
        return codes
    return codes if _repeat_far_too_often(cells, firsts, repeated_share) else np.arange(len(codes))


def _repeat_far_too_often(cells: Matrix, firsts: np.ndarray, repeated_share: float) -> bool:
    """Whether rows of coarse columns repeat much more than the columns' frequencies and near misses explain.

    Where different cases are often equal, others differ in just one column. Copies leave no such rows.
    """
    if repeated_share <= MOST_REPEATED_BY_CHANCE:
        return False
    (n_rows, n_columns), prints = cells.shape, fingerprints(cells[firsts])
    chance_of_equal, near_misses = 1.0, 0
    for column, key in zip(dense_columns(cells, range(n_columns)), _keys(n_columns), strict=True):
        chance_of_equal *= np.sum((np.unique(column, return_counts=True)[1] / n_rows) ** 2)
        near_misses += len(firsts) - len(np.unique(prints - _scrambled(column[firsts], key)))
    return 10 * len(firsts) * chance_of_equal < repeated_share and near_misses < len(firsts) * repeated_share


def _could_repeat_by_chance(distinct_rows: Matrix, repeated_share: float) -> bool:
    """With a few categorical columns, equal rows are different cases and not copies."""
    n_rows, n_columns = distinct_rows.shape
    possible_rows = possible_measurements = 1
    for column in dense_columns(distinct_rows, range(n_columns)):
        n_values = len(np.unique(column))
        possible_rows *= n_values
        possible_measurements *= n_values if n_values > FEW_CATEGORIES else 1
        # Coarse measurements, as those of iris, agree in a row here and there, but not in many.
        many_agree = repeated_share > MOST_REPEATED_BY_CHANCE and possible_measurements > 100 * n_rows
        if many_agree or possible_rows > 100 * n_rows**2:
            return False
    return True


def mark_copies(data: Dataset) -> Dataset:
    """The data with its copies noted, so that folds keep them together."""
    codes = find_copies(data.features.numbers)
    return replace(data, copies=codes if 1 < codes.max() + 1 < len(codes) else None)


def merge_copies(data: Dataset) -> tuple[Dataset, np.ndarray, np.ndarray]:
    """One row, with the summed weight, for each set of marked copies that agree in target and group.

    Also returns the numbers of the rows that were kept, and where each row went.
    """
    if data.copies is None:
        return data, np.arange(len(data)), np.arange(len(data))
    codes = data.copies
    for column in (data.y, data.groups):
        if column is not None:
            codes = codes * len(codes) + np.unique(column, return_inverse=True)[1]
            _, kept, codes = np.unique(codes, return_index=True, return_inverse=True)
    merged = replace(data.take(kept), weights=np.bincount(codes, data.weights).astype(float))
    if len(np.unique(data.copies)) == len(merged):  # else some differ in their target, and stay together
        merged = replace(merged, copies=None)
    return merged, kept, codes
