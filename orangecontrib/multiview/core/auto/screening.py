"""Linear models of the few columns that go with the target. Each fold chooses its own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from ..data.matrices import Matrix, chunks, dense
from ..parallel.cancelling import checkpoint
from .linear import LinearScorer
from .problem import Fitted, OnColumns, Problem


class Model(NamedTuple):
    """A ridge on the strongest columns, standardised."""

    n_columns: int
    ridge: float  # on the correlations, and divided by the root of the number of rows
    #: Each shrinks a column by how small its slope was, which approaches the lasso.
    n_reweightings: int = 0


MODELS = (Model(3, 1), Model(12, 2), Model(50, 5), Model(150, 1.5, 5))
#: In reweighting, a standardised slope of this size keeps its penalty.
USUAL_SLOPE = 0.3
FOLDS = 10
#: On so many rows, a model may have twice the held-out error of the ridge on all columns, and still be
#: kept. More rows measure the errors better, and allow less.
ROWS_FOR_TWICE_THE_ERROR = 150
#: Luck can explain a share of the variance of about this much over the number of cases.
LUCK = 4
#: A model needs this many times its columns to choose from, or it would repeat the plain ridge.
LEAST_CHOICE = 2
#: With many more rows than columns, the plain ridge finds the useful ones by itself.
MOST_ROWS_PER_COLUMN = 10
MOST_ROWS = 5000


def explained_shares(points: Matrix, contrasts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return each column's squared correlations with the contrasts, summed, under each row of `weights`."""
    shares = weights / weights.sum(axis=1, keepdims=True)
    centred = contrasts.T - (shares @ contrasts)[:, :, None]
    variances = np.einsum("fcr,fcr,fr->f", centred, centred, shares) / centred.shape[1]
    centred /= np.sqrt(variances + 1e-30)[:, None, None]
    factors = np.vstack([shares, (centred * shares[:, None]).reshape(-1, len(contrasts))])
    result = np.empty((len(shares), points.shape[1]))
    is_sparse = sp.issparse(points)
    points = points.tocsc() if is_sparse else points
    for columns in chunks(points.shape[1], len(factors) + (0 if is_sparse else len(contrasts))):
        part = points[:, columns].astype(float)
        means, covariances = np.split(factors @ part, [len(shares)])
        squares = shares @ (part.power(2) if is_sparse else part**2)
        explained = (covariances**2).reshape(len(shares), -1, part.shape[1]).sum(axis=1)
        result[:, columns] = explained / (squares * (1 + 1e-9) - means**2 + 1e-30)
    return result


def strongest(strengths: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of the largest values, largest first."""
    best = np.argpartition(-strengths, count)[:count] if count < len(strengths) else np.arange(len(strengths))
    return best[np.argsort(-strengths[best], kind="stable")]


def fit_screened_ridges(points: Matrix, problem: Problem, on_all_columns: Fitted) -> list[Fitted]:
    """Return the models that can compete with the ridge on all columns. Each is the mean of its folds'."""
    models = [model for model in MODELS if points.shape[1] >= LEAST_CHOICE * model.n_columns]
    if not models or points.shape[0] > MOST_ROWS_PER_COLUMN * points.shape[1]:
        return []
    rows, weights = problem.sample(MOST_ROWS)
    sample = points if len(rows) == points.shape[0] else points[rows]
    folds = next(problem.partitions(FOLDS))
    weights = weights * (folds[rows] != np.arange(folds.max() + 1)[:, None])
    strengths = explained_shares(sample, problem.contrasts[rows], weights)
    chosen = np.array([strongest(each, models[-1].n_columns) for each in strengths])
    columns, places = np.unique(chosen, return_inverse=True)
    values, targets = np.ascontiguousarray(dense(sample[:, columns]).T), problem.targets[rows]

    slopes = np.zeros((len(models), len(weights), len(columns), targets.shape[1]))
    intercepts = np.zeros((len(models), len(weights), targets.shape[1]))
    for fold, own in enumerate(places.reshape(chosen.shape)):
        checkpoint()
        slopes[:, fold, own], intercepts[:, fold] = _fit_models(models, values[own], targets, weights[fold])

    fits, candidates = [], dense(points[:, columns])
    for own_slopes, own_intercepts in zip(slopes, intercepts, strict=True):
        held_out = np.empty((1, *problem.targets.shape))
        for fold, (slope, intercept) in enumerate(zip(own_slopes, own_intercepts, strict=True)):
            held_out[0, folds == fold] = candidates[folds == fold] @ slope + intercept
        if not (used := own_slopes.any(axis=(0, 2))).any():
            continue
        mean = LinearScorer(own_slopes.mean(axis=0)[used], own_intercepts.mean(axis=0))
        fits.append(Fitted.of(OnColumns(columns[used], np.ones(used.sum(), np.float32), mean), held_out))
    # The pool leans towards equal weights, so several poor models of one kind would drag it down.
    limit = (1 + ROWS_FOR_TWICE_THE_ERROR / len(folds)) * problem.squared_error(on_all_columns)
    # Among many columns, some go with the target by chance, and a model of those can be lucky in all folds.
    guessing = Fitted.of(on_all_columns.scorer, np.broadcast_to(problem.prior, (1, *problem.targets.shape)))
    limit = min(limit, np.exp(-LUCK / problem.n_units) * problem.squared_error(guessing))
    return [fit for fit in fits if problem.squared_error(fit) <= limit]


def _fit_models(
    models: Sequence[Model], values: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each model's slopes and intercepts. `values` has a row for each column, the strongest first."""
    shares = weights / weights.sum()
    means, prior = values @ shares, shares @ targets
    design, targets = (
        (values - means[:, None]) * np.sqrt(shares),
        (targets - prior) * np.sqrt(shares)[:, None],
    )
    gram = design @ design.T
    spreads = np.sqrt(np.diag(gram))
    gains = ((spreads > 1e-8) / np.maximum(spreads, 1e-8))[:, None]
    gram, moments = gram * gains * gains.T, design @ targets * gains

    slopes = np.zeros((len(models), *moments.shape))
    for slope, (size, ridge, n_reweightings) in zip(slopes, models, strict=True):
        penalties = np.full(size, ridge := ridge / np.sqrt(len(weights)))
        for _ in range(1 + n_reweightings):
            slope[:size] = np.linalg.solve(gram[:size, :size] + np.diag(penalties), moments[:size])
            sizes = np.linalg.norm(slope[:size], axis=1) / (np.linalg.norm(targets) or 1)
            penalties = USUAL_SLOPE * ridge / (sizes + 1e-9)
    slopes *= gains
    return slopes, prior - means @ slopes
