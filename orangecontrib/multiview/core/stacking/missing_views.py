"""Combines the members that a row has, with a combiner fitted for just those members."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ...persistence import Saved
from ..data.dataset import Features
from .combiners.base import Combination, Combiner
from .coverage import with_little_evidence, with_probabilities_of
from .out_of_fold import HeldOut, filled

#: With up to so many views, every set of them gets a combiner of its own; and every set that lacks one.
MOST_VIEWS_FOR_ANY_SET, MOST_VIEWS_FOR_ALL_BUT_ONE = 6, 20


@dataclass
class Combinations(Saved):
    """A combiner, fitted for all members, and for fewer when a row first needs that.

    Which fit serves a row depends only on the views that it has, so never on the rest of its batch.
    """

    combiner: Combiner
    held_out: HeldOut
    seed: int
    fitted: dict[tuple[int, ...], Combination] = field(default_factory=dict)
    allowed: Sequence[int] | None = None

    def among(self, positions: Sequence[int]) -> Self:
        """As if there were no other members. The fits are shared."""
        return replace(self, allowed=positions)

    @cached_property
    def usable(self) -> np.ndarray:
        """The members that predicted any row. The others' views were (nearly) empty in training."""
        usable = np.flatnonzero(self.held_out.known.any(axis=1))
        return usable if self.allowed is None else usable[np.isin(usable, self.allowed)]

    def of(self, positions: Sequence[int]) -> Combination:
        """The combination of these members."""
        key = tuple(map(int, positions))
        if key not in self.fitted:
            self.fitted[key] = self.held_out.fit(self.combiner, key, self.seed)
        return self.fitted[key]

    @property
    def full(self) -> Combination:
        """The combination for a row that has every view."""
        return self.of(self.usable.tolist())

    @cached_property
    def needed(self) -> np.ndarray:
        """The members that the full combination reads."""
        if not len(self.usable) or self.judges(self.usable.tolist()):
            return self.usable
        return np.delete(self.usable, self.full.ignored)

    def judges(self, positions: Sequence[int]) -> dict[int, tuple[int, ...]]:
        """For each class that some of these members barely saw, the others. They alone decide on it."""
        uneven = self.held_out.uneven
        unaware = {position: uneven[position].barely_seen for position in positions if position in uneven}
        return {
            label: tuple(i for i in positions if i not in unaware or not unaware[i][label])
            for label in np.flatnonzero(np.any(list(unaware.values()), axis=0)).tolist()
        }

    def _combine(self, positions: Sequence[int], predictions: np.ndarray, passed: Features) -> np.ndarray:
        """Combine the members at `positions`, given the predictions of all members."""

        def combined(some: Sequence[int], rows: Any = slice(None)) -> np.ndarray:
            own = self.held_out.corrected(predictions[list(some)][:, rows], some)
            return self.of(some).predict(
                filled(own), passed if isinstance(rows, slice) else passed.take(rows)
            )

        result = combined(positions)
        if not (judges := self.judges(positions)):
            return result
        verdicts = {}
        for some in set(judges.values()):
            verdicts[some] = np.tile(self.held_out.data.prior, (len(result), 1))
            rows = np.flatnonzero(~np.isnan(predictions[list(some), :, 0]).all(axis=0))
            if len(rows):
                verdicts[some][rows] = combined(some, rows)
        fixed = {label: verdicts[some][:, label] for label, some in judges.items()}
        for label, some in judges.items():
            if not some:  # the prior keeps the class possible, and the little that was seen still counts
                counts = sum(self.held_out.uneven[position].counts for position in positions)
                fixed[label] = with_little_evidence(result[:, label], fixed[label], counts, label)
        return with_probabilities_of(result, fixed)

    def predict(self, predictions: np.ndarray, passed: Features) -> np.ndarray:
        """Combine each row's members. A row with none gets the prior."""
        present = ~np.isnan(predictions[:, :, 0])
        has_all = present[self.needed].all(axis=0)
        if not len(self.usable):
            return np.tile(self.held_out.data.prior, (predictions.shape[1], 1))
        if has_all.all() and not self.held_out.uneven:
            return self.full.predict(predictions[self.usable], passed)
        if has_all.all():
            return self._combine(self.usable.tolist(), predictions, passed)

        result = np.tile(self.held_out.data.prior, (predictions.shape[1], 1))
        for positions, rows in self.rows_served(predictions).items():
            if positions:
                result[rows] = self._combine(positions, predictions[:, rows], passed.take(rows))
        return result

    def rows_served(self, predictions: np.ndarray) -> dict[tuple[int, ...], np.ndarray]:
        """The rows that each set of members serves. The empty set has those without any view."""
        present = ~np.isnan(predictions[:, :, 0])
        has_all = present[self.needed].all(axis=0)
        rows_by_set: dict[tuple[int, ...], list[np.ndarray]] = {tuple(self.usable): [np.flatnonzero(has_all)]}
        others = np.flatnonzero(~has_all)
        patterns, pattern_of_row = np.unique(
            present[np.ix_(self.usable, others)], axis=1, return_inverse=True
        )
        pattern_of_row = pattern_of_row.ravel()
        rows_by_pattern = np.split(others[np.argsort(pattern_of_row)], np.cumsum(np.bincount(pattern_of_row)))
        for pattern, rows in zip(patterns.T, rows_by_pattern, strict=False):
            rows_by_set.setdefault(self._serving(self.usable[pattern]), []).append(rows)
        served = {positions: np.concatenate(parts) for positions, parts in rows_by_set.items()}
        return {positions: rows for positions, rows in served.items() if len(rows)}

    def _serving(self, present: np.ndarray) -> tuple[int, ...]:
        """The members whose combination serves a row. With many views, too many sets occur to fit each."""
        members = self.held_out.members
        n_views, n_present = len(self._view_members[1]), len({members[i].view for i in present})
        exact = n_views <= (
            MOST_VIEWS_FOR_ALL_BUT_ONE if n_present == n_views - 1 else MOST_VIEWS_FOR_ANY_SET
        )
        return tuple(present) if exact or not n_present else self._view_members[0]

    @cached_property
    def _view_members(self) -> tuple[tuple[int, ...], set[str | None]]:
        positions = tuple(i for i in self.usable if not self.held_out.members[i].spans)
        return positions, {self.held_out.members[i].view for i in positions}
