"""The default combiner: a softmax of the members' weighted log-probabilities.

It has one weight per member and one bias per class, few enough to learn from thirty rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from ..dataset import Dataset, Features
from ..members import Member
from .base import Combination, Combiner
from .linear import fit_least_squares

#: Added to probabilities before their logarithm, so that one member's zero is no veto.
FLOOR, CALIBRATED_FLOOR = 0.03, 1e-6
#: Priors: the weights are alike, their sum is finite, and the biases are small.
UNEVENNESS_PENALTY, TOTAL_PENALTY, BIAS_PENALTY = 5.0, 0.05, 0.5


class Pool(Combiner):
    """Minimises log loss, or squared error in regression."""

    name = "pool"

    def fit(self, members: Sequence[Member], held_out: np.ndarray, data: Dataset, seed: int) -> Combination:
        if data.classes is None:
            return fit_least_squares(held_out, data)
        floors = np.array([CALIBRATED_FLOOR if member.trainer.calibrated else FLOOR for member in members])
        return PooledProbabilities(
            floors, fit_softmax(np.log(held_out + floors[:, None, None]), data, same_units=True)
        )


@dataclass(frozen=True)
class Softmax:
    """Probabilities from several blocks of class scores."""

    weights: np.ndarray
    biases: np.ndarray  # minus infinity for a class that the data never had
    spreads: np.ndarray  # how much each block's scores vary between rows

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


def fit_softmax(scores: np.ndarray, data: Dataset, same_units: bool = False) -> Softmax:
    """The non-negative weights of `scores` (blocks by rows by classes), and the biases, of least log loss."""
    seen = np.flatnonzero(data.prior)
    targets, row_weights = data.targets[:, seen], data.unit_weights
    scores = scores[:, :, seen]
    scores -= scores.mean(axis=2, keepdims=True)
    spreads = np.sqrt(scores.var(axis=1).mean(axis=1))
    sizes = np.sqrt((scores**2).mean(axis=2) @ row_weights / len(data)) + 1e-6
    if same_units:  # then a block that barely varies is not blown up to the size of the others
        sizes[:] = sizes.max()
    n_blocks = len(scores)
    flat = (scores / sizes[:, None, None]).reshape(n_blocks, -1)
    penalty = np.diag(np.repeat([UNEVENNESS_PENALTY, BIAS_PENALTY], [n_blocks, len(seen)]))
    penalty[:n_blocks, :n_blocks] += TOTAL_PENALTY - UNEVENNESS_PENALTY / n_blocks

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logits = (parameters[:n_blocks] @ flat).reshape(targets.shape) + parameters[n_blocks:]
        logits -= logits.max(axis=1, keepdims=True)
        odds = np.exp(logits)
        totals = odds.sum(axis=1)
        pull = penalty @ parameters
        loss = row_weights @ (np.log(totals) - (logits * targets).sum(axis=1)) + pull @ parameters / 2
        errors = (odds / totals[:, None] - targets) * row_weights[:, None]
        gradient = np.concatenate([flat @ errors.ravel(), errors.sum(axis=0)]) + pull
        return loss / len(data), gradient / len(data)

    start = np.concatenate([np.full(n_blocks, 1 / n_blocks), np.zeros(len(seen))])
    bounds = [(0, None)] * n_blocks + [(None, None)] * len(seen)
    options = {"ftol": 1e-13, "gtol": 1e-8}
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    biases = np.full(data.n_outputs, -np.inf)
    biases[seen] = best[n_blocks:]
    return Softmax(best[:n_blocks] / sizes, biases, spreads)
