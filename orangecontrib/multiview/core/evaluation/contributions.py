"""What each view contributes, from the losses of subsets of views. A subset refits only the pool."""

from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Any

import numpy as np

from ..stacking.combiners.pool import Pool
from ..stacking.missing_views import Combinations
from .nested_cv import OuterFold

#: Up to so many views, all subsets are tried. Beyond, orders of the views are sampled.
MOST_VIEWS_EXACTLY = 6
SAMPLED_SUBSETS = 64

Subset = frozenset[int]


@dataclass(frozen=True)
class Contributions:
    """One outer fold's. Each array has a column for each of its test rows."""

    unique: np.ndarray  # by view: the loss without it, less the loss with all
    shapley: np.ndarray  # by view
    all_views: np.ndarray  # what the members on all views together add
    best_subsets: list[Subset]  # one of each size, chosen on the training rows
    subset_losses: np.ndarray  # by size


class SubsetPools:
    """The pool on any subset of the views, in one outer fold."""

    def __init__(self, fold: OuterFold, views: list[list[int]], seed: int) -> None:
        self.fold, self.views = fold, views
        self.pools = Combinations(Pool(), fold.held_out, seed)
        self._losses: dict[Subset, np.ndarray] = {}

    def _members(self, subset: Subset) -> list[int]:
        return [position for view in sorted(subset) for position in self.views[view]]

    def _among(self, subset: Subset) -> Combinations:
        return self.pools.among(self._members(subset))

    def loss_of_members(self, positions: list[int]) -> np.ndarray:
        """Each test row's loss under the pool of some members."""
        test = self.fold.test
        return test.losses(self.pools.among(positions).predict(self.fold.predictions, test.features))

    def loss(self, subset: Subset) -> np.ndarray:
        """Each test row's loss. With no view, it is the prior's."""
        if subset not in self._losses:
            self._losses[subset] = self.loss_of_members(self._members(subset))
        return self._losses[subset]

    def training_loss(self, subset: Subset) -> float:
        """The loss on the held-out predictions, which may choose between subsets without bias."""
        held_out = self.fold.held_out
        predictions = self._among(subset).predict(held_out.predictions, held_out.data.features)
        return float(held_out.data.losses(predictions)[held_out.covered].mean())

    def contributions(self, n_stacked: int, generator: np.random.Generator) -> Contributions:
        """Everything that subsets tell."""
        n_views = len(self.views)
        every = frozenset(range(n_views))
        if n_views <= MOST_VIEWS_EXACTLY:
            by_size = [[*map(frozenset, combinations(every, size))] for size in range(n_views + 1)]
            shapley: list[Any] = [
                sum(
                    self._gain(view, subset) / comb(n_views - 1, len(subset))
                    for same_size in by_size
                    for subset in same_size
                    if view not in subset
                )
                / n_views
                for view in range(n_views)
            ]
            best = [min(same_size, key=self.training_loss) for same_size in by_size[1:]]
        else:
            shapley = self._sampled_shapley(generator)
            best = self._by_weight(every)
        return Contributions(
            np.array([self._gain(view, every - {view}) for view in range(n_views)]),
            np.array(shapley),
            self.loss(every) - self.loss_of_members(list(range(n_stacked))),
            best,
            np.array([self.loss(subset) for subset in best]),
        )

    def _gain(self, view: int, subset: Subset) -> np.ndarray:
        return self.loss(subset) - self.loss(subset | {view})

    def _sampled_shapley(self, generator: np.random.Generator) -> list[np.ndarray]:
        """Each order is also taken backwards, so that of two twins each comes first equally often."""
        n_views = len(self.views)
        orders = [
            generator.permutation(n_views).tolist() for _ in range(max(1, SAMPLED_SUBSETS // (2 * n_views)))
        ]
        orders += [order[::-1] for order in orders]
        return [
            np.mean([self._gain(view, frozenset(order[: order.index(view)])) for order in orders], axis=0)
            for view in range(n_views)
        ]

    def _by_weight(self, every: Subset) -> list[Subset]:
        """The best single view, then the others in the order of their weights in the whole pool."""
        whole = self._among(every)
        weights = np.bincount(whole.usable, whole.full.shares, len(self.fold.predictions))
        first = min(every, key=lambda view: self.training_loss(frozenset([view])))
        order = sorted(every, key=lambda view: (view != first, -weights[self.views[view]].sum()))
        return [frozenset(order[:size]) for size in range(1, len(order) + 1)]
