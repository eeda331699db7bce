"""Estimated terms of any learner: Shapley values, sampled from a few orders of the columns.

A row of medians becomes the row itself, one cell at a time, and each cell gets the change that it makes.
"""

from collections.abc import Callable, Iterator

import numpy as np
import scipy.sparse as sp

from ..data.dataset import Features
from ..data.matrices import chunks, dense
from .cells import with_cells
from .terms import Explainer, Terms

#: Each order is also walked backwards, which makes the terms exact for interactions of two columns.
MOST_ORDERS, STEPS_PER_ROW = 8, 256


def orders_of(width: int, most: int = MOST_ORDERS) -> Iterator[np.ndarray]:
    """Yield random orders, each followed by its reverse. They are the same for every row and every call."""
    generator = np.random.default_rng(0)
    for _ in range(1 if width <= 2 else int(np.clip(STEPS_PER_ROW // (2 * width), 1, most))):
        yield (order := generator.permutation(width))
        yield order[::-1]


def explain_by_sampling(
    predict: Callable[[Features], np.ndarray], scores: Callable[[np.ndarray], np.ndarray], medians: np.ndarray
) -> Explainer:
    """Return an explainer that only calls `predict`. Its terms add up to the change in the `scores`."""

    def terms(features: Features) -> Terms:
        reference = predict(with_cells(features, medians[None]))
        start, cells = scores(reference), dense(features.numbers)
        differs = (cells != medians) & ~(np.isnan(cells) & np.isnan(medians))
        # Of sparse rows, most columns are zero at both ends.
        active = np.flatnonzero(differs.any(axis=0) | (medians != 0))
        cells, differs = cells[:, active], differs[:, active]

        def made_up(some: np.ndarray) -> Features:
            if len(active) == len(medians):
                return with_cells(features, some)
            stored = sp.csr_matrix(some)
            stored = sp.csr_matrix(
                (stored.data, active[stored.indices], stored.indptr), (len(some), len(medians))
            )
            return with_cells(features, stored)

        values = np.zeros((len(features), len(medians), reference.shape[1]))
        orders = list(orders_of(len(medians)))
        for order in orders:
            turns = np.argsort(order)[active]
            rows, steps = np.nonzero(differs[:, (walk := np.argsort(turns))])
            reached = np.empty((len(rows), reference.shape[1]))
            for some in chunks(len(rows), len(active if sp.issparse(features.native) else medians), 2**21):
                done = turns <= turns[walk[steps[some]], None]
                reached[some] = scores(predict(made_up(np.where(done, cells[rows[some]], medians[active]))))
            is_first = np.diff(rows, prepend=-1)[:, None] > 0
            values[rows, active[walk[steps]]] += reached - np.where(
                is_first, start, np.roll(reached, 1, axis=0)
            )
        return Terms(values / len(orders), reference[0])

    return Explainer(terms, is_estimate=True)
