"""Random folds, with classes spread evenly and groups whole."""

import warnings
from dataclasses import dataclass
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from ...persistence import Saved
from ..data.dataset import Dataset
from ..limits import check_count, check_folds
from .rule import split_groups, split_time


class Fold(NamedTuple):
    """Row numbers to train on, and row numbers to predict."""

    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Repeated(Saved):
    """k folds, drawn several times. Each row's predictions are averaged, which steadies small samples.

    Parameters
    ----------
    times : int, default=5
        The number of draws.

    Examples
    --------
    >>> from orangecontrib.multiview.estimators import MultiViewStackingClassifier, Repeated
    >>> stack = MultiViewStackingClassifier(blending=Repeated(3), k=5)
    """

    times: int = 5

    def check(self, data: Dataset, k: int) -> None:
        """Refuse more folds than the limit."""
        check_count("times", self.times, 1)
        groups = split_groups(data)
        n_units = len(data) if groups is None else len(np.unique(groups))
        check_folds(self.times * min(k, n_units), "Ask for fewer folds or fewer repeats.")

    def folds(self, data: Dataset, k: int, seed: int) -> list[Fold]:
        """Return the folds of each draw in turn."""
        draws = (assign_folds(data, split_groups(data), k, seed + draw) for draw in range(self.times))
        return [_holding_out(fold_of_row == fold) for fold_of_row in draws for fold in np.unique(fold_of_row)]


@dataclass(frozen=True)
class Holdout(Saved):
    """One split, whose held-out rows train the meta-learner.

    The held-out rows are whole groups, or the latest rows if there is a time.

    Parameters
    ----------
    size : float or int, default=0.25
        The share of the rows to hold out, or their number.
    refit : bool, default=True
        Whether the views' learners are then fitted again on all rows.

    Examples
    --------
    >>> from orangecontrib.multiview.estimators import Holdout, MultiViewStackingClassifier
    >>> stack = MultiViewStackingClassifier(blending=Holdout(0.3))
    """

    size: float = 0.25
    refit: bool = True

    def folds(self, data: Dataset, k: int, seed: int) -> list[Fold]:
        """The one fold."""
        limit = len(data) if isinstance(self.size, Integral) else 1
        if not isinstance(self.size, Real) or not 0 < self.size < limit:
            raise ValueError(
                f"The holdout's size must be a share between 0 and 1, or fewer than {len(data)} rows, "
                f"not {self.size!r}."
            )
        wanted = self.size if isinstance(self.size, Integral) else np.ceil(self.size * len(data))
        if (time := split_time(data)) is not None:
            _, unit_of_row, sizes = np.unique(-time, return_inverse=True, return_counts=True)
            order = np.arange(len(sizes))
        else:
            unit_of_row, sizes, main_class, tie_breaker = _units(data, split_groups(data), seed)
            # Each class's units are spread evenly along the order, so any beginning of it is stratified.
            by_class = np.lexsort((tie_breaker, main_class))
            _, starts, classes, counts = np.unique(
                main_class[by_class], return_index=True, return_inverse=True, return_counts=True
            )
            order = by_class[
                np.argsort((np.arange(len(sizes)) - starts[classes] + 0.5) / counts[classes], kind="stable")
            ]
        if len(sizes) < 2:
            raise ValueError("All rows have the same time, so none can be held out.")
        n_units = np.abs(np.cumsum(sizes[order])[:-1] - wanted).argmin() + 1
        return [_holding_out(np.isin(unit_of_row, order[:n_units]))]


def assign_folds(data: Dataset, groups: np.ndarray | None, k: int, seed: int) -> np.ndarray:
    """Each row's fold. `k` shrinks to what the data allows."""
    k, strata = min(k, len(data)), data.target.strata(data.y)
    if groups is None and (strata is None or np.bincount(strata).max() >= k):
        splitter = (KFold if strata is None else StratifiedKFold)(k, shuffle=True, random_state=seed)
        fold_of_row = np.empty(len(data), dtype=np.intp)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
            for fold, (_, test) in enumerate(splitter.split(data.y, strata)):
                fold_of_row[test] = fold
        return fold_of_row
    # Give units to the folds in turn. StratifiedKFold refuses classes that are all rarer than k, and
    # StratifiedGroupKFold can leave a fold empty, and takes minutes when most groups are single rows.
    unit_of_row, sizes, main_class, tie_breaker = _units(data, groups, seed)
    fold_of_unit = np.empty(len(sizes), dtype=np.intp)
    fold_of_unit[np.lexsort((tie_breaker, -np.log2(sizes).round(), main_class))] = np.arange(len(sizes)) % k
    return fold_of_unit[unit_of_row]


def _units(data: Dataset, groups: np.ndarray | None, seed: int) -> tuple[np.ndarray, ...]:
    """Groups or single rows: each row's unit, and each unit's size, main class and a random number.

    None of these depends on the order of the groups' or the classes' labels.
    """
    groups = np.arange(len(data)) if groups is None else groups
    _, first_rows, unit_of_row, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    if len(sizes) < 2:
        raise ValueError(
            "All rows come from one subject, and holding out subjects needs two or more. "
            "Add other subjects, or set Subject to (none) in View Splitter."
        )
    main_class = np.zeros(len(sizes), dtype=np.intp)
    if (strata := data.target.strata(data.y)) is not None:
        _, firsts, classes = np.unique(strata, return_index=True, return_inverse=True)
        pairs, counts = np.unique(unit_of_row * len(data) + firsts[classes], return_counts=True)
        pairs = pairs[np.argsort(counts, kind="stable")]
        main_class[pairs // len(data)] = pairs % len(data)
    return unit_of_row, sizes, main_class, np.random.default_rng(seed).random(len(data))[first_rows]


def _holding_out(held_out: np.ndarray) -> Fold:
    return Fold(np.flatnonzero(~held_out), np.flatnonzero(held_out))
