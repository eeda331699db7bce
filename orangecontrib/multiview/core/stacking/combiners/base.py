"""What every combiner does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from ....persistence import Saved
from ...data.dataset import Dataset, Features
from ...members import Member
from ...splitters import Fold, make_folds
from ...splitters.rule import can_split

OWN_FOLDS = 5


class Combination(Saved, ABC):
    """A fitted combiner."""

    @abstractmethod
    def predict(self, predictions: np.ndarray, passed: Features) -> np.ndarray:
        """Combine `predictions`, shaped like the held-out ones. `passed` holds the pass-through columns."""

    @property
    @abstractmethod
    def influence(self) -> np.ndarray:
        """How much each member moves the result: not negative, on any common scale."""

    @property
    def shares(self) -> np.ndarray:
        """The influences, scaled to sum to one unless all are zero."""
        return self.influence / (self.influence.sum() or 1)

    def shares_by_class(self, n_classes: int) -> np.ndarray:
        """Return the shares for each class, of shape (n_members, n_classes)."""
        return np.tile(self.shares[:, None], n_classes)

    @property
    def ignored(self) -> np.ndarray:
        """The positions of the members whose predictions are never read."""
        return np.arange(0)


class Combiner(Saved, ABC):
    """A way to combine members."""

    name: str
    selects_views = False
    #: The stack's own weights for the classes. `balance.py` applies them.
    class_weight: Any = None
    #: Whether, without those, it takes the weights that its members' learners were given.
    follows_learners = False

    def with_class_weight(self, class_weight: Any = None, follows_learners: bool = True) -> Self:
        """Return a copy that weighs the classes."""
        weighted = copy(self)
        weighted.class_weight, weighted.follows_learners = class_weight, follows_learners
        return weighted

    @abstractmethod
    def fit(self, members: Sequence[Member], held_out: np.ndarray, data: Dataset, seed: int) -> Combination:
        """Learn from `held_out`, of shape (n_members, n_samples, n_outputs).

        `data` has only the pass-through columns.
        """


def own_folds(data: Dataset, seed: int) -> list[Fold]:
    """Folds for a combiner that cross-validates itself; none if its rows cannot be split."""
    return make_folds(data, "auto", OWN_FOLDS, seed) if len(data) >= 2 * OWN_FOLDS and can_split(data) else []
