"""Auto pools linear models, kernels and trees, by their own held-out scores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby

import numpy as np
import scipy.sparse as sp

from ...persistence import Saved
from ..base import Constant, Predictor, Trainer
from ..data.dataset import Dataset, Features
from ..data.duplicates import merge_copies
from ..data.matrices import Matrix, chunks, dense
from ..splitters.leave_out import describe_leave_out
from ..targets import Classes
from .boosted import fit_boosting
from .kernel import fit_kernel_ridge
from .linear import fit_linear_ridge
from .pooling import Part, pool_parts, scores_of
from .problem import Fits, Fitted, Problem, Scorer
from .screening import fit_screened_ridges
from .selection import fit_selected_kernel
from .space import Space, fit_spaces
from .trees import fit_forest

SORTING_COLUMNS = 4
MOST_ROWS_SORTED = 20_000
#: Columns are taken for counts unless that raises the ridge's error by this factor.
COUNTS_ALLOWANCE = 1.1
#: From the first number of rows for each class, boosting is tried where linear models fall short.
#: From the second, it takes the forest's place.
ROWS_TO_TRY_BOOSTING, ROWS_TO_BOOST = 600, 10_000
#: Boosting learns from halves, and half of a few groups is too little.
FEWEST_GROUPS_TO_TRY_BOOSTING = 100
#: Boosting gets fewer rounds the more classes there are. Between these numbers, the forest competes with it.
MOST_CLASSES_WITHOUT_FOREST, MOST_CLASSES_TO_BOOST = 8, 30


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
        data, _, place_of_row = merge_copies(data)
        data, outputs = data.target.choose(classes=_with_seen_classes, numbers=_standardised)(data)
        order = _canonical_order(data)
        problem = Problem.of(data, order, seed)
        views = self.views or (tuple(range(len(data.features.names))),)
        entries, pool = pool_parts(list(_parts(data, views, order, problem)), problem, len(views) > 1)

        held_out = np.empty((len(data), data.n_outputs))
        judged, others = problem.judged[0], np.delete(np.arange(len(data)), problem.judged[0])
        held_out[judged] = pool(scores_of(entries))
        for some in chunks(len(others), data.n_outputs):
            scores = [entry.fitted.held_out(others[some]) for entry in entries]
            held_out[others[some]] = pool(np.concatenate(scores))
        by_space = [list(group) for _, group in groupby(entries, lambda entry: id(entry.part.space))]
        parts = tuple((some[0].part.space, tuple(entry.fitted.scorer for entry in some)) for some in by_space)
        place_of_row = place_of_row if order is None else np.argsort(order)[place_of_row]
        return AutoModel(parts, pool, outputs), outputs(held_out)[place_of_row]


def _parts(
    data: Dataset, views: Sequence[Sequence[int]], order: np.ndarray | None, problem: Problem
) -> Iterator[Part]:
    """Auto's models."""
    # Compressing outliers distorts linear relationships, which hurts linear models of a numeric target.
    compress = data.target.choose(classes=True, numbers=False)
    options = []
    for space in fit_spaces(data, views, compress):
        points = space(data.features, order)
        options.append((space, points, *_started(fit_linear_ridge(points, problem))))
    # The held-out error decides whether mostly-zero columns are measurements or counts.
    if len(options) > 1:
        as_measurements, as_counts = (problem.squared_error(option[2]) for option in options)
        if as_counts > COUNTS_ALLOWANCE * as_measurements:
            options.pop()
    space, points, first, ridge = options[-1]
    del options
    yield Part(space, ridge, "linear")
    yield from (Part(space, iter([fit]), "linear") for fit in fit_screened_ridges(points, problem, first))
    yield from _trees(space, points, problem)
    if not compress:
        space = list(fit_spaces(data, views, compress=True))[bool(space.counts)]
        points = space(data.features, order)
    first, kernel = _started(fit_kernel_ridge(points, problem))
    yield Part(space, kernel, "kernel")
    yield Part(space, fit_selected_kernel(points, problem, first), "kernel")


def _trees(space: Space, points: Matrix, problem: Problem) -> list[Part]:
    """The forest, boosting, or both."""
    n_rows, n_outputs = problem.targets.shape
    forest = Part(space, fit_forest(points, problem), "trees")
    boosting = Part(space, fit_boosting(points, problem), "trees")
    if n_outputs > MOST_CLASSES_TO_BOOST or n_rows < ROWS_TO_TRY_BOOSTING * max(1, n_outputs - 1):
        return [forest]
    if n_rows < ROWS_TO_BOOST and problem.n_units < FEWEST_GROUPS_TO_TRY_BOOSTING:
        return [forest]
    if n_rows < ROWS_TO_BOOST or n_outputs > MOST_CLASSES_WITHOUT_FOREST or sp.issparse(points):
        return [forest, boosting._replace(is_reserve=True)]
    return [boosting]


def _started(fits: Fits) -> tuple[Fitted, Fits]:
    """The first fit, and all the fits still."""
    first = next(fits)
    return first, chain([first], fits)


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


def _canonical_order(data: Dataset) -> np.ndarray | None:
    """In this order, shuffling the rows does not redraw the trees. On long data that hardly matters."""
    if len(data) > MOST_ROWS_SORTED:
        return None
    return np.lexsort(dense(data.features.numbers[:, :SORTING_COLUMNS]).T[::-1])


def _standardised(data: Dataset) -> tuple[Dataset, _Outputs]:
    mean, spread = float(data.prior[0]), float(np.ptp(data.y))
    return replace(data, y=(data.y - mean) / spread), _Outputs(1, np.arange(1), mean, spread)


def _with_seen_classes(data: Dataset) -> tuple[Dataset, _Outputs]:
    seen, y = np.unique(data.y, return_inverse=True)
    return replace(data, y=y, target=Classes(data.target.labels[seen])), _Outputs(data.n_outputs, seen)


@dataclass(frozen=True)
class AutoModel(Predictor):
    """Auto's fitted parts, and their pool."""

    parts: tuple[tuple[Callable[[Features], Matrix], tuple[Scorer, ...]], ...]
    pool: Callable[[np.ndarray], np.ndarray]
    outputs: _Outputs

    def predict(self, features: Features) -> np.ndarray:
        scores = []
        for space, scorers in self.parts:
            points = space(features)
            scores += [scorer(points) for scorer in scorers]
        return self.outputs(self.pool(np.concatenate(scores)))
