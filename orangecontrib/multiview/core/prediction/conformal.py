"""Conformal sets and intervals, from the held-out predictions that a stack already has.

A row is compared with held-out rows from which the views that it lacks were taken away.
"""

import warnings
from collections.abc import Iterator
from numbers import Real
from typing import NamedTuple

import numpy as np

from ..data.dataset import Dataset, Features
from ..exceptions import ViewWarning, counted, quoted
from ..splitters import Fold
from ..splitters.rule import split_groups
from ..stacking.cross_validation import CrossValidation
from ..stacking.model import FittedStack
from ..stacking.out_of_fold import ENOUGH_COMPLETE_ROWS, HeldOut


class Regions(NamedTuple):
    """An answer for each row, and sentences on where the held-out rows were too few."""

    values: np.ndarray  # booleans of shape (n_samples, n_classes), or bounds of shape (n_samples, 2)
    notes: list[str]


class Conformal:
    """Calibrates a stack's predictions for any coverage, and caches the errors of each set of members."""

    def __init__(self, stack: FittedStack) -> None:
        self.combinations, held_out = stack.combinations, stack.held_out
        self.target = held_out.data.target
        self._misfits_of = self.target.choose(classes=_improbability, numbers=_distance)
        # Each fold's combinations are kept, since with many views most sets of members share one.
        validation, rows = CrossValidation(stack), held_out.covered
        own = self.combinations.combiner, self.combinations.usable.tolist(), held_out.predictions
        self._folds = [
            (validation.without(fold, *own), fold.test) for fold in validation.folds or [Fold(rows[:0], rows)]
        ]
        self._known: dict[bytes, tuple[np.ndarray, Dataset]] = {}

    def regions(
        self, predictions: np.ndarray, present: np.ndarray, coverage: float, by_class: bool = False
    ) -> Regions:
        """Return sets of classes, or intervals. `present` has the shape (n_members, n_samples)."""
        if isinstance(coverage, bool) or not isinstance(coverage, Real) or not 0 < coverage < 1:
            raise ValueError(f"coverage must be a number between 0 and 1, such as 0.9, not {coverage!r}.")
        limits, notes = np.empty(predictions.shape), {}
        for members, rows in self._patterns(present):
            misfits, data = self._misfits(members)
            limits[rows], note = (_class_limits if by_class else _common_limit)(misfits, data, coverage)
            notes[note] = None
        notes[_note_on_subjects(self.combinations.held_out.data, coverage)] = None
        answer = self.target.choose(classes=self._sets, numbers=_intervals)
        return Regions(answer(predictions, limits), list(filter(None, notes)))

    def _sets(self, probabilities: np.ndarray, limits: np.ndarray) -> np.ndarray:
        possible = (self.combinations.held_out.data.prior > 0) | (probabilities > 0)
        return (-probabilities <= limits) & possible

    def _patterns(self, present: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each set of members that occurs, with its rows."""
        needed = np.isin(np.arange(len(present)), self.combinations.needed)
        has_all = present[needed].all(axis=0)
        if has_all.any():
            yield needed, np.flatnonzero(has_all)
        if len(others := np.flatnonzero(~has_all)):
            patterns, pattern_of_row = distinct_rows(present[:, others].T)
            for number, members in enumerate(patterns):
                yield members, others[pattern_of_row == number]

    def _misfits(self, members: np.ndarray) -> tuple[np.ndarray, Dataset]:
        """How badly each held-out row is predicted from just these members, and those rows."""
        if (key := members.tobytes()) not in self._known:
            held_out = self.combinations.held_out
            rows, predictions = [], []
            usable = _rows_like(held_out, members)
            if not any(usable[test].any() for _, test in self._folds):  # in time order, only early rows are
                usable[:] = True
            for combinations, test in self._folds:
                if len(test := test[usable[test]]):
                    own = np.where(members[:, None, None], held_out.predictions[:, test], np.nan)
                    predictions.append(combinations.predict(own, held_out.data.features.take(test)))
                    rows.append(test)
            data = held_out.data.take(np.concatenate(rows))
            self._known[key] = self._misfits_of(np.vstack(predictions), data.y), data
        return self._known[key]


def distinct_rows(masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows of a boolean matrix, and each row's position among them.

    Each row is packed into bytes first, which sort many times faster than rows do.
    """
    packed = np.ascontiguousarray(np.packbits(masks, axis=1))
    keys = packed.view(f"S{packed.shape[1]}").ravel()
    _, firsts, positions = np.unique(keys, return_index=True, return_inverse=True)
    return masks[firsts], positions


def _rows_like(held_out: HeldOut, members: np.ndarray) -> np.ndarray:
    """A mask of the rows that have these members. If few do, rows with fewer count too, which widens sets."""
    known = held_out.known
    complete, covered = np.logical_and.reduce(known[members]), np.logical_or.reduce(known)
    some = np.logical_or.reduce(known[members]) if members.any() else covered
    strata = held_out.data.target.strata(held_out.data.y)
    loses_a_class = strata is not None and not np.isin(strata[covered], strata[complete]).all()
    if loses_a_class:
        return covered
    return complete & some if complete.sum() >= min(ENOUGH_COMPLETE_ROWS, some.sum() / 2) else some


def _improbability(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    return -probabilities[np.arange(len(y)), y]  # one minus it would round small probabilities together


def _distance(predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.abs(predictions[:, 0] - y)


def _intervals(predictions: np.ndarray, limits: np.ndarray) -> np.ndarray:
    return np.hstack([predictions - limits, predictions + limits])


def fewest_rows(coverage: float) -> int:
    """Return how many held-out rows it takes to promise this coverage.

    Examples
    --------
    >>> fewest_rows(0.9), fewest_rows(0.99)
    (9, 99)
    """
    return int(np.ceil(coverage / (1 - coverage) - 1e-9))


def _common_limit(misfits: np.ndarray, data: Dataset, coverage: float) -> tuple[float, str]:
    if np.isfinite(limit := _limit(misfits, data, coverage)):
        return limit, ""
    outcome = data.target.choose(classes="the sets hold every class", numbers="the intervals have no ends")
    return limit, (
        f"There are too few rows for a coverage of {100 * coverage:g}%. It takes {fewest_rows(coverage)} "
        f"held-out rows and the model has {len(data)}, so {outcome}."
    )


def _class_limits(misfits: np.ndarray, data: Dataset, coverage: float) -> tuple[np.ndarray, str]:
    by_class = [np.flatnonzero(data.y == label) for label in range(data.n_outputs)]
    limits = np.array([_limit(misfits[rows], data.take(rows), coverage) for rows in by_class])
    if not (rare := np.isinf(limits) & (data.prior > 0)).any():
        return limits, ""
    return limits, (
        f"There are too few rows of {quoted(data.target.labels[rare])} for a coverage of "
        f"{100 * coverage:g}%. That takes {fewest_rows(coverage)} training rows of a class, so every set "
        "includes these classes."
    )


def _note_on_subjects(data: Dataset, coverage: float) -> str:
    if data.groups is None or (count := len(np.unique(data.groups))) >= fewest_rows(coverage):
        return ""
    return (
        f"To promise {100 * coverage:g}% for a new subject, the model needs {fewest_rows(coverage)} "
        f"subjects. It had only {counted(count, 'subject')}, so the true coverage may be lower."
    )


def _limit(misfits: np.ndarray, data: Dataset, coverage: float) -> float:
    """The misfit that a new row stays within, with the chance `coverage`."""
    if len(misfits) < fewest_rows(coverage):
        return np.inf
    order, weights = np.argsort(misfits, kind="stable"), data.unit_weights / len(data)
    reached = np.cumsum(weights[order])

    def quantile(share: float) -> float:
        return float(misfits[order[np.searchsorted(reached[:-1], share - 1e-9)]])

    allowance = coverage * (weights @ weights)  # for the new row itself, as one more among the others
    if (groups := split_groups(data)) is not None:
        # A subject's rows tend to be missed together, and then count as fewer. A high quantile of
        # so few values covers less than it should, on average by the amount that is added here.
        within = misfits <= quantile(coverage)
        share = weights @ within
        sums = np.bincount(np.unique(groups, return_inverse=True)[1], weights * (within - share))
        if sums @ sums > 1e-12:
            n_independent = max(len(sums), share * (1 - share) / (sums @ sums))
            allowance = max(allowance, (coverage - 0.5) / n_independent)
    return quantile(coverage + allowance)


def predict_regions(
    stack: FittedStack, features: Features, coverage: float, by_class: bool = False
) -> np.ndarray:
    """Return the sets or the intervals for new rows, and warn where the held-out rows were too few."""
    members = stack.predict_needed(features)
    predictions = stack.combine(members, features) if len(features) else stack.predict(features)
    regions = Conformal(stack).regions(predictions, ~np.isnan(members[:, :, 0]), coverage, by_class)
    for note in regions.notes:
        warnings.warn(note, ViewWarning, stacklevel=3)
    return regions.values
