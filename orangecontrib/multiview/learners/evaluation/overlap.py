"""Finds training rows among the test rows."""

import numpy as np
import scipy.sparse as sp
from scipy.stats import binom

from ...core.data.dataset import Features
from ...core.data.duplicates import find_copies, fingerprints
from ...core.data.matrices import columns_of

#: Test rows that equal training rows this much more often than those equal each other are no coincidence.
LEAST_CHANCE = 1e-6


def check_no_training_rows(features: Features, ids: np.ndarray, n_train: int) -> None:
    """Refuse test rows, which follow the first `n_train`, that are training rows or copies of them."""
    cells = features.numbers
    if not sp.issparse(cells):  # the test data may lack whole views
        cells = columns_of(cells, np.flatnonzero(~np.isnan(cells[n_train:]).all(axis=0)).tolist())
    if not cells.shape[1]:
        return
    prints = fingerprints(cells)
    blank = fingerprints(np.full((2, cells.shape[1]), [[0], [np.nan]]))
    equal = np.isin(prints[n_train:], prints[:n_train])

    # In a few coarse columns, different cases can be equal. The rows' IDs or their number then tell.
    codes, with_ids = find_copies(cells), prints + ids.astype(np.uint64)
    seen = np.isin(codes[n_train:], codes[:n_train]) & ~np.isin(prints[n_train:], blank)
    seen |= np.isin(with_ids[n_train:], with_ids[:n_train])
    counts = np.unique(prints[:n_train], return_counts=True)[1]
    usual = (counts[counts > 1].sum() + 4) / (n_train + 4)
    same_table = np.array_equal(prints[:n_train], prints[n_train:]) and len(counts) > 1
    if same_table or binom.sf(equal.sum() - 1, len(equal), usual) < LEAST_CHANCE:
        seen = equal
    if seen.any():
        raise ValueError(
            f"The test data repeats training rows ({seen.sum()} of its {len(seen)}), which would make "
            "every score too good. Test on rows that the training data does not have, such as Data Sampler's "
            "Remaining Data, and remove any copies of rows before you split."
        )
