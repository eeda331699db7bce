"""Discriminant analysis of a ridge's scores.

Regression on indicators lets a class be masked by its neighbours on both sides. This undoes that.
"""

from dataclasses import dataclass

import numpy as np

from ...persistence import Saved
from ..data.matrices import Matrix
from .problem import Fitted, Problem, Scorer


@dataclass(frozen=True)
class DiscriminantScorer(Saved):
    """A ridge's scores, and a linear map of them."""

    ridge: Scorer
    slopes: np.ndarray
    offsets: np.ndarray

    def __call__(self, points: Matrix) -> np.ndarray:
        scores = self.ridge(points)
        return np.concatenate([scores, scores @ self.slopes + self.offsets])


def with_discriminant(ridge: Fitted, problem: Problem) -> Fitted:
    """Add discriminant scores, where there are three classes or more."""
    scorer, (scores,) = ridge
    if problem.data.n_outputs < 3:
        return ridge
    held_out = np.empty_like(scores)
    for rows in next(problem.partitions()):
        slopes, offsets = _discriminant(scores[~rows], problem.targets[~rows], problem.weights[~rows])
        held_out[rows] = scores[rows] @ slopes + offsets
    on_all_rows = _discriminant(scores, problem.targets, problem.weights)
    return DiscriminantScorer(scorer, *on_all_rows), np.stack([scores, held_out])


def _discriminant(
    scores: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Linear discriminant analysis with shrinkage."""
    n_rows, n_classes = scores.shape
    centre, sizes = weights @ scores / weights.sum(), weights @ targets
    # A row's held-out score leans away from its own class, which its absence has made rarer. That shows as
    # negative eigenvalues, which real signal never has, and it would give the labels away.
    between = (targets.T * weights) @ (scores - centre)
    strengths, axes = np.linalg.eigh((between + between.T) / 2)
    means = (
        (axes * np.maximum(strengths, 0)) @ axes.T / np.maximum(sizes, 1e-12)[:, None] * (sizes > 0)[:, None]
    )
    residuals = scores - centre - targets @ means
    covariance = (residuals.T * weights) @ residuals / weights.sum()
    shrinkage = (0.02 + 2 * n_classes / n_rows) * np.trace(covariance) / n_classes + 1e-4
    slopes = np.linalg.solve(covariance + shrinkage * np.eye(n_classes), means.T)
    return slopes, np.log(sizes + 0.5) - centre @ slopes - (means * slopes.T).sum(axis=1) / 2
