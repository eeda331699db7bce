"""Bootstrap samples for rows in time order: a member trains on earlier rows, and is tested on later ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..data.dataset import Dataset
from .bagging import Bootstrap

#: A member trains on the times up to a point that is drawn between these shares of them.
EARLIEST_END, LATEST_END = 0.1, 0.75
#: This share of the times is then skipped, because rows resemble their neighbours.
GAP = 0.05
#: At most this share is tested. If every member were tested up to the end, the last rows would count most.
TESTED = 0.3


@dataclass(frozen=True)
class ForwardBootstrap(Bootstrap):
    """Here a row's unit is the rank of its time.

    A member that has seen the rows on both sides of a test row can predict it from any feature that drifts.
    """

    overlap: int = 0

    @classmethod
    def of(cls, data: Dataset, seed: int) -> Self:
        """Return the bootstrap for data with two or more distinct times."""
        assert data.time is not None
        return cls(np.unique(data.time, return_inverse=True)[1], seed, data.overlap)

    def _ends(self, number: int) -> tuple[int, int]:
        """The ranks of the first time after the member's training rows, and of its first tested time."""
        n_times = int(self.unit_of_row.max()) + 1
        share = np.random.default_rng([self.seed, number, 2]).uniform(EARLIEST_END, LATEST_END)
        gap = max(int(GAP * n_times), self.overlap)
        end = max(1, min(round(share * n_times), n_times - 1 - gap))
        return end, end + gap

    def draw(self, number: int) -> tuple[np.ndarray, int]:
        generator = np.random.default_rng([self.seed, number])
        rows = np.flatnonzero(self.unit_of_row < self._ends(number)[0])
        counts = np.bincount(generator.choice(rows, len(rows)), minlength=len(self.unit_of_row))
        return counts, int(generator.integers(2**31 - 1))

    def left_out(self, number: int) -> np.ndarray:
        """A stretch of rows after the member's training rows and the gap."""
        later = self.unit_of_row - self._ends(number)[1]
        return np.flatnonzero((later >= 0) & (later < TESTED * (self.unit_of_row.max() + 1)))
