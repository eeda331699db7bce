"""An ensemble's score on new data, where the error that it measures by itself does not give one."""

import numpy as np

from ..base import Constant
from ..data.dataset import Dataset
from ..data.duplicates import mark_copies
from ..parallel import Progress, part_of
from ..splitters import Fold, make_folds
from ..splitters.rule import can_split
from ..stacking.combiners.base import OWN_FOLDS
from ..stacking.precision import FEW_CASES, MANY_CASES, count_cases
from .bagging import Bag
from .base import Curve
from .boosting import Boost


def needs_folds(curve: Curve, data: Dataset) -> bool:
    """Return whether the curve is of training errors, or of out-of-bag errors on few cases.

    The latter are too high: the bags that lack a row have fewer of its class.
    """
    data = mark_copies(data)
    return can_split(data) and (curve.score is None or count_cases(data) < FEW_CASES)


def cross_validated_error(ensemble: Bag | Boost, data: Dataset, seed: int, progress: Progress) -> float:
    """Return the error rate, or the mean squared error, in folds that follow groups, copies and time."""
    data = mark_copies(data)
    folds, errors = _enough_of(make_folds(data, "auto", OWN_FOLDS, seed), data), []
    for number, (train, test) in enumerate(folds):
        share = part_of(progress, number / len(folds), (number + 1) / len(folds))
        training = data.take(train)
        is_learnable = not training.has_one_class and len(training) > 1
        predictor = ensemble.fit(training, seed, share) if is_learnable else Constant(training.prior)
        errors.append(data.target.errors(predictor.predict(data.features.take(test)), data.y[test]))
    rows = np.concatenate([fold.test for fold in folds])
    return float(np.average(np.concatenate(errors), weights=data.unit_weights[rows]))


def _enough_of(folds: list[Fold], data: Dataset) -> list[Fold]:
    """The last folds that together test many cases. Each further one would cost a whole ensemble."""
    counts = np.cumsum([count_cases(data.select(()).take(fold.test)) for fold in reversed(folds)])
    return folds[-1 - int(np.searchsorted(counts, MANY_CASES)) :]
