"""Finds training rows among the test rows."""

import numpy as np
import scipy.sparse as sp
from scipy.stats import binom

from .dataset import Features
from .duplicates import find_copies, fingerprints
from .matrices import Matrix, columns_of
from .rounded_rows import Tolerance

#: Test rows that equal training rows this much more often than those equal each other are no coincidence.
LEAST_CHANCE = 1e-6


def check_no_training_rows(features: Features, ids: np.ndarray, n_train: int) -> None:
    """Refuse test rows, which follow the first `n_train`, that are training rows or copies of them."""
    if (seen := find_training_rows(features.numbers, ids, n_train)).any():
        raise ValueError(
            f"The test data repeats training rows ({seen.sum()} of its {len(seen)}), which would make "
            "every score too good. Test on rows that the training data does not have, such as Data Sampler's "
            "Remaining Data, and remove any copies of rows before you split."
        )


def find_training_rows(cells: Matrix, ids: np.ndarray, n_train: int) -> np.ndarray:
    """Return a mask of the rows after the first `n_train` that repeat one of those, exactly or rounded."""
    if not sp.issparse(cells):  # the test data may lack whole views
        cells = columns_of(cells, np.flatnonzero(~np.isnan(cells[n_train:]).all(axis=0)).tolist())
    if not cells.shape[1]:
        return np.zeros(len(ids) - n_train, bool)
    prints = fingerprints(cells)
    equal = np.isin(prints[n_train:], prints[:n_train])
    seen = _beyond_chance(cells, ids, equal)
    if equal.all():
        return seen

    train, test = cells[:n_train], cells[n_train:]
    tolerance = Tolerance.between(train, test)
    partners = tolerance.partners(test, train)
    if not ((close := partners >= 0) & ~equal).any():
        return seen
    # Each such row is replaced by its partner, or the edge of a step might fall between the two.
    rows = np.concatenate([np.arange(n_train), np.where(close, partners, np.arange(n_train, len(ids)))])
    coarse = tolerance.coarsened(cells[rows])
    # Where training rows lie that close to each other, as a sensor's readings do, new ones may too.
    is_crowded = len(np.unique(fingerprints(coarse[:n_train]))) < len(np.unique(prints[:n_train]))
    return seen | _beyond_chance(coarse, ids, close, is_crowded)


def _beyond_chance(cells: Matrix, ids: np.ndarray, equal: np.ndarray, is_crowded: bool = False) -> np.ndarray:
    """Of the test rows that are `equal` to a training row, those that cannot be so by coincidence."""
    if not equal.any():
        return equal
    prints, n_train = fingerprints(cells), len(ids) - len(equal)
    counts = np.unique(prints[:n_train], return_counts=True)[1]
    usual = (counts[counts > 1].sum() + 4) / (n_train + 4)
    same_table = np.array_equal(prints[:n_train], prints[n_train:]) and len(counts) > 1
    if same_table or binom.sf(equal.sum() - 1, len(equal), usual) < LEAST_CHANCE:
        return equal

    # In a few coarse columns, different cases can be equal. The rows' IDs then tell.
    codes = np.arange(len(ids)) if is_crowded else find_copies(cells)
    with_ids = prints + ids.astype(np.uint64)
    blank = fingerprints(np.full((2, cells.shape[1]), [[0], [np.nan]]))
    seen = np.isin(codes[n_train:], codes[:n_train]) & ~np.isin(prints[n_train:], blank)
    return equal & (seen | np.isin(with_ids[n_train:], with_ids[:n_train]))
