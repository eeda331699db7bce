"""Extremely randomised trees, each blind to some blocks of rows, which it then predicts."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import scipy.sparse as sp
import sklearn
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from ..dataset import Matrix
from .problem import Fitted, Problem

ROUNDS, TREES_PER_ROUND = 20, 4
FLOOR = 0.03
SHARE_OF_COLUMNS, MOST_COLUMNS = 0.3, 150
LEAF = 2
MOST_LEAVES = 2000


@dataclass(frozen=True)
class ForestScorer:
    """The trees' mean; for classes, its logarithm."""

    trees: list[Any]
    classification: bool

    def __call__(self, points: Matrix) -> np.ndarray:
        points = _for_trees(points)
        return self.scores(np.divide(sum(_predict(tree, points) for tree in self.trees), len(self.trees)))

    def scores(self, mean: np.ndarray) -> np.ndarray:
        """One block of scores."""
        return (np.log(mean + FLOOR) if self.classification else mean)[None]


def fit_trees(points: Matrix, problem: Problem) -> Fitted:
    """In each round, every row is left out of exactly one tree."""
    data, (n_rows, width) = problem.data, points.shape
    classification = data.classes is not None
    points = _for_trees(points)
    by_column = points.tocsc() if sp.issparse(points) else np.asfortranarray(points)
    share = SHARE_OF_COLUMNS if classification else 1
    settings = {
        "max_features": int(max(np.sqrt(width), min(share * width, MOST_COLUMNS), 1)),
        "min_samples_leaf": max(LEAF if classification else 3, n_rows // MOST_LEAVES),
        "random_state": np.random.RandomState(problem.seed),
    }
    trees, held_out = [], np.zeros_like(problem.targets)
    with sklearn.config_context(skip_parameter_validation=True):
        for partition in islice(problem.partitions(TREES_PER_ROUND), ROUNDS):
            for rows in partition:
                tree = (ExtraTreeClassifier if classification else ExtraTreeRegressor)(**settings)
                tree.fit(by_column, data.y, sample_weight=problem.weights * ~rows, check_input=False)
                held_out[rows] += _predict(tree.tree_, points[rows])
                trees.append(tree.tree_)
    scorer = ForestScorer(trees, classification)
    return scorer, scorer.scores(held_out / ROUNDS)


def _for_trees(points: Matrix) -> Matrix:
    points = points.astype(np.float32)
    if sp.issparse(points):
        # Most random thresholds then fall between a word's absence and its presence.
        np.cbrt(points.data, out=points.data)
    return points


def _predict(tree: Any, points: Matrix) -> np.ndarray:
    return tree.value[tree.apply(points), 0]
