"""The members' out-of-fold predictions, from which combiners are fitted.

A member has no prediction (NaN) in a row that lacks its view.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...persistence import Saved
from ..data.dataset import Dataset
from ..exceptions import ViewWarning, quoted
from ..members import Member
from ..parallel import single_threaded_blas
from .combiners.base import Combination, Combiner
from .combiners.linear import Average
from .combiners.pool import Pool

ENOUGH_COMPLETE_ROWS = 100


@dataclass(frozen=True)
class HeldOut(Saved):
    """All that a combiner learns from. With it, another combiner costs no first-level fit."""

    members: tuple[Member, ...]
    predictions: np.ndarray  # members by rows by outputs
    data: Dataset  # the targets and the pass-through columns

    @cached_property
    def known(self) -> np.ndarray:
        """Members by rows: whether there is a prediction."""
        return ~np.isnan(self.predictions[:, :, 0])

    @property
    def covered(self) -> np.ndarray:
        """The rows that some member predicted."""
        return np.flatnonzero(self.known.any(axis=0))

    def fit(self, combiner: Combiner, positions: Sequence[int], seed: int) -> Combination:
        """Fit on the rows that have all these members, or if those are few, on all that have some."""
        known = self.known[list(positions)]
        rows, complete = np.flatnonzero(known.any(axis=0)), np.flatnonzero(known.all(axis=0))
        strata = self.data.target.strata(self.data.y)
        no_class_lost = strata is None or np.isin(strata[rows], strata[complete]).all()
        if len(complete) >= min(ENOUGH_COMPLETE_ROWS, len(rows) / 2) and no_class_lost:
            rows = complete
        predictions = filled(self.predictions[np.ix_(np.array(positions), rows)])
        with single_threaded_blas():
            return combiner.fit([self.members[i] for i in positions], predictions, self.data.take(rows), seed)

    def warn_of_unused_views(self) -> None:
        """Name the views that no member could predict from."""
        used = {member.view for member, rows in zip(self.members, self.known, strict=True) if rows.any()}
        if unused := dict.fromkeys(m.view for m in self.members if m.view not in used and not m.spans):
            message = f"Not used, since too few rows or groups have it to hold some out: {quoted(unused)}."
            warnings.warn(message, ViewWarning, stacklevel=2)

    def only(self, positions: Sequence[int]) -> Self:
        """Some of the members."""
        members = tuple(self.members[i] for i in positions)
        return replace(self, members=members, predictions=self.predictions[list(positions)])

    def anonymous(self) -> Self:
        """Without the rows' names and other details that a model has no use for."""
        return replace(self, data=self.data.anonymous())


def lone_or_pooled(positions: Sequence[int]) -> Combiner:
    """How a view's own members speak as one: a lone member as it is, and several through the pool."""
    return Pool() if len(positions) > 1 else Average()


def filled(predictions: np.ndarray) -> np.ndarray:
    """Absent members say what the row's other members say on average."""
    missing = np.isnan(predictions)
    return np.where(missing, np.nanmean(predictions, axis=0), predictions) if missing.any() else predictions
