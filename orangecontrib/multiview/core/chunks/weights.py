"""Step 3: elastic-net logistic regression, in which a chunk can only count for its own label.

With the signs fixed the penalty is smooth, so Newton's method solves it in a few steps.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from ..data.matrices import Matrix
from ..stacking.combiners.newton import minimise
from .enumeration import Chunk
from .items import check_size, chunk_values

#: Chunks are often sums of others, so the Hessian alone may have no inverse.
DAMPING = 1e-10
FEWEST_NEWCOMERS = 10
#: A ridge gives most chunks a weight. With more of them, L-BFGS-B is quicker than solving for each step.
MOST_FOR_NEWTON = 80


def signed_values(chunks: Sequence[Chunk], cells: Matrix) -> np.ndarray:
    """Return values of shape (n_chunks, n_samples), negative for evidence against the class."""
    check_size(
        cells.shape[0], len(chunks), "chunks", "fewer chunks per label. In a script, lower chunk_limit"
    )
    values = chunk_values([chunk.items for chunk in chunks], cells)
    values *= np.array([chunk.sign for chunk in chunks])[:, None]
    return values


class Regression:
    """One class against the rest."""

    def __init__(
        self, chunks: Sequence[Chunk], cells: Matrix, inside: np.ndarray, weights: np.ndarray, intercept: bool
    ) -> None:
        self.values = signed_values(chunks, cells)
        self.inside, self.shares, self.has_intercept = inside, weights / weights.sum(), intercept
        prior = np.clip(self.shares @ inside, 1e-12, 1 - 1e-12)
        self.start = float(np.log(prior / (1 - prior))) if intercept else 0.0
        self.eligible = self._distinct(np.array([len(chunk.items) for chunk in chunks]))

    def _distinct(self, sizes: np.ndarray) -> np.ndarray:
        """Of chunks that the rows cannot tell apart, only the shortest may have a weight."""
        probe = np.random.default_rng(0).normal(size=len(self.inside))
        if self.has_intercept:  # then rising for a class is the same as falling against it
            probe -= probe.mean()
        by_size = np.argsort(sizes, kind="stable")
        eligible = np.zeros(len(sizes), dtype=bool)
        eligible[by_size[np.unique((self.values @ probe).round(9)[by_size], return_index=True)[1]]] = True
        return eligible

    def _pulls(self, margins: np.ndarray | float) -> np.ndarray:
        """How fast the loss falls as each weight rises."""
        return self.eligible * (self.values @ (self.shares * (self.inside - expit(margins))))

    @property
    def strongest_pull(self) -> float:
        """The lasso's strength from which on no chunk has a weight."""
        return float(self._pulls(self.start).max(initial=0))

    def path(
        self, strengths: np.ndarray, l1_ratio: float, may_stop: Callable[[], object]
    ) -> Iterator[tuple[np.ndarray, float]]:
        """The chunks' weights, without their signs, and the intercept, at each of the falling strengths."""
        weights, intercept = np.zeros(len(self.values)), self.start
        pulls = self._pulls(intercept)
        for strength in strengths:
            lasso, ridge = strength * l1_ratio, strength * (1 - l1_ratio)
            working, solved = weights > 0, not weights.any()
            # The working set is the chunks that have a weight, and a few with the steepest gradients.
            while len(wanting := np.flatnonzero(~working & (pulls > lasso + 1e-9))) or not solved:
                room = max(FEWEST_NEWCOMERS, np.count_nonzero(working) // 2)
                working[wanting[np.argsort(-pulls[wanting], kind="stable")[:room]]] = True
                values = self.values[working]
                best = self._solve(values, np.append(weights[working], intercept), lasso, ridge, may_stop)
                weights[working], intercept = best[:-1], float(best[-1])
                pulls, solved = self._pulls(weights[working] @ values + intercept), True
            yield weights.copy(), intercept

    def _solve(
        self,
        values: np.ndarray,
        start: np.ndarray,
        lasso: float,
        ridge: float,
        may_stop: Callable[[], object],
    ) -> np.ndarray:
        """The best weights of the rows of `values`. The intercept comes last, here and in `start`."""
        n_chunks, inside, shares = len(values), self.inside, self.shares
        # Centred, the weights hardly depend on the intercept.
        means = values @ shares * self.has_intercept
        design = np.vstack([values, np.full(len(inside), float(self.has_intercept))])
        design[:-1] -= means[:, None]
        penalised = np.arange(len(design)) < n_chunks
        slopes, curvatures = lasso * penalised, ridge * penalised

        def measure(point: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
            may_stop()
            margins = point @ design
            chances, loss = expit(margins), shares @ (np.logaddexp(0, margins) - inside * margins)
            gradient = design @ (shares * (chances - inside)) + slopes + curvatures * point
            return loss + point @ (slopes + curvatures * point / 2), gradient, chances

        def objective(point: np.ndarray) -> tuple[float, Callable[[], tuple[np.ndarray, np.ndarray]]]:
            loss, gradient, chances = measure(point)

            def derivatives() -> tuple[np.ndarray, np.ndarray]:
                scaled = design * np.sqrt(shares * chances * (1 - chances))
                return gradient, scaled @ scaled.T + np.diag(curvatures + DAMPING)

            return loss, derivatives

        point = np.append(start[:-1], start[-1] + means @ start[:-1])
        if ridge and n_chunks > MOST_FOR_NEWTON:
            bounds = Bounds(np.where(penalised, 0, -np.inf))
            options = {"ftol": 0, "gtol": 1e-8}
            point = minimize(
                lambda at: measure(at)[:2], point, (), "L-BFGS-B", jac=True, bounds=bounds, options=options
            ).x
        else:
            point = minimise(objective, point, n_chunks)
        return np.append(point[:-1], point[-1] - means @ point[:-1])
