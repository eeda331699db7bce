"""Folds in time order."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...persistence import Saved
from ..data.dataset import Dataset
from ..limits import check_count, check_folds
from .kfold import Fold


@dataclass(frozen=True)
class TimeSeries(Saved):
    """Each period of rows is predicted from earlier ones: by the time column, or else by the rows' order.

    Parameters
    ----------
    min_train_size : int, default=None
        The rows before the first period. By default, one part in k + 1.
    test_set_size : int, default=None
        The rows in a period; those left over at the end are not predicted. By default the rest makes k.
    offset : int, default=0
        The rows that are skipped between training and test.
    max_train_size : int, default=None
        Makes the window slide. By default it grows.

    Examples
    --------
    >>> from orangecontrib.multiview.estimators import MultiViewStackingClassifier, TimeSeries
    >>> stack = MultiViewStackingClassifier(blending=TimeSeries(min_train_size=100, offset=10))
    """

    min_train_size: int | None = None
    test_set_size: int | None = None
    offset: int = 0
    max_train_size: int | None = None

    def folds(self, data: Dataset, k: int, seed: int) -> list[Fold]:
        """Return the folds. Rows with the same time as a period's first row are not used to predict it."""
        for name, value in vars(self).items():
            if value is not None or name == "offset":
                check_count(name, value, 0 if name == "offset" else 1)
        n_rows = len(data)
        time = np.arange(n_rows) if data.time is None else data.time
        order = np.argsort(time, kind="stable")
        moments = time[order]

        least = self.min_train_size or max(1, min(n_rows // (k + 1), self.max_train_size or n_rows))
        if least > (self.max_train_size or least):
            raise ValueError(
                "The minimum number of training rows is larger than the maximum. Change one of them. "
                "In a script, min_train_size must not be above max_train_size."
            )
        # The first period begins after those rows, the offset, and whatever ties with them.
        first = int(np.searchsorted(moments, moments[min(least + self.offset, n_rows) - 1], side="right"))
        if first == n_rows and self.min_train_size is None and not self.offset:
            first = int(np.searchsorted(moments, moments[-1])) or n_rows  # most rows share the last time
        if self.test_set_size:
            edges = np.arange(first, n_rows + 1, self.test_set_size)
        else:
            edges = np.unique(np.linspace(first, n_rows, k + 1).astype(int))
        if len(edges) < 2:
            raise ValueError(
                f"The time series split leaves none of the {n_rows} rows to be predicted from earlier ones. "
                "Lower the minimum number of training rows, the rows skipped, or the rows in a fold. "
                f"In a script, change {self}."
            )
        check_folds(len(edges) - 1, "Put more rows in a fold, or ask for fewer folds.")

        folds = []
        for start, end in pairwise(edges):
            stop = int(np.searchsorted(moments, moments[start])) - self.offset
            begin = max(0, stop - (self.max_train_size or stop))
            folds.append(Fold(np.sort(order[begin:stop]), np.sort(order[start:end])))
        return folds
