"""What every combiner does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from ..dataset import Dataset, Features
from ..members import Member


class Combination(ABC):
    """A fitted combiner."""

    @abstractmethod
    def predict(self, predictions: np.ndarray, passed: Features) -> np.ndarray:
        """Combine `predictions` (members by rows by outputs). `passed` holds the pass-through columns."""

    @property
    @abstractmethod
    def influence(self) -> np.ndarray:
        """How much each member moves the result: not negative, on any common scale."""


class Combiner(ABC):
    """A way to combine members."""

    name: str

    @abstractmethod
    def fit(self, members: Sequence[Member], held_out: np.ndarray, data: Dataset, seed: int) -> Combination:
        """Learn from `held_out` (members by rows by outputs). `data` has only the pass-through columns."""
