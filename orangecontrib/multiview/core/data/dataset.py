"""A dataset hides the container: it selects rows and columns, and carries along what goes with them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...persistence import Saved
from ..targets import Classes, Target
from .matrices import Matrix


class Features(Saved, ABC):
    """Named columns in one kind of container."""

    names: tuple[str, ...]
    native: Any  # the cells, as an estimator receives them

    @abstractmethod
    def __len__(self) -> int:
        """The number of rows."""

    @abstractmethod
    def take(self, rows: np.ndarray) -> Self:
        """The given rows."""

    @abstractmethod
    def select(self, columns: Sequence[int]) -> Self:
        """The given columns."""

    @abstractmethod
    def after(self, names: Sequence[str], values: np.ndarray) -> Self:
        """New numeric columns, followed by these."""

    @property
    @abstractmethod
    def numbers(self) -> Matrix:
        """The cells as floats: a category is its code, and a missing cell is NaN."""

    @property
    def levels(self) -> tuple[int, ...]:
        """Each column's number of categories; 0 for a numeric column."""
        return (0,) * len(self.names)

    def anonymous(self) -> Self:
        """These columns without whatever else the container says about its rows."""
        return self


@dataclass(frozen=True)
class Dataset(Saved):
    """Features, and for each row its target, weight, group and time."""

    features: Features
    y: np.ndarray
    target: Target  # says what `y` holds
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None  # codes
    time: np.ndarray | None = None
    copies: np.ndarray | None = None  # codes that the exact copies of a row share
    #: For windows of a signal, how many earlier distinct times a row can overlap. As a count, it stays
    #: safe for a subset of the rows, and where only the order of the times is kept.
    overlap: int = 0

    def __len__(self) -> int:
        return len(self.y)

    def __sizeof__(self) -> int:
        # Dask sends a large argument to its workers once, in place of with each job.
        return 8 * len(self) * (len(self.features.names) + 1)

    @property
    def n_outputs(self) -> int:
        """The width of a prediction: a probability per class, or one number."""
        return self.target.n_outputs

    @property
    def has_one_class(self) -> bool:
        """Whether all rows are of the same class."""
        return isinstance(self.target, Classes) and np.ptp(self.y) == 0

    @property
    def targets(self) -> np.ndarray:
        """The predictions that would be perfect."""
        return self.target.perfect(self.y)

    @property
    def unit_weights(self) -> np.ndarray:
        """The weights, scaled to a mean of one."""
        return np.ones(len(self)) if self.weights is None else self.weights / self.weights.mean()

    @property
    def prior(self) -> np.ndarray:
        """The prediction that needs no features: the classes' shares, or the mean."""
        return self.target.prior(self.y, self.unit_weights)

    def losses(self, predictions: np.ndarray) -> np.ndarray:
        """Return each row's log loss, or squared error."""
        return self.target.losses(predictions, self.y)

    def anonymous(self) -> Self:
        """Return the data as a model may keep it: without metas, and with only the order of the times."""
        time = None if self.time is None else np.unique(self.time, return_inverse=True)[1].astype(float)
        groups = None if self.groups is None else by_first_appearance(self.groups)
        return replace(self, features=self.features.anonymous(), groups=groups, time=time)

    def take(self, rows: np.ndarray) -> Self:
        """The given rows."""
        per_row = {name: getattr(self, name) for name in ("y", "weights", "groups", "time", "copies")}
        taken = {name: values[rows] for name, values in per_row.items() if values is not None}
        return replace(self, features=self.features.take(rows), **taken)

    def select(self, columns: Sequence[int]) -> Self:
        """The given columns."""
        return replace(self, features=self.features.select(columns))

    def resampled(self, seed: int) -> Self:
        """Rows drawn in proportion to their weights, for a learner that takes none.

        The draw is systematic: a row comes its expected number of times, rounded up or down.
        """
        if self.weights is None:
            return self
        draws = np.arange(len(self)) + np.random.default_rng(seed).random()
        rows = np.searchsorted(np.cumsum(self.unit_weights)[:-1], draws, side="right")
        return replace(self, weights=None).take(rows)


def by_first_appearance(codes: np.ndarray) -> np.ndarray:
    """Renumber codes in the order in which they first appear, so that they say nothing of their labels."""
    _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[inverse]
