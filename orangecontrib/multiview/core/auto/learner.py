"""Auto pools kernel ridge, linear ridge and random trees, by their own held-out scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from ...persistence import Saved
from ..base import Constant, Predictor, Trainer
from ..data.dataset import Dataset, Features
from ..data.duplicates import merge_copies
from ..splitters.leave_out import describe_leave_out
from ..stacking.combiners.linear import fit_least_squares
from ..stacking.combiners.pool import fit_softmax
from ..targets import Classes
from .embedding import Embedding
from .kernel import fit_kernel_ridge
from .linear import fit_linear_ridge
from .problem import Fitter, Problem, Scorer
from .trees import fit_trees

SORTING_COLUMNS = 4
MOST_ROWS_SORTED = 20_000


@dataclass(frozen=True)
class Auto(Trainer):
    """The default learner. `views` are positions of columns; by default all columns are one view."""

    views: tuple[tuple[int, ...], ...] | None = None

    name = "Auto"
    largest_value = float(np.finfo(float).max)
    calibrated = True
    may_hold_gil = False

    def across(self, views: tuple[tuple[int, ...], ...]) -> "Auto":
        return Auto(views)

    def shortcut(self, data: Dataset) -> str | None:
        return describe_leave_out(data)

    def fit(self, data: Dataset, seed: int) -> Predictor:
        return self.fit_held_out(data, seed)[0]

    def fit_held_out(self, data: Dataset, seed: int) -> tuple[Predictor, np.ndarray]:
        if np.ptp(data.y) == 0 or not data.features.names:
            return Constant(data.prior), np.tile(data.prior, (len(data), 1))
        data, place_of_row = _distinct_and_sorted(data)
        data, outputs = data.target.choose(classes=_with_seen_classes, numbers=_standardised)(data)
        problem = Problem.of(data, seed)
        views = self.views or (tuple(range(len(data.features.names))),)
        # Compressing outliers distorts linear relationships, which hurts linear models of a numeric target.
        plans: list[tuple[bool, tuple[Fitter, ...]]] = data.target.choose(
            classes=[(True, (fit_kernel_ridge, fit_linear_ridge, fit_trees))],
            numbers=[(True, (fit_kernel_ridge,)), (False, (fit_linear_ridge, fit_trees))],
        )

        parts = []
        held_out: list[np.ndarray] = []
        for compress, fitters in plans:
            embedding = Embedding.fit(data, views, compress)
            points = embedding(data.features)
            scorers, scores = zip(*(fit(points, problem) for fit in fitters), strict=True)
            parts.append((embedding, scorers))
            held_out += scores
        all_scores = np.concatenate(held_out)
        fit_pool: Any = data.target.choose(classes=fit_softmax, numbers=fit_least_squares)
        pool = fit_pool(all_scores, data)
        return AutoModel(tuple(parts), pool, outputs), outputs(pool(all_scores))[place_of_row]


@dataclass(frozen=True)
class _Outputs(Saved):
    """The way back from a standardised target, or from only the classes that occur."""

    width: int
    columns: np.ndarray
    mean: float = 0.0
    spread: float = 1.0

    def __call__(self, predictions: np.ndarray) -> np.ndarray:
        restored = np.zeros((len(predictions), self.width))
        restored[:, self.columns] = predictions * self.spread + self.mean
        return restored


def _distinct_and_sorted(data: Dataset) -> tuple[Dataset, np.ndarray]:
    """Then a row of weight two is exactly two rows, and shuffling the rows does not redraw the trees.

    On large data the trees' randomness hardly matters, and a sorted copy would cost memory.
    """
    data, _, place_of_row = merge_copies(data)
    if len(data) > MOST_ROWS_SORTED:
        return data, place_of_row
    leading = data.features.numbers[:, :SORTING_COLUMNS]
    order = np.lexsort((leading.toarray() if sp.issparse(leading) else leading).T[::-1])
    return data.take(order), np.argsort(order)[place_of_row]


def _standardised(data: Dataset) -> tuple[Dataset, _Outputs]:
    mean, spread = float(data.prior[0]), float(np.ptp(data.y))
    return replace(data, y=(data.y - mean) / spread), _Outputs(1, np.arange(1), mean, spread)


def _with_seen_classes(data: Dataset) -> tuple[Dataset, _Outputs]:
    seen, y = np.unique(data.y, return_inverse=True)
    return replace(data, y=y, target=Classes(data.target.labels[seen])), _Outputs(data.n_outputs, seen)


@dataclass(frozen=True)
class AutoModel(Predictor):
    """Auto's fitted parts, and their pool."""

    parts: tuple[tuple[Embedding, tuple[Scorer, ...]], ...]
    pool: Callable[[np.ndarray], np.ndarray]
    outputs: _Outputs

    def predict(self, features: Features) -> np.ndarray:
        scores = []
        for embedding, scorers in self.parts:
            points = embedding(features)
            scores += [scorer(points) for scorer in scorers]
        return self.outputs(self.pool(np.concatenate(scores)))
