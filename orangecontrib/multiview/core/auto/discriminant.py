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


def with_discriminant(ridge: Fitted, scores: np.ndarray, problem: Problem) -> tuple[Fitted, np.ndarray]:
    """Add discriminant scores to a fit and to its `scores` for the judged rows, from three classes on."""
    if problem.data.n_outputs < 3:
        return ridge, scores
    judged, data = problem.judged
    targets, weights = problem.targets[judged], data.unit_weights
    # The weights without each fold, and last with all rows.
    weights = weights * (problem.folds[judged] != np.arange(problem.folds.max() + 2)[:, None])
    *maps, on_all_rows = zip(*_discriminants(scores[0], targets, weights), strict=True)

    def extended(rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
        result = np.concatenate([scores, scores])
        for fold, (slopes, offsets) in enumerate(maps):
            own = problem.folds[rows] == fold
            result[1, own] = scores[0, own] @ slopes + offsets
        return result

    scorer = DiscriminantScorer(ridge.scorer, *on_all_rows)
    return Fitted(scorer, lambda rows: extended(rows, ridge.held_out(rows))), extended(judged, scores)


def _discriminants(
    scores: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slopes and offsets of a linear discriminant analysis with shrinkage, for each row of `weights`."""
    n_classes, totals = scores.shape[1], weights.sum(axis=1)[:, None, None]
    centres, sizes = (weights @ scores)[:, None] / totals, (weights @ targets)[:, :, None]
    between = np.array([(targets.T * each) @ scores for each in weights]) - sizes * centres
    squares = np.array([(scores.T * each) @ scores for each in weights]) - totals * _turned(centres) * centres
    # A row's held-out score leans away from its own class, which its absence has made rarer. That shows as
    # negative eigenvalues, which real signal never has, and it would give the labels away.
    strengths, axes = np.linalg.eigh((between + _turned(between)) / 2)
    means = (
        (axes * np.maximum(strengths, 0)[:, None]) @ _turned(axes) / np.maximum(sizes, 1e-12) * (sizes > 0)
    )
    covariances = (
        squares - _turned(between) @ means - _turned(means) @ between + _turned(means) @ (sizes * means)
    ) / totals
    shares = 0.02 + 2 * n_classes / np.count_nonzero(weights, axis=1)
    shrinkage = shares * np.trace(covariances, axis1=1, axis2=2) / n_classes + 1e-4
    slopes = np.linalg.solve(covariances + shrinkage[:, None, None] * np.eye(n_classes), _turned(means))
    return slopes, np.log(sizes[:, :, 0] + 0.5) - (centres @ slopes)[:, 0] - (means * _turned(slopes)).sum(
        axis=2
    ) / 2


def _turned(matrices: np.ndarray) -> np.ndarray:
    return matrices.swapaxes(1, 2)
