"""Which rows have which views. A row lacks a view when all of that view's cells are missing."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from .dataset import Features, columns_of
from .members import Member


def rows_having(features: Features, views: Sequence[Sequence[int]]) -> np.ndarray:
    """Views by rows."""
    cells = features.numbers
    gaps = np.isnan(cells.data if sp.issparse(cells) else cells)
    if not gaps.any():
        return np.ones((len(views), len(features)), dtype=bool)
    if sp.issparse(cells):
        gaps = sp.csr_matrix((gaps, cells.indices, cells.indptr), cells.shape)
    return np.array([np.ravel(columns_of(gaps, view).sum(axis=1)) < len(view) for view in views])


def rows_for_members(features: Features, members: Sequence[Member]) -> list[np.ndarray]:
    """For each member, a mask of the rows that it can use. One that spans views needs them all."""
    needs = [member.spans or (member.columns,) for member in members]
    views = list(dict.fromkeys(view for some in needs for view in some))
    having = dict(zip(views, rows_having(features, views), strict=True))
    return [np.logical_and.reduce([having[view] for view in some]) for some in needs]
