"""The second level of nested cross-validation: each fold's combiners, and its pools of subsets of views."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..parallel import Job, Progress, part_of, run_jobs
from ..splitters import Fold
from ..stacking.combiners.base import Combiner
from ..stacking.combiners.linear import Average
from ..stacking.missing_views import Combinations
from ..stacking.out_of_fold import lone_or_pooled
from ..stacking.stack import Stack
from ..views.missing import rows_for_members
from .absence import values_speak, without_absence
from .contributions import Choices, Subset, SubsetPools
from .nested_cv import NestedFits, OuterFold, fit_nested
from .scoring import Replicates, Scoring


@dataclass(frozen=True)
class FittedModels:
    """All that is slow to make. The lists have an entry for each outer fold."""

    first_level: NestedFits
    predictions: Sequence[list[np.ndarray]]  # by each view, their concatenation, their average and the stack
    pools: list[SubsetPools]
    choices: Sequence[Choices]
    having: list[np.ndarray]  # for each view, a mask of the rows that have it
    combiner: Combiner
    seed: int


def fit_models(
    stack: Stack, data: Dataset, outer: Sequence[Fold], seed: int, progress: Progress
) -> FittedModels:
    """Fit every model. All fitting, the combiners' included, happens inside a fold's training rows."""
    fits = fit_nested(stack, data, outer, seed, part_of(progress, 0, 0.85))
    layout = NestedFits([], fits.n_stacked, fits.concatenated, fits.views)
    worker_payload = (stack.combiner, fits.folds[0].test.features.take(np.arange(0)))
    jobs = [
        Job(partial(_second_level, layout, stack.combiner, seed, number), fold, worker_payload)
        for number, fold in enumerate(fits.folds)
    ]
    predictions, fitted, choices = zip(*run_jobs(jobs, stack.n_jobs, part_of(progress, 0.85, 1)), strict=True)
    views = list(fits.views.values())
    pools = [SubsetPools(fold, views, seed) for fold in fits.folds]
    for each, combinations in zip(pools, fitted, strict=True):
        each.pools.fitted.update(combinations)
    having = rows_for_members(data.features, [stack.members[positions[0]] for positions in views])
    return FittedModels(fits, predictions, pools, choices, having, stack.combiner, seed)


def _second_level(
    layout: NestedFits, combiner: Combiner, seed: int, number: int, fold: OuterFold
) -> tuple[list[np.ndarray], Any, Choices]:
    """Each model's predictions, the fitted pools of subsets, and the choices among those."""

    def combined(positions: list[int], how: Combiner) -> np.ndarray:
        return (
            Combinations(how, fold.held_out, seed)
            .among(positions)
            .predict(fold.predictions, fold.test.features)
        )

    views = list(layout.views.values())
    models = [combined(positions, lone_or_pooled(positions)) for positions in (*views, layout.concatenated)]
    models.append(combined([position for view in views for position in view], Average()))
    models.append(combined(list(range(layout.n_stacked)), combiner))
    pools = SubsetPools(fold, views, seed)
    choices = pools.choose(np.random.default_rng([seed, number]))
    return models, pools.pools.fitted, choices


class PoolScores:
    """Scores the pools of all folds together. It keeps their scores only, as predictions can be large.

    Where it is given views, it counts only what their values say. `telling` are those whose absence would
    say something too.
    """

    def __init__(
        self,
        fitted: FittedModels,
        scoring: Scoring,
        telling: Collection[int],
        may_cancel: Callable[[], object],
    ) -> None:
        self.fitted, self.scoring, self.may_cancel = fitted, scoring, may_cancel
        self.folds, self.telling = fitted.pools, frozenset(telling)
        self._silent = [
            {view for view in telling if not values_speak(each.fold.held_out, each.views[view])}
            for each in self.folds
        ]
        self._scored: dict[tuple[Subset, ...], Replicates] = {}

    def _predict(self, number: int, how: Combinations, positions: Sequence[int], views: Subset) -> np.ndarray:
        pools, silent = self.folds[number], views & self._silent[number]
        if silent:  # this also leaves out the members that need all views
            positions = pools.members(views - silent)
        if (views & self.telling) - silent:
            return without_absence(how.among(positions), pools.fold)
        return how.among(positions).predict(pools.fold.predictions, pools.fold.test.features)

    def from_values(self, combiner: Combiner, positions: Sequence[int], views: Subset) -> np.ndarray:
        """Return the tested rows' predictions by a combiner of these views' members."""
        combinations = [Combinations(combiner, each.fold.held_out, self.fitted.seed) for each in self.folds]
        return self.scoring.design.joined(
            [self._predict(*each, positions, views) for each in enumerate(combinations)]
        )

    def of_members(self, positions: Sequence[int], views: Subset = frozenset()) -> Replicates:
        """Score the pool of some members."""
        by_fold = [self._predict(i, each.pools, positions, views) for i, each in enumerate(self.folds)]
        return self.scoring(self.scoring.design.joined(by_fold))

    def of_views(self, subset: Subset) -> Replicates:
        """Score the pool of some views."""
        return self.of_subsets((subset,) * len(self.folds))

    def of_subsets(self, subsets: tuple[Subset, ...]) -> Replicates:
        """Score pools with a subset of the views for each fold."""
        if subsets not in self._scored:
            self.may_cancel()
            by_fold = [
                self._predict(number, fold.pools, fold.members(subset), subset)
                for number, (fold, subset) in enumerate(zip(self.folds, subsets, strict=True))
            ]
            self._scored[subsets] = self.scoring(self.scoring.design.joined(by_fold))
        return self._scored[subsets]
