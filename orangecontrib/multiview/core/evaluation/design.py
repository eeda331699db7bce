"""The outer folds of an evaluation, and which of their rows are independent of each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.stats.contingency import crosstab

from ..data.dataset import Dataset, by_first_appearance
from ..splitters import Fold
from ..splitters.rule import split_groups, split_time
from ..stacking.precision import FEW_CASES
from ..targets import Folding
from ..targets.ranking import share_within_folds

#: By default, the folds times the rows stay within this, down to the fewest folds.
MOST_FOLDS_TIMES_ROWS, USUAL_FOLDS, FEWEST_FOLDS = 300_000, 10, 3
#: With fewer groups, or rows of a class, a model would miss those of a large fold.
FEWEST_FOR_FEWER_FOLDS = 100
#: AUC needs this share of the rarer classes' rows to share a fold with another class.
LEAST_SHARE_COMPARED = 0.75
#: Where subjects have several classes, it needs this share of the classes' variance to lie within folds.
LEAST_SHARE_WITHIN = 0.5
#: With fewer cases outside the largest class, each one changes a model noticeably.
FEW_RARER_CASES = 20
#: Balancing may cost a training set this share of its rows or groups.
MOST_LEFT_OUT = 0.25


def default_folds(data: Dataset) -> int:
    """Return ten, or fewer where rows are so plenty that a smaller training set does as well."""
    strata = data.target.strata(data.y)
    rarest = len(data) if strata is None else np.unique(strata, return_counts=True)[1].min()
    if min(rarest, units_of(data).max() + 1) < FEWEST_FOR_FEWER_FOLDS:
        return USUAL_FOLDS
    return max(FEWEST_FOLDS, min(USUAL_FOLDS, MOST_FOLDS_TIMES_ROWS // len(data)))


def for_scoring(data: Dataset, folds: Sequence[Fold]) -> Dataset:
    """Return the data with the target that scores these folds' test rows."""
    tested = np.unique(np.concatenate([fold.test for fold in folds]))
    return replace(data, target=data.target.for_scoring(data.y[tested]))


def units_of(data: Dataset) -> np.ndarray:
    """Return codes from zero for what is independent: groups, sets of copies, or else rows."""
    groups = split_groups(data)
    return np.arange(len(data)) if groups is None else by_first_appearance(groups)


def is_shared(values: np.ndarray, units: np.ndarray) -> bool:
    """Return whether all rows of each unit have the same value."""
    _, firsts, codes = np.unique(units, return_index=True, return_inverse=True)
    return bool((values == values[firsts[codes]]).all())


