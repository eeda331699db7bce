"""View selection, as in stacked penalised logistic regression (van Loon and others, 2020).

A non-negative lasso chooses the members, and the pool then weighs those, free of the lasso's shrinkage.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from ...data.dataset import Dataset, Features
from ...members import Member
from ...targets import log_losses
from .base import Combination, Combiner, own_folds
from .newton import Objective, minimise
from .pool import Pool, floors_of, log_loss_objective

#: As shares of the strength that leaves no member.
STRENGTHS = np.geomspace(0.9, 0.001, 12)


class Sparse(Combiner):
    """Takes the strongest lasso whose cross-validated loss is within a standard error of the best."""

    name = "sparse"
    selects_views = True

    def fit(self, members: Sequence[Member], held_out: np.ndarray, data: Dataset, seed: int) -> Combination:
        kept = np.arange(len(members))
        if len(members) > 1 and np.ptp(data.y) > 0 and (folds := own_folds(data, seed)):
            kind: Any = data.target.choose(classes=_LogisticLasso, numbers=_LinearLasso)
            lasso = kind(members, held_out, data)
            losses = np.hstack([lasso.losses(lasso.path(train), test) for train, test in folds])
            weights = data.unit_weights[np.concatenate([fold.test for fold in folds])]
            means = np.average(losses, axis=1, weights=weights)
            tolerated = means.min() + losses[means.argmin()].std() / np.sqrt(losses.shape[1])
            coefficients = lasso.path(np.arange(len(data)))[np.argmax(means <= tolerated), : len(members)]
            kept = np.flatnonzero(coefficients > 1e-9) if coefficients.max() > 1e-9 else kept[:1]
        return Selection(
            kept, len(members), Pool().fit([members[i] for i in kept], held_out[kept], data, seed)
        )


class _Lasso:
    """Its parameters are the members' weights, then an intercept for each output."""

    objective: Callable[..., Objective]

    def __init__(self, scores: np.ndarray, y: np.ndarray, errors: np.ndarray, data: Dataset) -> None:
        """`errors` are those of the prior, of shape (n_outputs, n_samples)."""
        self.data, self.y, self.n_members = data, y, len(scores)
        # The members keep their own units, so one that barely varies has little pull on the lasso.
        self.scores = (scores - scores.mean(axis=1, keepdims=True)).transpose(0, 2, 1)
        self.strengths = (
            STRENGTHS
            * max(np.einsum("mcr,cr->m", self.scores, errors * data.unit_weights).max(), 1e-9)
            / len(data)
        )

    def path(self, rows: np.ndarray) -> np.ndarray:
        """The parameters for each strength."""
        scores, weights = np.ascontiguousarray(self.scores[:, :, rows]), self.data.unit_weights[rows]
        parameters = np.zeros(self.n_members + scores.shape[1])
        is_weight = np.arange(len(parameters)) < self.n_members
        path = []
        for strength in self.strengths:
            penalties = 1e-2 * np.eye(len(parameters)), strength * weights.sum() * is_weight
            parameters = minimise(
                self.objective(scores, self.y[rows], weights, *penalties), parameters, self.n_members
            )
            path.append(parameters)
        return np.array(path)

    def outputs(self, path: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the linear outputs, of shape (n_strengths, n_outputs, n_samples)."""
        weighted = np.tensordot(path[:, : self.n_members], self.scores[:, :, rows], axes=1)
        return weighted + path[:, self.n_members :, None]


class _LogisticLasso(_Lasso):
    def __init__(self, members: Sequence[Member], held_out: np.ndarray, data: Dataset) -> None:
        scores = np.log(held_out + floors_of(members)[:, None, None])
        super().__init__(scores, data.y, (data.targets - data.prior).T, data)
        self.objective = log_loss_objective

    def losses(self, path: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return log_losses(softmax(self.outputs(path, rows), axis=1).swapaxes(1, 2), self.y[rows])


class _LinearLasso(_Lasso):
    def __init__(self, members: Sequence[Member], held_out: np.ndarray, data: Dataset) -> None:
        scores, y = ((values - data.y.mean()) / data.y.std() for values in (held_out, data.y))
        super().__init__(scores, y, y[None], data)
        self.objective = _squared_error_objective

    def losses(self, path: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return (self.outputs(path, rows)[:, 0] - self.y[rows]) ** 2


def _squared_error_objective(
    scores: np.ndarray, y: np.ndarray, row_weights: np.ndarray, ridge: np.ndarray, lasso: np.ndarray
) -> Objective:
    design = np.vstack([scores[:, 0], np.ones(len(y))])
    hessian, slope = (design * row_weights) @ design.T + ridge, lasso - design @ (row_weights * y)

    def objective(parameters: np.ndarray) -> tuple[float, Any]:
        return (hessian @ parameters / 2 + slope) @ parameters, lambda: (
            hessian @ parameters + slope,
            hessian,
        )

    return objective


@dataclass(frozen=True)
class Selection(Combination):
    """A combination of some of the members. It never reads the others' predictions."""

    kept: np.ndarray
    n_members: int
    combination: Combination

    def predict(self, predictions: np.ndarray, passed: Features) -> np.ndarray:
        return self.combination.predict(predictions[self.kept], passed)

    @property
    def influence(self) -> np.ndarray:
        return np.bincount(self.kept, self.combination.influence, self.n_members)

    @property
    def ignored(self) -> np.ndarray:
        return np.setdiff1d(np.arange(self.n_members), self.kept)
