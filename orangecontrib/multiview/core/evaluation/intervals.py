"""Intervals that allow for overlapping training sets: Nadeau and Bengio's corrected resampled t (2003)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtrit

from ..data.dataset import Dataset
from ..splitters import Fold, make_folds
from ..splitters.rule import can_split, split_time

BLOCKS_OF_ONE_TEST_SET = 10


@dataclass(frozen=True)
class Blocks:
    """Parts of the test predictions, whose scores scatter about the whole's."""

    places: list[np.ndarray]  # among the folds' test rows, laid end to end
    overlap: float  # test rows over training rows; zero where there is one training set

    @classmethod
    def of(cls, data: Dataset, folds: Sequence[Fold], seed: int) -> Self:
        """The folds; or for a single test set, parts of it that keep groups whole."""
        sizes = [len(fold.test) for fold in folds]
        if len(folds) > 1:
            places = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
            return cls(places, sum(sizes) / sum(len(fold.train) for fold in folds))
        test = data.take(folds[0].test)
        if not can_split(test):
            return cls([np.arange(len(test))], 0)
        if (time := split_time(test)) is not None:
            return cls(np.array_split(np.argsort(time), min(BLOCKS_OF_ONE_TEST_SET, len(test))), 0)
        return cls([fold.test for fold in make_folds(test, "kfold", BLOCKS_OF_ONE_TEST_SET, seed)], 0)

    def margin(self, scores: Sequence[float]) -> float:
        """Half the 95% interval, from each block's score. NaN if fewer than two blocks have one."""
        known = np.array(scores)[np.isfinite(scores)]
        if len(known) < 2:
            return np.nan
        return float(
            stdtrit(len(known) - 1, 0.975) * np.sqrt(known.var(ddof=1) * (1 / len(known) + self.overlap))
        )

    def mean_and_margin(self, values: np.ndarray) -> tuple[float, float]:
        """Of a value for each test row."""
        return float(values.mean()), self.margin([values[places].mean() for places in self.places])
