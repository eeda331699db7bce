"""The split that Auto uses. It needs one fit, because its models can leave rows out in closed form."""

import numpy as np

from ..data.dataset import Dataset
from ..data.duplicates import fingerprints
from ..data.matrices import Matrix
from .kfold import assign_folds
from .rule import can_split, periods, split_groups, split_time

#: Groups are left out one at a time up to this many, and a few together beyond.
MOST_BLOCKS = 50
#: The number of blocks where there are no groups, but rows cannot be left out alone.
BLOCKS = 10
#: Up to this many rows are left out one block at a time. Beyond, folds of blocks are quicker and as good.
MOST_ROWS_LEFT_OUT = 4000


def leave_out_blocks(data: Dataset, cells: Matrix, seed: int) -> np.ndarray | None:
    """Return codes of the blocks of rows that are left out together, or None for leave-one-out.

    `cells` are the features, in any order of the rows.
    """
    if can_split(data) and split_time(data) is None and (groups := split_groups(data)) is not None:
        return assign_folds(data, groups, MOST_BLOCKS, seed)
    if data.time is not None and np.ptp(data.time) > 0:
        return periods(data.time, BLOCKS)  # neighbours in time are near copies
    if len(data) <= MOST_ROWS_LEFT_OUT and len(np.unique(fingerprints(cells))) < len(data) / 2:
        # Among equal rows, leave-one-out predictions differ only by the label that each one lacks,
        # and a meta-learner could read the label from that.
        return assign_folds(data, None, BLOCKS, seed)
    return None


def describe_leave_out(data: Dataset) -> str | None:
    """Return the split's name, or None where it cannot train a meta-learner because it uses later rows."""
    if split_time(data) is not None:
        return None
    if len(data) > MOST_ROWS_LEFT_OUT:
        return "Auto's own folds" if data.groups is None else "Auto's own folds by subject"
    if data.groups is None:
        return "leave-one-out"
    return "leave-one-subject-out" if len(np.unique(data.groups)) <= MOST_BLOCKS else "leave-subjects-out"
