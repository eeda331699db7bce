"""What each view contributes, from the scores of subsets of views. A subset refits only the pool."""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import comb
from typing import Any, NamedTuple

import numpy as np

from ..stacking.combiners.pool import Pool
from ..stacking.missing_views import Combinations
from .nested_cv import OuterFold
from .scoring import Replicates

#: Up to so many views, all subsets are tried. Beyond, orders of the views are sampled.
MOST_VIEWS_EXACTLY = 6
SAMPLED_SUBSETS = 64

Subset = frozenset[int]


class Choices(NamedTuple):
    """One outer fold's."""

    best: list[Subset]  # one of each size, chosen on the training rows
    orders: list[list[int]]  # of the views, for sampled Shapley values; none if those are exact


class SubsetPools:
    """The pool on any subset of the views, in one outer fold."""

    def __init__(self, fold: OuterFold, views: list[list[int]], seed: int) -> None:
        self.fold, self.views = fold, views
        self.pools = Combinations(Pool(), fold.held_out, seed)

    def members(self, subset: Subset) -> list[int]:
        """Return the positions of the views' members."""
        return [position for view in sorted(subset) for position in self.views[view]]

    def predict(self, positions: Sequence[int]) -> np.ndarray:
        """Return the test rows' predictions by the pool of some members. With none, they are the prior."""
        return self.pools.among(positions).predict(self.fold.predictions, self.fold.test.features)

    def training_loss(self, subset: Subset) -> float:
        """Return the loss on the held-out predictions, which may choose between subsets without bias."""
        held_out = self.fold.held_out
        pool = self.pools.among(self.members(subset))
        predictions = pool.predict(held_out.predictions, held_out.data.features)
        return float(held_out.data.losses(predictions)[held_out.covered].mean())

    def choose(self, generator: np.random.Generator) -> Choices:
        """Fit the pools that contributions need, and choose the best subsets."""
        n_views = len(self.views)
        if n_views <= MOST_VIEWS_EXACTLY:
            sizes = range(1, n_views + 1)
            return Choices([min(_subsets(n_views, size), key=self.training_loss) for size in sizes], [])
        # Each order is also taken backwards, so that of two twins each comes first equally often.
        orders = [
            generator.permutation(n_views).tolist() for _ in range(max(1, SAMPLED_SUBSETS // (2 * n_views)))
        ]
        orders += [order[::-1] for order in orders]
        for order in orders:
            for size in range(1, n_views):
                self.predict(self.members(frozenset(order[:size])))
        return Choices(self._by_weight(frozenset(range(n_views))), orders)

    def _by_weight(self, every: Subset) -> list[Subset]:
        """The best single view, then the others in the order of their weights in the whole pool."""
        whole = self.pools.among(self.members(every))
        weights = np.bincount(whole.usable, whole.full.shares, len(self.fold.predictions))
        first = min(every, key=lambda view: self.training_loss(frozenset([view])))
        order = sorted(every, key=lambda view: (view != first, -weights[self.views[view]].sum()))
        return [frozenset(order[:size]) for size in range(1, len(order) + 1)]


def _subsets(n_views: int, size: int) -> list[Subset]:
    return [*map(frozenset, combinations(range(n_views), size))]


def shapley_value(
    view: int, choices: Sequence[Choices], scored: Callable[[tuple[Subset, ...]], Replicates]
) -> Replicates:
    """Return the view's mean change to the scores. `scored` takes a subset for each fold."""

    def change(subsets: Sequence[Subset]) -> Replicates:
        return scored(tuple(subset | {view} for subset in subsets)) - scored(tuple(subsets))

    if choices[0].orders:
        draws = zip(*(each.orders for each in choices), strict=True)
        return np.mean([change([frozenset(o[: o.index(view)]) for o in orders]) for orders in draws], axis=0)
    n_views = len(choices[0].best)
    total: Any = sum(
        change([subset] * len(choices)) / comb(n_views - 1, size)
        for size in range(n_views)
        for subset in _subsets(n_views, size)
        if view not in subset
    )
    return total / n_views
