"""Isotonic calibration of a combiner, and meta-self-learner's third layer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.isotonic import IsotonicRegression

from ...data.dataset import Dataset, Features
from ...members import Member
from ...targets import Classes
from .base import Combination, Combiner, own_folds
from .weights import ClassWeights, Weights


class Calibrated(Combiner):
    """Maps each class's probability through a rising curve, learnt from cross-validated predictions."""

    def __init__(self, combiner: Combiner) -> None:
        self.combiner = combiner
        self.name = f"calibrated-{combiner.name}"

    def fit(self, members: Sequence[Member], held_out: np.ndarray, data: Dataset, seed: int) -> Combination:
        combination = self.combiner.fit(members, held_out, data, seed)
        if not isinstance(data.target, Classes) or not (folds := own_folds(data, seed)):
            return combination
        fits = [self.combiner.fit(members, held_out[:, train], data.take(train), seed) for train, _ in folds]
        unseen = np.vstack(
            [
                fit.predict(held_out[:, test], data.features)
                for fit, (_, test) in zip(fits, folds, strict=True)
            ]
        )
        tested = data.take(np.concatenate([fold.test for fold in folds]))
        curves = [
            IsotonicRegression().fit(probabilities, truth, tested.weights)
            for probabilities, truth in zip(unseen.T, tested.targets.T, strict=True)
        ]
        return Calibration(combination, [(c.X_thresholds_, c.y_thresholds_) for c in curves], 1 / len(tested))


@dataclass(frozen=True)
class Calibration(Combination):
    """A combination, and a curve for each class."""

    combination: Combination
    curves: list[tuple[np.ndarray, np.ndarray]]
    raw_share: float  # about one row's worth, since a curve's zero would call a class impossible

    def predict(self, predictions: np.ndarray, passed: Features) -> np.ndarray:
        raw = self.combination.predict(predictions, passed)
        mapped = np.column_stack(
            [np.interp(column, *curve) for column, curve in zip(raw.T, self.curves, strict=True)]
        )
        mapped += self.raw_share * raw
        return mapped / mapped.sum(axis=1, keepdims=True)

    @property
    def influence(self) -> np.ndarray:
        return self.combination.influence

    def shares_by_class(self, n_classes: int) -> np.ndarray:
        return self.combination.shares_by_class(n_classes)


class Layered(Combiner):
    """4/9, 2/9, 2/9 and 1/9 of weights, calibrated weights, class-weights and calibrated class-weights."""

    name = "layered"

    def fit(self, members: Sequence[Member], held_out: np.ndarray, data: Dataset, seed: int) -> Combination:
        parts = []
        for combiner, share in ((Weights(), 4 / 9), (ClassWeights(), 2 / 9)):
            calibrated = Calibrated(combiner).fit(members, held_out, data, seed)
            plain = calibrated.combination if isinstance(calibrated, Calibration) else calibrated
            parts += [(share, plain), (share / 2, calibrated)]
        return Blend(parts)


@dataclass(frozen=True)
class Blend(Combination):
    """Fixed shares of several combinations."""

    parts: list[tuple[float, Combination]]

    def predict(self, predictions: np.ndarray, passed: Features) -> np.ndarray:
        return np.sum([share * part.predict(predictions, passed) for share, part in self.parts], axis=0)

    @property
    def influence(self) -> np.ndarray:
        return np.sum([share * part.influence for share, part in self.parts], axis=0)

    def shares_by_class(self, n_classes: int) -> np.ndarray:
        return np.sum([share * part.shares_by_class(n_classes) for share, part in self.parts], axis=0)
