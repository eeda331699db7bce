"""A ridge Cox model, averaged over strengths of the ridge. One fit also gives the held-out risks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn.utils.extmath import randomized_svd

from ..auto.space import Space, fit_spaces
from ..base import Predictor
from ..data.dataset import Dataset, Features
from ..data.matrices import Matrix, products
from ..parallel.cancelling import checkpoint
from ..splitters.leave_out import leave_out_blocks
from .cox import PartialLikelihood

RIDGES = (30, 10, 3, 1, 0.3, 0.1, 0.03)
#: Held-out likelihood is noisy where events are few. So it is tempered, and each weaker ridge must earn this.
TEMPERATURE, PRICE_OF_A_WEAKER_RIDGE = 1.5, 1.0
#: The path ends at a ridge whose log odds are this far below the best one's, or that changes nothing.
HOPELESS, LEAST_CHANGE = 4, 0.02
#: The model works on the leading principal components: at most so many, and fewer on long data.
MOST_COMPONENTS, FEWEST_COMPONENTS, MOST_PRODUCTS = 400, 100, 4e9
#: Where both rows and columns are more, the components are found by random projection.
LARGEST_DECOMPOSITION = 1500
MOST_STEPS, LONGEST_STEP, LAST_STEP = 30, 1.0, 0.03


@dataclass(frozen=True)
class RidgeCox(Predictor):
    """A coefficient for each coordinate of Auto's space, in which wide and narrow views weigh the same."""

    space: Space
    coefficients: np.ndarray
    intercept: float

    def predict(self, features: Features) -> np.ndarray:
        return products(self.space(features), self.coefficients[None]) + self.intercept


def fit_ridge_cox(data: Dataset, views: Sequence[Sequence[int]], seed: int) -> tuple[RidgeCox, np.ndarray]:
    """Return the model, and each row's risk had the row, or its block, been left out."""
    space = next(fit_spaces(data, views, compress=True))
    points = space(data.features)
    components, mixtures = _principal_components(points, seed)
    likelihood = PartialLikelihood(data.y, data.unit_weights)

    solutions, held_out, log_odds = [], [], []
    path = _path(components, likelihood, leave_out_blocks(data, data.features.numbers, seed))
    for number, (solution, risks) in enumerate(path):
        solutions.append(solution)
        held_out.append(risks)
        log_odds.append(-likelihood.loss(risks) / TEMPERATURE - number * PRICE_OF_A_WEAKER_RIDGE)
        settled = number and np.std(risks - held_out[-2]) <= LEAST_CHANGE * np.std(risks)
        if settled or log_odds[-1] < max(log_odds) - HOPELESS:
            break
    shares = softmax(log_odds)
    coefficients = mixtures @ (shares @ solutions)
    if len(coefficients) != points.shape[1]:
        coefficients = products(points.T, coefficients[None])[:, 0]
    intercept = -float(products(points, coefficients[None]).mean())
    return RidgeCox(space, coefficients, intercept), shares @ held_out


def _principal_components(points: Matrix, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows' centred coordinates, and the axes: as mixtures of the columns, or of fewer rows."""
    n_rows, width = points.shape
    count = int(np.clip(np.sqrt(MOST_PRODUCTS / n_rows), FEWEST_COMPONENTS, MOST_COMPONENTS))
    if min(n_rows, width) > LARGEST_DECOMPOSITION:
        axes = randomized_svd(points, count, n_iter=1, random_state=seed)[2].T
    elif width > n_rows:
        gram = products(points, points)
        means = gram.mean(axis=0)
        lengths, vectors = _leading(gram - means - means[:, None] + means.mean(), count)
        return vectors * lengths, vectors / lengths
    else:
        columns = points.T
        mean = products(columns, np.full((1, n_rows), 1 / n_rows))
        axes = _leading(products(columns, columns) - n_rows * mean * mean.T, count)[1]
    components = products(points, axes.T)
    return components - components.mean(axis=0), axes


def _leading(gram: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the roots of the largest eigenvalues, and their vectors."""
    variances, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(variances > 1e-6)[-count:]
    return np.sqrt(variances[kept]), vectors[:, kept]


def _path(
    components: np.ndarray, likelihood: PartialLikelihood, blocks: np.ndarray | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the coefficients and the held-out risks, for ever weaker ridges.

    Given the baseline hazard, a Cox model is a Poisson regression, and each Newton step is a weighted ridge
    regression. Rows can be left out of the last such regression in closed form.
    """
    design = np.column_stack([components, np.ones(len(components))])
    solution, risks = np.zeros(design.shape[1]), np.zeros(len(design))
    members = [] if blocks is None else [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    for ridge in RIDGES:
        penalty = np.r_[np.full(components.shape[1], ridge), 1e-9]
        for _ in range(MOST_STEPS):
            checkpoint()
            expected = likelihood.weights * likelihood.expected(risks)
            weighted = design * np.sqrt(expected)[:, None]
            system = weighted.T @ weighted + np.diag(penalty)
            residuals = likelihood.observed - expected
            step = np.linalg.solve(system, residuals @ design - penalty * solution)
            change = design @ step
            size = np.sqrt(expected @ change**2 / expected.sum())
            damping = LONGEST_STEP / max(LONGEST_STEP, size, np.abs(change).max() / 4)
            solution, risks = solution + damping * step, risks + damping * change
            if size < LAST_STEP:
                break
        residuals -= expected * change
        # The intercept is no part of a risk. Left in, its shift would tell of the row's own outcome.
        shifts = np.empty(len(design))
        if blocks is None:
            pulls = design @ np.linalg.inv(system)
            own = np.einsum("ij,ij->i", pulls[:, :-1], components)
            shifts = own * residuals / np.maximum(1 - (own + pulls[:, -1]) * expected, 1e-9)
        for rows in members:
            without = system - weighted[rows].T @ weighted[rows]
            shifts[rows] = components[rows] @ np.linalg.solve(without, residuals[rows] @ design[rows])[:-1]
        yield solution[:-1], components @ solution[:-1] - shifts
