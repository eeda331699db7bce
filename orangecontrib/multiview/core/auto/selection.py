"""A kernel on the columns that matter, alone or in pairs. Among many others, it would not notice them."""

from collections.abc import Callable
from itertools import repeat

import numpy as np
import scipy.sparse as sp
from scipy.special import chdtri

from ..data.matrices import Matrix, chunks, dense
from ..parallel.cancelling import checkpoint
from .kernel import fit_kernel_ridge
from .linear import fit_linear_ridge
from .problem import Fits, Fitted, OnColumns, Problem, by_fold
from .screening import explained_shares, strongest

#: How many useless columns each test may let through, on average.
FALSE_FINDS = 0.1
#: With a larger share of the columns, or more of them, the kernel on all columns does about as well.
LARGEST_SHARE, MOST_COLUMNS = 0.75, 100
MOST_ROWS = 10_000
#: Bounds on the search for pairs: its columns, those for sparse points, and its multiplications.
MOST_PAIRED, MOST_PAIRED_IF_SPARSE, MOST_PAIR_WORK = 2000, 100, 4e9
MOST_PARTNERS = 20
#: By this share, the kernel on the selection must beat that on all columns, and a linear model.
LEAST_GAIN = 0.03


def select_columns(points: Matrix, contrasts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the columns that go with the target beyond chance: alone, or multiplied by another.

    None are returned if most columns do.
    """
    (n_rows, width), n_contrasts = points.shape, contrasts.shape[1]
    n_effective = weights.sum() ** 2 / (weights @ weights)
    alone = n_effective * explained_shares(points, contrasts, weights[None])[0]
    found = alone > chdtri(n_contrasts, FALSE_FINDS / width)
    if found.mean() > LARGEST_SHARE:
        return np.arange(0)
    if found.sum() >= MOST_COLUMNS:
        return np.sort(strongest(alone, MOST_COLUMNS))

    most = MOST_PAIRED_IF_SPARSE if sp.issparse(points) else MOST_PAIRED
    columns = strongest(alone, min(most, 4 * n_rows, int(np.sqrt(MOST_PAIR_WORK / n_rows / n_contrasts))))
    shares = weights / weights.sum()
    values = dense(points[:, columns])
    values = values - (shares @ values).astype(np.float32)
    values /= values.std(axis=0) + 1e-12
    signals = ((contrasts - shares @ contrasts) * (weights / weights.mean())[:, None]).astype(np.float32)
    paired = np.zeros(len(columns))
    for some in chunks(len(columns), len(columns)):  # each pair once
        table = _pair_statistics(values[:, some], values[:, some.start :], signals)
        paired[some] = np.maximum(paired[some], table.max(axis=1))
        paired[some.start :] = np.maximum(paired[some.start :], table.max(axis=0))
    found, alone = found[columns], alone[columns]
    found |= paired > chdtri(n_contrasts, 2 * FALSE_FINDS / (len(columns) * (len(columns) + 1)))
    # Many weak interactions with the columns found so far can add up to strong evidence.
    for _ in range(2 if 0 < found.sum() < MOST_COLUMNS else 0):
        partners = _principal_components(values[:, found])
        together = alone + _pair_statistics(values, partners, signals).sum(axis=1)
        found |= together > chdtri(n_contrasts * (partners.shape[1] + 1), FALSE_FINDS / width)
    if found.sum() > LARGEST_SHARE * width:
        return np.arange(0)
    return np.sort(columns[found][strongest((alone + paired)[found], MOST_COLUMNS)])


def _pair_statistics(left: np.ndarray, right: np.ndarray, signals: np.ndarray) -> np.ndarray:
    """How strongly the product of each two columns goes with the signals: chi-squared, if not at all."""
    total = np.zeros((left.shape[1], right.shape[1]), np.float32)
    right_squares = right**2
    for signal in signals.T[:, :, None]:
        checkpoint()
        terms = left * signal
        sums = terms.T @ right
        sums *= sums
        sums /= np.square(terms, out=terms).T @ right_squares + 1e-12
        total += sums
    return total


def _principal_components(values: np.ndarray) -> np.ndarray:
    variances, axes = np.linalg.eigh(values.T @ values)
    return values @ axes[:, variances >= 0.01 * variances[-1]][:, -MOST_PARTNERS:]


def fit_selected_kernel(points: Matrix, problem: Problem, on_all_columns: Fitted) -> Fits:
    """Yield nothing if no selection stands out, or if other parts do as well as the kernel on it.

    A fold's held-out scores come from a selection that was made without that fold.
    """
    rows, weights = problem.sample(MOST_ROWS)
    sample, contrasts = points if len(rows) == points.shape[0] else points[rows], problem.contrasts[rows]
    if not len(chosen := select_columns(sample, contrasts, weights)):
        return
    whole = chosen.tobytes()
    parts = {whole: _on_columns(fit_kernel_ridge, points, chosen, problem)}
    fits = {whole: next(parts[whole])}
    # These errors flatter the selection, which saw every row. They serve only to give up early.
    error = problem.squared_error(fits[whole]) / (1 - LEAST_GAIN)
    if error > problem.squared_error(on_all_columns):
        return
    if error > problem.squared_error(next(_on_columns(fit_linear_ridge, points, chosen, problem))):
        return

    keys = []
    for fold in range(problem.folds.max() + 1):
        own = select_columns(sample, contrasts, weights * (problem.folds[rows] != fold))
        keys.append(key := own.tobytes())
        if key not in parts:  # folds that agree share a fit
            parts[key] = (
                _on_columns(fit_kernel_ridge, points, own, problem) if len(own) else repeat(on_all_columns)
            )
            fits[key] = next(parts[key])
    while True:
        yield Fitted(fits[whole].scorer, by_fold(problem.folds, [fits[key].held_out for key in keys]))
        if (better := next(parts[whole], None)) is None:
            return
        fits = {key: better if key == whole else next(part) for key, part in parts.items()}


def _on_columns(
    fit: Callable[[Matrix, Problem], Fits], points: Matrix, columns: np.ndarray, problem: Problem
) -> Fits:
    """Fit on some columns, each with the same variance."""
    selected = np.ascontiguousarray(dense(points[:, columns]))
    spreads = selected.std(axis=0).astype(float)
    gains = ((spreads > 0) / np.maximum(spreads, 1e-9) / np.sqrt(len(columns))).astype(np.float32)
    selected *= gains
    for scorer, held_out in fit(selected, problem):
        yield Fitted(OnColumns(columns, gains, scorer), held_out)
