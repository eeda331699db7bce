"""Allows for a few wrong labels.

A softmax alone must doubt every row to excuse a few that no model gets right. A floor under the
probabilities excuses those, and lets it be sure of the rest.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...persistence import Saved
from ..data.dataset import Dataset
from ..stacking.combiners.pool import Softmax

SHARPENINGS = (1.0, 1.25, 1.5, 2.0)
NOISE_SHARES = np.array([0, 0.005, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2])


@dataclass(frozen=True)
class NoisySoftmax(Saved):
    """A softmax, mixed with a small probability for each class."""

    softmax: Softmax
    floors: np.ndarray

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return (1 - self.floors.sum()) * self.softmax(scores) + self.floors


def allow_for_wrong_labels(pool: Softmax, scores: np.ndarray, data: Dataset) -> Softmax | NoisySoftmax:
    """Return a sharper pool with a floor, if the held-out scores call for one, or else the pool itself."""
    pools = [replace(pool, weights=pool.weights * each, biases=pool.biases * each) for each in SHARPENINGS]
    right = np.array([each(scores)[np.arange(len(data)), data.y] for each in pools])
    mixed = right + NOISE_SHARES[:, None, None] * (data.prior[data.y] - right)
    likelihoods = np.log(mixed + 1e-300) @ data.unit_weights
    noise, sharpening = np.unravel_index(likelihoods.argmax(), likelihoods.shape)
    if noise == 0:
        return pool
    return NoisySoftmax(pools[sharpening], NOISE_SHARES[noise] * data.prior)