@dataclass(frozen=True)
class Design:
    """Folds of a dataset. "Tested rows" are the folds' test rows, laid end to end."""

    data: Dataset  # without columns
    folds: Sequence[Fold]
    balanced: bool = False  # whether the training sets were made alike, so that folds can be compared

    @classmethod
    def of(cls, data: Dataset, folds: Sequence[Fold], seed: int) -> Self:
        """Balance the training sets if most folds hold one class, as in leave-one-subject-out.

        Otherwise each model would be trained on fewer of the very class that it is tested on, and score
        below chance on noise.
        """
        design = cls(for_scoring(data.select(()), folds), folds)
        strata, units = data.target.strata(data.y), units_of(data)
        if strata is None or not design.is_crossed:
            return design
        if is_shared(strata, units):
            rarer = strata != np.bincount(strata).argmax()
            compared = sum(rarer[test].sum() for _, test in folds if np.ptp(strata[test]))
            if compared >= LEAST_SHARE_COMPARED * rarer[design.rows].sum():
                return design
        elif share_within_folds(strata[design.rows], design.folding.codes) >= LEAST_SHARE_WITHIN:
            return design
        balanced = _balanced(folds, units, strata, np.random.default_rng(seed))
        return design if balanced is None else cls(design.data, balanced, True)

    @cached_property
    def rows(self) -> np.ndarray:
        """The tested rows' numbers."""
        return np.concatenate([fold.test for fold in self.folds])

    @cached_property
    def tested(self) -> Dataset:
        """The tested rows."""
        return self.data.take(self.rows)

    @property
    def is_crossed(self) -> bool:
        """Whether rows that test one model train another, and the other way round."""
        return len(self.folds) > 1 and split_time(self.data) is None

    @property
    def repeats(self) -> int:
        """How often each tested row is tested."""
        return len(self.rows) // len(np.unique(self.rows))

    @cached_property
    def widening(self) -> float:
        """The factor by which overlapping training sets raise a variance (Nadeau and Bengio, 2003)."""
        if len(self.folds) == 1:
            return 1.0
        overlap = len(self.rows) / sum(len(fold.train) for fold in self.folds)
        return 1 + overlap * len(self.folds) / self.repeats

    @cached_property
    def folding(self) -> Folding:
        """The folds, as scores that rank rows need to know them."""
        sizes = np.array([len(fold.test) for fold in self.folds])
        codes, strata = np.repeat(np.arange(len(sizes)), sizes), self.data.target.strata(self.tested.y)
        if self.balanced or len(sizes) == 1:
            return Folding(np.zeros_like(codes), True)
        if strata is None:
            return Folding(codes, self.is_crossed)
        counts = np.zeros((len(sizes), strata.max() + 1))
        np.add.at(counts, (codes, strata), 1)
        even = self.is_crossed and bool(np.ptp(counts, axis=0).max() <= 1)
        return Folding(codes, even, self.is_crossed and _has_few_cases(self.data))

    @cached_property
    def priors(self) -> np.ndarray:
        """For each tested row, the prediction of a model that ignores the features."""
        return self.joined(
            [np.tile(self.data.take(train).prior, (len(test), 1)) for train, test in self.folds]
        )

    def recent_priors(self, share: float) -> np.ndarray:
        """Return `priors` from only the latest share of each fold's training rows."""
        assert self.data.time is not None
        by_fold = []
        for train, test in self.folds:
            latest = train[np.argsort(self.data.time[train], kind="stable")][
                -int(np.ceil(share * len(train))) :
            ]
            by_fold.append(np.tile(self.prior_of(latest, train), (len(test), 1)))
        return self.joined(by_fold)

    def prior_of(self, rows: np.ndarray, train: np.ndarray) -> np.ndarray:
        """Return some training rows' prior. One row's worth of all keeps few from ruling out a class."""
        overall = self.data.take(train).prior
        return (len(rows) * self.data.take(rows).prior + overall) / (len(rows) + 1) if len(rows) else overall

    def joined(self, predictions: Sequence[np.ndarray]) -> np.ndarray:
        """Return each fold's predictions laid end to end, with room for classes that its training lacked."""
        y, target = self.data.y, self.data.target
        pairs = zip(predictions, self.folds, strict=True)
        return np.concatenate([target.allowing_for(each, y[fold.train], y) for each, fold in pairs])

    @property
    def n_unforeseen(self) -> int:
        """The number of rows that are tested by a model which never saw their class."""
        if not len(self.data.target.labels):
            return 0
        y = self.data.y
        return len(
            np.unique(np.concatenate([test[~np.isin(y[test], y[train])] for train, test in self.folds]))
        )


def _has_few_cases(data: Dataset) -> bool:
    """Not if a subject has several classes: a fold's pairs would share a subject, and be too easy to rank."""
    strata, units = data.target.strata(data.y), units_of(data)
    if strata is None or not is_shared(strata, units):
        return False
    sizes = np.bincount(strata[np.unique(units, return_index=True)[1]])
    return bool(sizes.sum() < FEW_CASES or sizes.sum() - sizes.max() < FEW_RARER_CASES)


def _balanced(
    folds: Sequence[Fold], units: np.ndarray, strata: np.ndarray, generator: np.random.Generator
) -> list[Fold] | None:
    """Folds that all train on equally many units of each stratum, or None if too few would be left.

    A unit counts for the stratum of most of its rows.
    """
    usual = np.ravel(crosstab(units, strata, sparse=True).count.tocsr().argmax(axis=1))
    of_unit = np.unique(usual, return_inverse=True)[1]
    sizes, n_rows = np.bincount(of_unit), np.bincount(units)
    shares = n_rows / np.bincount(of_unit, n_rows)[of_unit]  # of its stratum's rows
    tested = np.array(
        [np.bincount(of_unit[np.unique(units[test])], minlength=len(sizes)) for _, test in folds]
    )
    surplus = tested.max(axis=0) - tested
    if (sizes - tested.max(axis=0)).min() < 2 or surplus.sum(axis=1).max() > MOST_LEFT_OUT * len(of_unit):
        return None
    balanced = []
    for (train, test), counts in zip(folds, surplus, strict=True):
        drawn = generator.permutation(np.unique(units[train]))
        # Units that are as large as the tested ones leave the strata's shares of the rows as they were.
        misfits = np.abs(shares[drawn] - shares[np.unique(units[test])].mean())
        drawn = drawn[np.argsort(misfits, kind="stable")]
        left_out = np.concatenate([drawn[of_unit[drawn] == i][:count] for i, count in enumerate(counts)])
        balanced.append(Fold(train[~np.isin(units[train], left_out)], test))
    return balanced
