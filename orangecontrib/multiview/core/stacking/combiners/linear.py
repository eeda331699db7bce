"""Combiners whose result is a weighted sum of the members' predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from ...data.dataset import Dataset, Features
from ...members import Member
from .base import Combination, Combiner


@dataclass(frozen=True)
class WeightedSum(Combination):
    """A weight for each member, and an intercept."""

    weights: np.ndarray
    intercept: float = 0.0

    def __call__(self, predictions: np.ndarray) -> np.ndarray:
        return np.tensordot(self.weights, predictions, axes=1) + self.intercept

    def predict(self, predictions: np.ndarray, passed: Features) -> np.ndarray:
        return self(predictions)

    @property
    def influence(self) -> np.ndarray:
        return self.weights


class Average(Combiner):
    """The plain mean."""

    name = "average"

    def fit(self, members: Sequence[Member], held_out: np.ndarray, data: Dataset, seed: int) -> Combination:
        return WeightedSum(np.full(len(members), 1 / len(members)))


def fit_least_squares(predictions: np.ndarray, data: Dataset) -> WeightedSum:
    """Least squares with an intercept and no negative weight, on shape (n_models, n_samples, 1)."""
    predictions, row_weights = predictions[:, :, 0], data.unit_weights
    centres, mean = predictions @ row_weights / len(data), float(data.prior[0])
    scale = np.sqrt(row_weights) / (np.ptp(data.y) or 1)
    design = (predictions - centres[:, None]) * scale
    weights = nnls(design.T, (data.y - mean) * scale, maxiter=100 * len(predictions))[0]
    return WeightedSum(weights, mean - weights @ centres)
