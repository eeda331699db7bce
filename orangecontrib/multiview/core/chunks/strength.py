"""How strong the penalty is: the folds, and the choice among their held-out predictions."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer

from ..data.dataset import Dataset
from ..splitters import Fold, make_folds
from ..splitters.rule import can_split
from ..targets.classes import LEAST_PROBABILITY, log_losses

USUAL_FOLDS = 5
#: More would hardly change the choice.
ENOUGH_HELD_OUT_ROWS = 20_000
N_STRENGTHS = 16
WEAKEST = 1e-3
#: Where no rows can be held out, the strength is this share of the one that sets every weight to zero.
UNTESTED = 0.03
#: A stronger penalty is taken if its loss is above the least by no more standard errors than this.
TOLERANCE = 0.5


def strengths_below(strongest_pull: float, l1_ratio: float) -> np.ndarray:
    """Return falling strengths. The first sets every weight to zero, or nearly so for a ridge."""
    return strongest_pull * np.geomspace(1 / max(l1_ratio, 0.01), WEAKEST, N_STRENGTHS)


def strength_folds(data: Dataset, cv: Any, seed: int) -> list[Fold]:
    """The folds that `cv` asks for; none if it is a number and the rows cannot be split."""
    if cv is not None and not isinstance(cv, Integral):
        return make_folds(data, cv, USUAL_FOLDS, seed)
    if not can_split(data):
        return []
    folds = make_folds(data, "auto", int(cv or USUAL_FOLDS), seed)[::-1]  # in time, the latest first
    held_out = np.cumsum([len(fold.test) for fold in folds])
    return folds if cv else folds[: np.searchsorted(held_out, ENOUGH_HELD_OUT_ROWS) + 1]


class GivenSplits:
    """Pairs of training and test rows as a splitter, for data that keeps only some of those `rows`."""

    def __init__(self, splits: Iterable[Any], rows: np.ndarray) -> None:
        self.splits = [[np.flatnonzero(np.isin(rows, part)) for part in split] for split in splits]

    def split(self, *_data: Any) -> list[list[np.ndarray]]:
        """The pairs."""
        return self.splits


class _Replay(ClassifierMixin, BaseEstimator):
    """Lets a scorer ask for predictions that are made already: X is the probabilities."""

    classes_: np.ndarray

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return X

    def predict(self, X: np.ndarray) -> np.ndarray:
        return X.argmax(axis=1)


def best_step(held_out: np.ndarray, y: np.ndarray, weights: np.ndarray, cv_score: Any) -> int:
    """Return the best strength's position. `held_out` has the shape (n_strengths, n_samples, n_classes).

    All folds' rows are scored at once, since one fold may lack a class.
    """
    if cv_score is None:
        losses = log_losses(held_out, y)
        excess = losses - losses[(losses @ weights).argmin()]
        shares = weights / weights.sum()
        means = excess @ shares
        errors = np.sqrt((excess - means[:, None]) ** 2 @ shares / (weights.sum() / weights.min(initial=1)))
        return int(np.argmax(means <= TOLERANCE * errors))
    present, y = np.unique(y, return_inverse=True)
    replay, scorer = _Replay(), get_scorer(cv_score)
    replay.classes_ = np.arange(len(present))
    chances = held_out[:, :, present] + LEAST_PROBABILITY
    weighted = {"sample_weight": weights} if np.ptp(weights) else {}
    scores = [scorer(replay, each / each.sum(axis=1, keepdims=True), y, **weighted) for each in chances]
    if np.isnan(scores).all():
        raise ValueError(f"cv_score {cv_score!r} is not defined on the held-out rows.")
    return int(np.nanargmax(np.round(scores, 12)))
