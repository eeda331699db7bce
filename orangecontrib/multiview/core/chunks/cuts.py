"""Where a numeric column is cut, and how its values are ranked."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import xlogy

MOST_KNOTS = 1000
#: Allows for floating-point error, so that 4.3 + 2 * 1.2 counts as 6.7.
SLACK = 1e-9


@dataclass(frozen=True)
class Distribution:
    """A column's known cells. A gap between two of its `values` is numbered as the upper one."""

    values: np.ndarray  # distinct and sorted
    places: np.ndarray  # each cell's, in `values`
    y: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, cells: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Self:
        """Return the distribution of the cells that are not missing."""
        known = ~np.isnan(cells)
        values, places = np.unique(cells[known], return_inverse=True)
        return cls(values, places, y[known], weights[known])

    @cached_property
    def counts(self) -> np.ndarray:
        """Each value's weight, in rows. Whole weights count as repeated rows."""
        return np.bincount(self.places, self.weights) / self.weights.min(initial=1)

    def range_knots(self) -> np.ndarray:
        """The places and heights of a straight ramp."""
        return np.array([self.values[[0, -1]], [0, 1]])

    def rank_knots(self) -> np.ndarray:
        """The places and heights of a ramp on which the values are spread evenly."""
        ranks = (self.counts.cumsum() - (self.counts + 1) / 2) / (self.counts.sum() - 1)
        ranks[0], ranks[-1] = 0, 1
        knots = np.array([self.values, ranks])
        if len(ranks) <= MOST_KNOTS:
            return knots
        return knots[:, np.unique(np.searchsorted(ranks, np.linspace(0, 1, MOST_KNOTS)))]

    def equal_widths(self, k: int) -> np.ndarray:
        """The gaps that make k intervals of one width."""
        shares = (self.values - self.values[0]) / (self.values[-1] - self.values[0])
        return self._distinct(np.searchsorted(shares, np.arange(1, k) / k - SLACK))

    def equal_counts(self, k: int) -> np.ndarray:
        """The gaps that make k intervals with as many rows."""
        shares = (self.counts.cumsum() - 1) / (self.counts.sum() - 1)
        return self._distinct(np.searchsorted(shares, np.arange(1, k) / k - SLACK))

    def _distinct(self, gaps: np.ndarray) -> np.ndarray:
        """Cuts around an empty interval share a gap, and so merge."""
        return np.unique(gaps.clip(1, len(self.values) - 1))

    def least_entropy(self, k: int) -> np.ndarray:
        """Up to k - 1 gaps, each in turn the one that tells most about the class."""
        below = np.zeros((len(self.values) + 1, self.y.max() + 1))
        np.add.at(below, (self.places + 1, self.y), self.weights / self.weights.sum())
        below = below.cumsum(axis=0)
        gains = np.zeros(len(self.values))
        edges, changed = [0, len(self.values)], [(0, len(self.values))]
        for _ in range(k - 1):
            for start, end in changed:
                inner = below[start + 1 : end]
                parts = _entropy(inner - below[start]) + _entropy(below[end] - inner)
                gains[start + 1 : end] = _entropy(below[end] - below[start]) - parts
            gap = int(np.argmax(gains > gains.max() - SLACK))
            if gains[gap] < SLACK:
                break
            gains[gap] = 0
            place = int(np.searchsorted(edges, gap))
            changed = [(edges[place - 1], gap), (gap, edges[place])]
            edges.insert(place, gap)
        return np.array(edges[1:-1], dtype=int)

    @cached_property
    def decimals(self) -> float:
        """The number of decimals that the column is written with."""
        for decimals in range(10):
            rounded = self.values.round(decimals)
            if ((rounded == self.values) | (rounded.astype(np.float32) == self.values)).all():
                return decimals
        return math.inf

    def _as_written(self, value: float) -> float:
        """Round to the column's decimals, because float32 stores 1.4 as 1.39999998."""
        return value if self.decimals == math.inf else round(value, int(self.decimals))

    def cut_in(self, gap: int) -> float:
        """Return the roundest number inside a gap, or its upper end if the column has too few decimals."""
        low, high = map(self._as_written, self.values[gap - 1 : gap + 1].tolist())
        coarsest = -math.floor(math.log10(max(-low, high))) - 1
        for decimals in range(coarsest, int(min(self.decimals, coarsest + 17)) + 1):
            if low < (cut := round((low + high) / 2, decimals)) < high:
                return cut + 0.0  # never -0
        return min(high, float(self.values[gap])) + 0.0

    def written(self, cut: float) -> str:
        """The cut in full, and without a point only in a column of whole numbers."""
        text = repr(self._as_written(cut))
        return text.removesuffix(".0") if self.decimals == 0 else text


def _entropy(counts: np.ndarray) -> np.ndarray:
    """Return the entropy of the class counts along the last axis, times their total."""
    total = counts.sum(axis=-1)
    return xlogy(total, total) - xlogy(counts, counts).sum(axis=-1)
