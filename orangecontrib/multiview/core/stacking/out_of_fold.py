"""The members' out-of-fold predictions, from which combiners are fitted.

A member has no prediction (NaN) in a row that lacks its view.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ...persistence import Saved
from ..data.dataset import Dataset
from ..exceptions import ViewWarning, quoted
from ..members import Member
from ..parallel import single_threaded_blas
from ..targets import Survival
from .combiners.balance import fit_weighted
from .combiners.base import Combination, Combiner
from .combiners.cox import fit_hazards
from .combiners.linear import Average
from .combiners.pool import Pool
from .coverage import Coverage, coverage_of

ENOUGH_COMPLETE_ROWS = 100


@dataclass(frozen=True)
class HeldOut(Saved):
    """All that a combiner learns from. With it, another combiner costs no first-level fit."""

    members: tuple[Member, ...]
    predictions: np.ndarray  # shape (n_members, n_samples, n_outputs)
    data: Dataset  # the targets and the pass-through columns
    heeds_coverage: bool = True
    class_sizes: np.ndarray | None = None  # among all held-out rows, if these are only some of the members

    def restore(self, state: dict[str, Any]) -> None:
        super().restore({"heeds_coverage": False} | state)  # a model of format 1 predicts as it did

    @cached_property
    def known(self) -> np.ndarray:
        """Whether there is a prediction, of shape (n_members, n_samples)."""
        return ~np.isnan(self.predictions[:, :, 0])

    @property
    def covered(self) -> np.ndarray:
        """The rows that some member predicted."""
        return np.flatnonzero(self.known.any(axis=0))

    @cached_property
    def _class_sizes(self) -> np.ndarray | None:
        if self.class_sizes is not None or not self.heeds_coverage:
            return self.class_sizes
        strata = self.data.target.strata(self.data.y)
        if strata is None or not len(self.data.target.labels):
            return None
        return np.bincount(strata[self.covered], minlength=self.data.n_outputs)

    def _coverage(self, rows: np.ndarray) -> Coverage | None:
        """None if the rows represent every class well enough, as they mostly do."""
        if self._class_sizes is None:
            return None
        coverage = coverage_of(self.data.y[rows], self._class_sizes)
        return coverage if coverage.barely_seen.any() or (coverage.factors != 1).any() else None

    @cached_property
    def uneven(self) -> dict[int, Coverage]:
        """By position, the members whose view was measured far more rarely in some classes."""
        return {i: coverage for i, rows in enumerate(self.known) if (coverage := self._coverage(rows))}

    def saved_state(self) -> dict[str, Any]:
        return {name: value for name, value in self.__getstate__().items() if name != "uneven"}

    def corrected(self, predictions: np.ndarray, positions: Sequence[int]) -> np.ndarray:
        """These members' predictions, as if their views had been measured in all classes alike."""
        if self.uneven.keys().isdisjoint(positions):
            return predictions
        predictions = predictions.copy()
        for block, position in zip(predictions, positions, strict=True):
            if position in self.uneven:
                block *= self.uneven[position].factors
                block /= block.sum(axis=1, keepdims=True)
        return predictions

    def fit(self, combiner: Combiner, positions: Sequence[int], seed: int) -> Combination:
        """Fit on the rows that have all these members, or if those are few, on all that have some."""
        known = self.known[list(positions)]
        rows, complete = np.flatnonzero(known.any(axis=0)), np.flatnonzero(known.all(axis=0))
        strata = self.data.target.strata(self.data.y)
        no_class_lost = strata is None or bool(np.isin(strata[rows], strata[complete]).all())
        if coverage := self._coverage(complete):
            no_class_lost = no_class_lost and not coverage.barely_seen.any()
        if len(complete) >= min(ENOUGH_COMPLETE_ROWS, len(rows) / 2) and no_class_lost:
            rows = complete
        predictions = filled(self.corrected(self.predictions[np.ix_(np.array(positions), rows)], positions))
        data = self.data.take(rows)
        if coverage := self._coverage(rows):
            data = replace(data, weights=data.unit_weights * coverage.factors[data.y])
        with single_threaded_blas():
            fit = fit_hazards if isinstance(data.target, Survival) else fit_weighted
            return fit(combiner, [self.members[i] for i in positions], predictions, data, seed)

    def warn_of_unused_views(self) -> None:
        """Name the views that no member could predict from, and those that barely saw a class."""
        used = {member.view for member, rows in zip(self.members, self.known, strict=True) if rows.any()}
        if unused := dict.fromkeys(m.view for m in self.members if m.view not in used and not m.spans):
            message = f"Not used, since too few rows or subjects have it to hold some out: {quoted(unused)}."
            warnings.warn(message, ViewWarning, stacklevel=2)
        for note in self.coverage_notes():
            warnings.warn(note, ViewWarning, stacklevel=2)

    def coverage_notes(self) -> list[str]:
        """A sentence for each view that barely saw some class."""
        classes = {
            self.members[position].view: self.data.target.labels[coverage.barely_seen]
            for position, coverage in self.uneven.items()
            if coverage.barely_seen.any() and not self.members[position].spans
        }
        return [
            f"View '{view}' has few or no training rows of {quoted(names)}, so it has little say there."
            for view, names in classes.items()
        ]

    def only(self, positions: Sequence[int]) -> Self:
        """Some of the members."""
        members = tuple(self.members[i] for i in positions)
        return replace(
            self,
            members=members,
            predictions=self.predictions[list(positions)],
            class_sizes=self._class_sizes,
        )

    def anonymous(self) -> Self:
        """Without the rows' names and other details that a model has no use for."""
        return replace(self, data=self.data.anonymous())


def lone_or_pooled(positions: Sequence[int], follows_learners: bool = True) -> Combiner:
    """Return the combiner for one view's members. A lone member stays as it is, and several are pooled."""
    return Pool().with_class_weight(None, follows_learners) if len(positions) > 1 else Average()


def filled(predictions: np.ndarray) -> np.ndarray:
    """Replace each missing prediction with the mean of the row's other members."""
    missing = np.isnan(predictions)
    return np.where(missing, np.nanmean(predictions, axis=0), predictions) if missing.any() else predictions
