"""Sums the values of many combinations of items at once, as products of matrices."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

#: A tile of so many rows and combinations stays in the processor's cache.
ROWS_AT_ONCE, CELLS_AT_ONCE = 1024, 2**16


@dataclass(frozen=True)
class Counter:
    """Counts inside and outside a label. The rows are sorted by class, so that a class is a `span`."""

    values: np.ndarray  # shape (n_items, n_samples)
    weights: np.ndarray
    span: tuple[int, int]
    inside_span: bool  # False for the class's complement
    may_stop: Callable[[], object]  # cancels by raising

    def _tiles(self) -> list[tuple[slice, int]]:
        """Stretches of rows, each with 0 if it is inside the label, and 1 if not."""
        start, end = self.span
        parts = (0, start, False), (start, end, True), (end, len(self.weights), False)
        return [
            (slice(first, min(first + ROWS_AT_ONCE, high)), int(is_span != self.inside_span))
            for low, high, is_span in parts
            for first in range(low, high, ROWS_AT_ONCE)
        ]

    def totals(self) -> np.ndarray:
        """Return the total weight of the rows inside the label, and of those outside it."""
        sums = np.zeros(2)
        for rows, side in self._tiles():
            sums[side] += self.weights[rows].sum()
        return sums

    def singles(self) -> np.ndarray:
        """npos and nneg of each item."""
        sums = np.zeros((2, len(self.values)))
        for rows, side in self._tiles():
            sums[side] += self.values[:, rows] @ self.weights[rows]
        return sums

    def extended(self, combinations: np.ndarray, parents: np.ndarray, added: np.ndarray) -> np.ndarray:
        """npos and nneg of `combinations[parents]`, each with one item `added`. `parents` is sorted."""
        sums, tiles = np.empty((2, len(parents))), self._tiles()
        is_first = np.diff(parents, prepend=-1) > 0
        starts, numbers = np.append(np.flatnonzero(is_first), len(parents)), is_first.cumsum() - 1
        step = CELLS_AT_ONCE // max(128, *(rows.stop - rows.start for rows, _ in tiles))
        for first in range(0, len(starts) - 1, step):
            self.may_stop()
            edges = starts[first : first + step + 1]
            block, factors = slice(edges[0], edges[-1]), combinations[parents[edges[:-1]]].T
            is_needed = np.bincount(added[block]) > 0
            needed = np.flatnonzero(is_needed)
            table = np.zeros((2, factors.shape[1], len(needed)))
            for rows, side in tiles:
                values = self.values[:, rows]
                products = values[factors[0]]
                for items in factors[1:]:
                    products *= values[items]
                table[side] += products @ (values[needed] * self.weights[rows]).T
            places = (numbers[block] - first) * len(needed) + (is_needed.cumsum() - 1)[added[block]]
            sums[:, block] = table.reshape(2, -1).take(places, axis=1)
        return sums
