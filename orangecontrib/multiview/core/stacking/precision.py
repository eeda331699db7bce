"""Whether a score rests on so many cases that tuning on the scored rows cannot have moved it much."""

import numpy as np

from ..data.dataset import Dataset
from ..splitters.rule import split_groups

#: Tuning a few weights adds less than one standard error to a score, so this much is left alone.
NEGLIGIBLE_ERROR = 0.03
#: With fewer cases, each one changes a model noticeably.
FEW_CASES = 100
#: Below the first number of cases a score also depends on how many are held out at once, which its standard
#: error does not show. From the second on, that error is small.
ENOUGH_CASES, MANY_CASES = 200, 1000
#: The jackknife leaves out one unit at a time, or several where it would score more rows than this.
MOST_ROWS_SCORED = 1_000_000


def count_cases(data: Dataset) -> int:
    """Return the number of independent cases. A subject counts once for each class that it has."""
    units, strata = _units(data), data.target.strata(data.y)
    return len(np.unique(units if strata is None else units * (strata.max() + 1) + strata))


def is_precise(predictions: np.ndarray, data: Dataset) -> bool:
    """Return whether these predictions' score has a negligible standard error. NaN rows do not count."""
    if not len(rows := np.flatnonzero(~np.isnan(predictions[:, 0]))):
        return True
    predictions, data = predictions[rows], data.select(()).take(rows)
    n_cases, blocks = count_cases(data), _units(data) % max(FEW_CASES, MOST_ROWS_SCORED // len(data))
    if not ENOUGH_CASES <= n_cases < MANY_CASES or not blocks.any():
        return n_cases >= MANY_CASES
    without = (blocks != block for block in range(blocks.max() + 1))
    jackknifed = [data.target.score(predictions[kept], data.y[kept]) for kept in without]
    return bool(np.std(jackknifed) * np.sqrt(len(jackknifed) - 1) <= NEGLIGIBLE_ERROR)


def _units(data: Dataset) -> np.ndarray:
    groups = split_groups(data)
    return np.arange(len(data)) if groups is None else np.unique(groups, return_inverse=True)[1]
