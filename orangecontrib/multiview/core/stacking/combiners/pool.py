"""The default combiner: a softmax of the members' weighted log-probabilities.

It has one weight per member and one bias per class, few enough to learn from thirty rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax

from ....persistence import Saved
from ...data.dataset import Dataset, Features
from ...data.duplicates import merge_copies
from ...members import Member
from .base import Combination, Combiner
from .linear import fit_least_squares
from .newton import Objective, minimise

#: Added to probabilities before their logarithm, so that one member's zero is no veto.
FLOOR, CALIBRATED_FLOOR = 0.03, 1e-6
#: Priors: the weights are alike, their sum is finite, and the biases are small.
UNEVENNESS_PENALTY, TOTAL_PENALTY, BIAS_PENALTY = 5.0, 0.05, 0.5
#: So few parameters gain nothing from more rows times classes than this.
MOST_CELLS = 300_000


class Pool(Combiner):
    """Minimises log loss, or squared error in regression."""

    name = "pool"

    def fit(self, members: Sequence[Member], held_out: np.ndarray, data: Dataset, seed: int) -> Combination:
        fit: Any = data.target.choose(
            classes=partial(self._fit_probabilities, members), numbers=fit_least_squares
        )
        return fit(held_out, data)

    def _fit_probabilities(
        self, members: Sequence[Member], held_out: np.ndarray, data: Dataset
    ) -> Combination:
        data, rows, _ = merge_copies(data)  # a copy is no further evidence against the priors
        held_out = held_out[:, rows]
        floors = floors_of(members)
        # The members may know a class that the held-out rows happen to lack.
        possible = np.flatnonzero(data.prior + held_out.max(axis=(0, 1)))
        scores = np.log(held_out + floors[:, None, None])
        return PooledProbabilities(floors, fit_softmax(scores, data, possible, same_units=True))


def floors_of(members: Sequence[Member]) -> np.ndarray:
    """What is added to each member's probabilities before their logarithm."""
    return np.array([CALIBRATED_FLOOR if member.trainer.calibrated else FLOOR for member in members])


@dataclass(frozen=True)
class Softmax(Saved):
    """Probabilities from several models' class scores."""

    weights: np.ndarray
    biases: np.ndarray  # minus infinity for a class that the data never had
    spreads: np.ndarray  # how much each model's scores vary between rows

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return softmax(np.tensordot(self.weights, scores, axes=1) + self.biases, axis=1)


@dataclass(frozen=True)
class PooledProbabilities(Combination):
    """A fitted pool."""

    floors: np.ndarray
    softmax: Softmax

    def predict(self, predictions: np.ndarray, passed: Features) -> np.ndarray:
        return self.softmax(np.log(predictions + self.floors[:, None, None]))

    @property
    def influence(self) -> np.ndarray:
        return self.softmax.weights * self.softmax.spreads


def fit_softmax(
    scores: np.ndarray, data: Dataset, possible: np.ndarray | None = None, same_units: bool = False
) -> Softmax:
    """Fit non-negative weights and biases to `scores`, of shape (n_models, n_samples, n_classes)."""
    seen = np.arange(data.n_outputs) if possible is None else possible
    rows, row_weights = _sample(data, 1 + len(data) * len(seen) // MOST_CELLS)
    y = np.searchsorted(seen, data.y[rows])
    # Classes before rows: NumPy is slow at summing along a short last axis.
    scores = np.ascontiguousarray(scores[:, rows][:, :, seen].transpose(0, 2, 1))
    scores -= scores.mean(axis=1, keepdims=True)
    spreads = np.sqrt(scores.var(axis=2).mean(axis=1))
    sizes = np.sqrt((scores**2).mean(axis=1) @ row_weights / row_weights.sum()) + 1e-6
    if same_units:  # then a model that barely varies is not blown up to the size of the others
        sizes[:] = sizes.max()
    scores /= sizes[:, None, None]

    n_models = len(scores)
    start = np.concatenate([np.full(n_models, 1 / n_models), np.zeros(len(seen))])
    ridge = np.diag(np.repeat([UNEVENNESS_PENALTY, BIAS_PENALTY], [n_models, len(seen)]))
    ridge[:n_models, :n_models] += TOTAL_PENALTY - UNEVENNESS_PENALTY / n_models
    best = minimise(log_loss_objective(scores, y, row_weights, ridge), start, n_models)
    biases = np.full(data.n_outputs, -np.inf)
    biases[seen] = best[n_models:]
    return Softmax(best[:n_models] / sizes, biases, spreads)


def _sample(data: Dataset, step: int) -> tuple[Any, np.ndarray]:
    """Every so many rows of each class, and weights that keep the classes' shares."""
    if step == 1:
        return slice(None), data.unit_weights
    order = np.argsort(data.y, kind="stable")
    place_in_class = np.arange(len(data)) - np.searchsorted(data.y[order], data.y[order])
    rows = np.sort(order[place_in_class % step == 0])
    y, weights = data.y[rows], data.unit_weights[rows]
    return rows, weights * len(rows) * data.prior[y] / np.bincount(y, weights)[y]


def log_loss_objective(
    scores: np.ndarray, y: np.ndarray, row_weights: np.ndarray, ridge: np.ndarray, lasso: Any = 0
) -> Objective:
    """The penalised loss of the weights and biases. `scores` has shape (n_models, n_classes, n_samples)."""
    n_models, n_classes, n_rows = scores.shape
    flat = scores.reshape(n_models, -1)
    observed = np.r_[scores[:, y, np.arange(n_rows)] @ row_weights, np.bincount(y, row_weights, n_classes)]

    def objective(parameters: np.ndarray) -> tuple[float, Any]:
        logits = (parameters[:n_models] @ flat).reshape(n_classes, n_rows) + parameters[n_models:, None]
        highest = logits.max(axis=0)
        odds = np.exp(logits - highest)
        totals = odds.sum(axis=0)
        pull = ridge @ parameters

        def derivatives() -> tuple[np.ndarray, np.ndarray]:
            probabilities = odds / totals
            weighted = scores * (probabilities * row_weights)
            expected = np.vstack([np.einsum("bcr,cr->br", scores, probabilities), probabilities])
            by_class, class_sizes = weighted.sum(axis=2), probabilities @ row_weights
            top = np.hstack([weighted.reshape(flat.shape) @ flat.T, by_class])
            moments = np.vstack([top, np.hstack([by_class.T, np.diag(class_sizes)])])
            covariance = moments - (expected * row_weights) @ expected.T
            return expected @ row_weights - observed + pull + lasso, covariance + ridge

        penalty = (pull / 2 + lasso) @ parameters
        return row_weights @ (np.log(totals) + highest) - observed @ parameters + penalty, derivatives

    return objective
