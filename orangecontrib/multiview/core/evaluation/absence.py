"""What a view's values say, apart from what its absence says.

A view's learner trains on the rows that have the view. If those are mostly of one class, it predicts that
class for whoever has the view, and seems accurate even on noise.
"""

from collections.abc import Sequence

import numpy as np

from ..stacking.missing_views import Combinations
from ..stacking.out_of_fold import HeldOut
from .design import Design, is_shared, units_of
from .nested_cv import OuterFold

#: Absence counts as telling if it lowers the held-out loss of guessing by more than this share.
LEAST_GAIN = 0.005
#: Such a view's values count only with this much evidence. Where they say nothing, the least remainder of
#: its absence would decide the order of the rows.
LEAST_Z = 2.0


def from_absence(design: Design, has_view: np.ndarray) -> np.ndarray:
    """Return the tested rows' predictions from nothing but whether they have the view."""
    by_fold = []
    for train, test in design.folds:
        priors = [design.prior_of(train[has_view[train] == side], train) for side in (False, True)]
        by_fold.append(np.array(priors)[has_view[test].astype(int)])
    return design.joined(by_fold)


def is_telling(design: Design, predictions: np.ndarray) -> bool:
    """Return whether the predictions `from_absence` beat guessing."""
    loss, guessed = (design.tested.losses(each).mean() for each in (predictions, design.priors))
    return bool(guessed - loss > LEAST_GAIN * abs(guessed))


def values_speak(held_out: HeldOut, positions: Sequence[int]) -> bool:
    """Return whether some members' held-out predictions go with the target, among the rows that have them."""
    rows = np.flatnonzero(held_out.known[list(positions)].all(axis=0))
    if len(rows) < 2:
        return False
    data = held_out.data.take(rows)
    expected = data.target.expected_residuals(held_out.predictions[list(positions)][:, rows].mean(axis=0))
    units, residuals = units_of(data), data.target.residuals(data.y)
    if is_shared(data.y, units):  # then a subject is one case
        firsts = np.unique(units, return_index=True)[1]
        means = np.array([np.bincount(units, each) for each in expected.T]) / np.bincount(units)
        expected, residuals = means.T, residuals[firsts]
    expected, residuals = expected - expected.mean(axis=0), residuals - residuals.mean(axis=0)
    # The variance of their product over all permutations of the rows.
    variance = np.sum((expected.T @ expected) * (residuals.T @ residuals)) / max(len(expected) - 1, 1)
    return bool(np.sum(expected * residuals) > LEAST_Z * np.sqrt(max(variance, 1e-300)))


def without_absence(combinations: Combinations, fold: OuterFold) -> np.ndarray:
    """Return the test rows' predictions, less what a row with the same views and typical values would get."""
    held_out, features = fold.held_out, fold.test.features
    typical = np.nansum(held_out.predictions, axis=1) / np.maximum(held_out.known.sum(axis=1), 1)[:, None]
    blank = np.where(np.isnan(fold.predictions), np.nan, typical[:, None])
    said, expected = (combinations.predict(each, features) for each in (fold.predictions, blank))
    return held_out.data.target.shifted(said, expected, held_out.data.prior)
