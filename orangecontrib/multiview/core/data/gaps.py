"""Where cells are missing."""

import numpy as np
import scipy.sparse as sp

from .matrices import Matrix


def gaps_of(cells: Matrix) -> Matrix | None:
    """Return a mask of the missing cells, which is sparse if they are. Return None if none is missing."""
    gaps = np.isnan(cells.data if sp.issparse(cells) else cells)
    if not gaps.any():
        return None
    if not sp.issparse(cells):
        return gaps
    return sp.csr_matrix((gaps, cells.indices, cells.indptr), cells.shape, copy=True)
