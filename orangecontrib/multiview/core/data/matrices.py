"""What dense arrays and sparse matrices need done differently."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp

from ..parallel.cancelling import checkpoint

Matrix: TypeAlias = Any  # a two-dimensional NumPy array, or a SciPy matrix in CSR format
_MOST_ROWS_AT_ONCE = 2048


def one_hot(codes: np.ndarray, width: int) -> np.ndarray:
    """A row for each code, with 1 in the code's column."""
    return (codes[:, None] == np.arange(width)).astype(float)


def side_by_side(left: np.ndarray, right: Matrix) -> Matrix:
    """Both blocks of columns; sparse if `right` is."""
    if right.shape[1] == 0:
        return left
    return sp.hstack([left, right], format="csr") if sp.issparse(right) else np.hstack([left, right])


def columns_of(cells: Matrix, columns: Sequence[int] | np.ndarray) -> Matrix:
    """The given columns, without a copy where they are a dense range."""
    if len(columns) and not sp.issparse(cells) and (np.diff(columns) == 1).all():
        return cells[:, columns[0] : columns[-1] + 1]
    return cells[:, columns if isinstance(columns, np.ndarray) else list(columns)]


def dense_columns(cells: Matrix, columns: Sequence[int]) -> Iterator[np.ndarray]:
    """One column at a time, so that a sparse matrix never becomes dense as a whole."""
    if not sp.issparse(cells) or not columns:
        yield from (np.ascontiguousarray(cells[:, column]) for column in columns)
        return
    stored = cells.tocsc()
    for column in columns:
        span = slice(*stored.indptr[column : column + 2])
        yield np.bincount(stored.indices[span], stored.data[span], cells.shape[0]).astype(float)


def dense(cells: Matrix) -> np.ndarray:
    """The cells as an array."""
    return cells.toarray() if sp.issparse(cells) else cells


def sparse(cells: Matrix) -> Matrix:
    """The cells as a new CSR matrix. SciPy's own conversion of an array is several times slower."""
    if sp.issparse(cells):
        cells = sp.csr_matrix(cells, copy=True)
        cells.sum_duplicates()
        return cells
    rows, columns = np.divmod(np.flatnonzero(cells != 0), max(1, cells.shape[1]))
    starts = np.searchsorted(rows, np.arange(len(cells) + 1))
    return sp.csr_matrix((cells[rows, columns], columns, starts), cells.shape)


def chunks(length: int, width: int, cells: int = 2**18) -> Iterator[slice]:
    """Stretches of rows, or of columns, that hold about so many cells. The work can be cancelled at each."""
    step = max(1, cells // max(1, width))
    for start in range(0, length, step):
        checkpoint()
        yield slice(start, start + step)


def products(left: Matrix, right: Matrix, scales: np.ndarray | None = None) -> np.ndarray:
    """The dot product of each row of `left` with each row of `right`, in double precision.

    Each column's term is multiplied by its scale. Large arrays are converted a block at a time.
    """
    if sp.issparse(left) or sp.issparse(right):
        left = left.astype(float) if scales is None else left @ sp.diags(scales.astype(float))
        return dense(left @ right.astype(float).T)
    if len(left) > _MOST_ROWS_AT_ONCE and right is not left:
        stretches = chunks(len(left), 1, _MOST_ROWS_AT_ONCE)
        return np.vstack([products(left[rows], right, scales) for rows in stretches])
    total = None
    for columns in chunks(left.shape[1], min(len(left) + len(right), 2**10), 2**19):
        part = left[:, columns].astype(float, copy=False)
        other = part if right is left else right[:, columns].astype(float, copy=False)
        product = (part if scales is None else part * scales[columns]) @ other.T
        total = product if total is None else np.add(total, product, out=total)
    return np.zeros((len(left), len(right))) if total is None else total


def squared_lengths(points: Matrix) -> np.ndarray:
    """Each row's sum of squares."""
    if sp.issparse(points):
        return np.asarray(points.astype(float).power(2).sum(axis=1)).ravel()
    return np.einsum("ij,ij->i", points, points, dtype=float)
