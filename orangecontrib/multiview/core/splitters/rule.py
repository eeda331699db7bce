"""The one rule on what a split keeps together.

Groups stay whole. Without groups, rows with a time are predicted only from earlier rows that do not
overlap them. With neither, the exact copies of a row stay together.
"""

from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset


def split_time(data: Dataset) -> np.ndarray | None:
    """Return the times that a split must follow, or None. Groups override time."""
    return data.time if data.groups is None else None


def split_groups(data: Dataset) -> np.ndarray | None:
    """Return codes of the rows that a random split keeps together, or None if each row stands alone."""
    return data.copies if data.groups is None else data.groups


def can_split(data: Dataset) -> bool:
    """Return whether any rows can be held out: not all share one group or one time."""
    units = split_groups(data) if split_time(data) is None else data.time
    return len(data) > 1 and (units is None or bool(np.ptp(units) > 0))


def can_split_at_random(data: Dataset) -> bool:
    """Return whether rows can be held out in any order, as a bag or leave-one-out does."""
    return split_time(data) is None and can_split(data)


def in_time_order(data: Dataset) -> Dataset:
    """Return data on which every split, also one inside a learner, goes by time and not by group."""
    return replace(data, time=np.arange(len(data)) if data.time is None else data.time, groups=None)


def count_overlap(time: np.ndarray, span: float) -> int:
    """Return the most earlier distinct times that a row overlaps, if each row lasts for `span`."""
    moments = np.unique(time)
    rounding = min(span / 1000, 1e-6)
    return int(np.max(np.arange(len(moments)) - moments.searchsorted(moments - span + rounding)))


def before_gap(data: Dataset, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Return the training rows of a split in time, without those that may overlap a test row."""
    if not data.overlap or (time := split_time(data)) is None:
        return train
    moments = np.unique(time, return_inverse=True)[1]
    return train[moments[train] < moments[test].min() - data.overlap]


def periods(time: np.ndarray, count: int) -> np.ndarray:
    """Return each row's period, out of `count` that hold equally many distinct times."""
    moments = np.unique(time, return_inverse=True)[1]
    return np.unique(moments * count // (moments.max() + 1), return_inverse=True)[1]
