"""Finds single columns that all but give the target away, such as a copy of the diagnosis."""

import numpy as np
import scipy.sparse as sp

from .matrices import Matrix, dense
from .text import FEW_CATEGORIES

#: All columns are screened on a few rows, and those that stand out are checked on many.
SCREENED_ROWS, CHECKED_ROWS, FEWEST_ROWS = 60, 2000, 20
CELLS_AT_ONCE = 1_000_000
#: The share of chance's disorder that may be left. Labels are given room for a slip in one row of 20.
LEFT_BY_LABELS, LEFT_BY_NUMBERS, LEFT_IN_SCREENING = 0.2, 0.04, 0.5


def giveaways(cells: Matrix, y: np.ndarray, has_classes: bool) -> list[int]:
    """The columns that determine the target, or that are labels which the target determines."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(y)))  # so ties fall by chance
    if len(rows) < FEWEST_ROWS:
        return []
    cells = cells.tocsr() if sp.issparse(cells) else cells
    found = np.arange(cells.shape[1])
    for count in (SCREENED_ROWS, CHECKED_ROWS):
        some, step, kept = rows[:count], CELLS_AT_ONCE // count, []
        sample = cells[np.ix_(some, found)]
        for start in range(0, len(found), step):
            block = sample[:, start : start + step]
            block = dense(block).astype(float)
            kept.append(_telling(block, y[some], has_classes, screening=count == SCREENED_ROWS))
        found = found[np.concatenate(kept)] if kept else found
    return found.tolist()


def _telling(block: np.ndarray, y: np.ndarray, has_classes: bool, screening: bool) -> np.ndarray:
    known = ~np.isnan(block)
    order = np.argsort(block, axis=0, kind="stable")  # missing values come last
    ordered = np.take_along_axis(block, order, axis=0)
    n_values = (ordered[1:] > ordered[:-1]).sum(axis=0) + 1
    are_labels = n_values <= FEW_CATEGORIES
    are_labels[are_labels] = ~(np.nan_to_num(block[:, are_labels], posinf=0, neginf=0) % 1).any(axis=0)
    targets = np.where(known, y[:, None], np.nan)
    forward = _disorder(np.take_along_axis(targets, order, axis=0), targets, has_classes)
    backward = np.full(len(forward), np.inf)
    labels = block[:, are_labels]
    backward[are_labels] = _disorder(labels[np.argsort(y, kind="stable")], labels, True)
    if screening:  # a rare class leaves too little to judge by, which gives NaN
        return ~(forward > LEFT_IN_SCREENING) | (backward <= LEFT_IN_SCREENING)
    limit = np.where(are_labels & has_classes, LEFT_BY_LABELS, LEFT_BY_NUMBERS)
    # An honest feature, such as a digit's number of loops, can nearly follow from one of many classes.
    is_coarse = has_classes & (2 * n_values < len(np.unique(y)))
    follows = backward <= np.where(is_coarse, LEFT_BY_NUMBERS / 2, LEFT_BY_LABELS)
    return (known.mean(axis=0) >= 0.5) & ((forward <= limit) | follows)


def _disorder(ordered: np.ndarray, shuffled: np.ndarray, are_labels: bool) -> np.ndarray:
    """How much neighbouring rows differ once sorted by something else: 0 at best, and 1 by chance."""
    if not are_labels:
        now, chance = (np.nansum(np.diff(cells, axis=0) ** 2, axis=0) for cells in (ordered, shuffled))
        return now / np.where(chance > 0, chance, np.nan)
    now, chance, least = (
        (np.abs(np.diff(cells, axis=0)) > 0).sum(axis=0)
        for cells in (ordered, shuffled, np.sort(shuffled, axis=0))
    )
    return (now - least) / np.where(chance - least >= 6, chance - least, np.nan)
