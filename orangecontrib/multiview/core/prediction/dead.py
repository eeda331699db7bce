"""Dead views: a sensor that is switched off often sends zeros in place of nothing."""

import numpy as np
import scipy.sparse as sp

from ..data.matrices import Matrix, columns_of

#: With fewer numeric columns, zeros can be a real reading, unless they lie well outside the usual range.
FEWEST_COLUMNS = 3
#: Zeros are believed if independent columns would give a row of them more often than this.
LEAST_CHANCE = 1e-5


def rows_of_zeros(cells: Matrix, columns: np.ndarray) -> np.ndarray:
    """Return a mask of the rows whose known cells in these columns are all zero, and are at least half."""
    result = np.zeros(cells.shape[0], dtype=bool)
    if sp.issparse(cells):
        view = sp.csr_matrix(columns_of(cells, columns))
        rows = np.repeat(np.arange(len(result)), np.diff(view.indptr))
        filled, missing = (
            np.bincount(rows[which], minlength=len(result))
            for which in (np.abs(view.data) > 0, np.isnan(view.data))
        )
        return (filled == 0) & (2 * missing <= len(columns))
    # Nearly all rows are ruled out by their first few cells.
    rows, start, step = np.arange(len(result)), 0, 1
    while len(rows) and start < len(columns):
        rows = rows[~(np.abs(cells[np.ix_(rows, columns[start : start + step])]) > 0).any(axis=1)]
        start, step = start + step, min(4 * step, 256)
    if len(rows):
        result[rows] = 2 * np.isnan(cells[np.ix_(rows, columns)]).sum(axis=1) <= len(columns)
    return result


def zeros_are_implausible(sample: Matrix, is_numeric: np.ndarray) -> bool:
    """Return whether a row of zeros would be no reading of a view, judging by some of its training rows."""
    if sp.issparse(sample):  # such data holds counts, and a row without any is a reading
        return False
    if is_numeric.sum() < FEWEST_COLUMNS:
        values = np.ma.masked_invalid(sample[:, is_numeric])
        if not values.size:
            return False
        with np.errstate(over="ignore", invalid="ignore"):
            gaps = np.ma.maximum(values.min(axis=0), -values.max(axis=0))
            return bool(np.ma.filled(gaps > values.std(axis=0), False).any())
    filled, known = (np.abs(sample) > 0).sum(axis=0), (~np.isnan(sample)).sum(axis=0)
    return bool(np.log1p(-filled / (known + 1)).sum() < np.log(LEAST_CHANCE))
