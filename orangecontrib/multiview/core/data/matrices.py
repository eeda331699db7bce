"""What dense arrays and sparse matrices need done differently."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp

Matrix: TypeAlias = Any  # a two-dimensional NumPy array, or a SciPy matrix in CSR format


def one_hot(codes: np.ndarray, width: int) -> np.ndarray:
    """A row for each code, with 1 in the code's column."""
    return (codes[:, None] == np.arange(width)).astype(float)


def side_by_side(left: np.ndarray, right: Matrix) -> Matrix:
    """Both blocks of columns; sparse if `right` is."""
    if right.shape[1] == 0:
        return left
    return sp.hstack([left, right], format="csr") if sp.issparse(right) else np.hstack([left, right])


def columns_of(cells: Matrix, columns: Sequence[int]) -> Matrix:
    """The given columns, without a copy where they are a dense range."""
    if len(columns) and not sp.issparse(cells) and (np.diff(columns) == 1).all():
        return cells[:, columns[0] : columns[-1] + 1]
    return cells[:, list(columns)]


def dense_columns(cells: Matrix, columns: Sequence[int]) -> Iterator[np.ndarray]:
    """One column at a time, so that a sparse matrix never becomes dense as a whole."""
    if not sp.issparse(cells) or not columns:
        yield from (np.ascontiguousarray(cells[:, column]) for column in columns)
        return
    stored = cells.tocsc()
    for column in columns:
        span = slice(*stored.indptr[column : column + 2])
        yield np.bincount(stored.indices[span], stored.data[span], cells.shape[0]).astype(float)
