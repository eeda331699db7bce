"""Exact copies of a row, as oversampling and bootstrapping leave them.

A copy on each side of a split is a leak: the row would help to predict itself.
"""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from .dataset import Dataset, Matrix

CELLS_AT_ONCE = 2**16
SORTING_COLUMNS = 4


def fingerprints(cells: Matrix) -> np.ndarray:
    """A 64-bit hash of each row's content, the same for dense and sparse storage."""
    n_rows, n_columns = cells.shape
    keys = np.random.default_rng(0).integers(2**63, size=n_columns, dtype=np.uint64) * np.uint64(2)
    keys += np.uint64(1)
    if sp.issparse(cells):
        totals = np.cumsum(_scrambled(cells.data, keys[cells.indices]))
        return np.diff(np.concatenate([np.zeros(1, np.uint64), totals])[cells.indptr])
    step = max(1, CELLS_AT_ONCE // max(1, n_columns))
    return np.concatenate(
        [_scrambled(cells[start : start + step], keys).sum(axis=1) for start in range(0, n_rows, step)]
    )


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
    if len(firsts) < len(codes) and _could_repeat_by_chance(cells[firsts]):
        return np.argsort(np.argsort(codes, kind="stable"))
    return codes


def _could_repeat_by_chance(distinct_rows: Matrix) -> bool:
    """With a few categorical columns, equal rows are different cases and not copies."""
    n_rows, n_columns = distinct_rows.shape
    columns = distinct_rows.tocsc() if sp.issparse(distinct_rows) else distinct_rows
    possible_rows = 1
    for position in range(n_columns):
        column = columns[:, [position]].toarray() if sp.issparse(columns) else columns[:, position]
        possible_rows *= len(np.unique(column))
        if possible_rows > 100 * n_rows**2:
            return False
    return True


def mark_copies(data: Dataset) -> Dataset:
    """The data with its copies noted, so that folds keep them together."""
    codes = find_copies(data.features.numbers)
    return replace(data, copies=codes if 1 < codes.max() + 1 < len(codes) else None)


def merge_copies(data: Dataset) -> tuple[Dataset, np.ndarray]:
    """One row with the summed weight for each set of copies, and where each original row went.

    Distinct rows come out in an order that does not depend on the one in which they came.
    """
    codes = find_copies(data.features.numbers)
    n_distinct = codes.max() + 1
    for column in (data.y, data.groups, data.time):
        if column is not None and n_distinct < len(codes):
            values = np.unique(column, return_inverse=True)[1]
            codes = np.unique(codes * len(codes) + values, return_inverse=True)[1]
    firsts = np.unique(codes, return_index=True)[1]
    # Sorting by value, and only then by hash, gives an order that units and rounding do not change.
    leading = data.features.numbers[firsts, :SORTING_COLUMNS]
    order = np.lexsort((leading.toarray() if sp.issparse(leading) else leading).T[::-1])
    merged, codes = data.take(firsts[order]), np.argsort(order)[codes]
    weights = np.bincount(codes, data.weights).astype(float)
    merged = replace(merged, weights=None if (weights == 1).all() else weights, copies=None)
    # Copies that differ in their target remain, and must still stay together.
    return (mark_copies(merged) if n_distinct < len(merged) else merged), codes
