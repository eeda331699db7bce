"""Mixtures of the members' probabilities, with the weights of least log loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import Bounds, minimize, nnls

from ...data.dataset import Dataset, Features
from ...members import Member
from ...targets.classes import LEAST_PROBABILITY, Classes, true_class_probabilities
from .base import Combination, Combiner
from .linear import WeightedSum
from .newton import minimise


class Weights(Combiner):
    """One weight per member, not negative, and summing to one. In regression, of least squared error."""

    name = "weights"

    def fit(self, members: Sequence[Member], held_out: np.ndarray, data: Dataset, seed: int) -> Combination:
        weights = data.target.choose(classes=_of_least_log_loss, numbers=_of_least_squares)(held_out, data)
        return WeightedSum(weights / weights.sum())


def _of_least_squares(held_out: np.ndarray, data: Dataset) -> np.ndarray:
    # The error grows with the square of the weights' sum, so the sum's own term decides only their scale.
    errors = (held_out[:, :, 0] - data.y) * np.sqrt(data.unit_weights / len(data)) / (np.ptp(data.y) or 1)
    design = np.vstack([errors.T, np.ones(len(errors))])
    return nnls(design, np.r_[np.zeros(len(data)), 1], maxiter=100 * len(errors))[0]


def _of_least_log_loss(held_out: np.ndarray, data: Dataset) -> np.ndarray:
    """With the weights' sum added to the loss, the optimum sums to one without a constraint."""
    right, shares = true_class_probabilities(held_out, data.y), data.unit_weights / len(data)
    steadying = 1e-10 * np.eye(len(right))  # equal members would make the Hessian singular

    def objective(weights: np.ndarray) -> tuple[float, Any]:
        mixed = np.maximum(weights @ right, LEAST_PROBABILITY**2)

        def derivatives() -> tuple[np.ndarray, np.ndarray]:
            ratios = right / mixed
            return 1 - ratios @ shares, (ratios * shares) @ ratios.T + steadying

        return weights.sum() - shares @ np.log(mixed), derivatives

    return np.maximum(minimise(objective, np.full(len(right), 1 / len(right)), len(right)), 0)


class ClassWeights(Combiner):
    """For each class, weights of its own that sum to one. In regression it is "weights".

    Each row is rescaled to sum to one, which makes the loss non-convex: the optimum is a local one.
    """

    name = "class-weights"

    def fit(self, members: Sequence[Member], held_out: np.ndarray, data: Dataset, seed: int) -> Combination:
        if not isinstance(data.target, Classes):
            return Weights().fit(members, held_out, data, seed)
        n_members, n_rows, n_classes = held_out.shape
        right, shares = true_class_probabilities(held_out, data.y), data.unit_weights / n_rows
        flat = held_out.transpose(0, 2, 1).reshape(-1, n_rows)
        # Each row's place among the weights of its true class.
        places = (np.arange(n_members)[:, None] * n_classes + data.y).ravel()

        def loss_and_gradient(free: np.ndarray) -> tuple[float, np.ndarray]:
            sums = free.reshape(n_members, n_classes).sum(axis=0)
            weights = free.reshape(n_members, n_classes) / sums
            mixed = np.einsum("mr,mr->r", weights.take(data.y, axis=1), right)
            totals = weights.ravel() @ flat + LEAST_PROBABILITY
            gradient = flat @ (shares / totals) - np.bincount(
                places, (right * (shares / mixed)).ravel(), len(flat)
            )
            by_class = gradient.reshape(weights.shape)
            return shares @ np.log(totals / mixed), (
                (by_class - (by_class * weights).sum(axis=0)) / sums
            ).ravel()

        start = np.full(len(flat), 1 / n_members)
        found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=Bounds(1e-9), tol=1e-8)
        weights = found.x.reshape(n_members, n_classes)
        return ClassMixture(weights / weights.sum(axis=0))


@dataclass(frozen=True)
class ClassMixture(Combination):
    """Fitted weights, of shape (n_members, n_classes)."""

    weights: np.ndarray

    def predict(self, predictions: np.ndarray, passed: Features) -> np.ndarray:
        mixed = np.einsum("mrc,mc->rc", predictions, self.weights)
        return mixed / mixed.sum(axis=1, keepdims=True)

    @property
    def influence(self) -> np.ndarray:
        return self.weights.mean(axis=1)

    def shares_by_class(self, n_classes: int) -> np.ndarray:
        return self.weights
